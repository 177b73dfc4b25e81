// Talks to the board through its UART pins. The switches have the delays of delays.v.
//
//   iverilog -o bench sim/*.v rtl/*.v && vvp bench
//
// That asks the board for its identity and for some CRPs, compares the replies with those of pufkit's model of the same
// delays, and prints PASS or FAIL.
//
// With `vvp bench +serve`, a program takes the host's place. Each line of standard input is a count and that many bytes,
// in hex; a count of 0 presses reset. The answer is a line: the bytes seen on tx, a semicolon, and the nanoseconds taken.
`timescale 1ns / 1fs

module bench;
    parameter DIVISOR = 8;  // Far fewer cycles a bit than on a board, which saves time
    localparam real CYCLE = @CYCLE_NS@, BIT = DIVISOR * CYCLE;
    // Eight challenges can pass without a byte, when only final responses are sent.
    localparam real QUIET = 20 * BIT + 8 * @CHALLENGE_CYCLES@ * CYCLE;
    // The last byte is the highest.
    localparam REQUEST_BYTES = @REQUEST_BYTES@, REPLY_BYTES = @REPLY_BYTES@;
    reg [8*REQUEST_BYTES-1:0] request = @REQUEST@;
    reg [8*REPLY_BYTES-1:0] reply = @REPLY@;
    localparam STDIN = 32'h8000_0000;

    reg clk = 0, pressed = 0, rx = 1;
    wire tx;
    always #(CYCLE / 2) clk = !clk;
    puf_board #(.DIVISOR(DIVISOR)) board (.clk(clk), @RESET_PIN@.rx(rx), .tx(tx));

    reg serving;
    real last_heard = 0;
    integer heard_bytes = 0, wrong_bytes = 0;
    reg [7:0] heard;
    always @(negedge tx) if ($realtime > 10 * CYCLE) begin
        #(BIT / 2);
        repeat (8) #BIT heard = {tx, heard[7:1]};
        #BIT last_heard = $realtime;
        if (serving) $write("%h ", heard);
        else if (heard !== reply[8*heard_bytes+:8]) wrong_bytes = wrong_bytes + 1;
        heard_bytes = heard_bytes + 1;
    end

    task send(input [7:0] octet);
        begin
            rx = 0;
            repeat (8) #BIT {octet, rx} = {1'b1, octet};
            #BIT rx = 1;
            #BIT;
        end
    endtask

    task wait_for_quiet;
        begin
            last_heard = $realtime;
            while ($realtime - last_heard < QUIET && (serving || heard_bytes <= REPLY_BYTES)) #BIT;
        end
    endtask

    real began;
    integer count, scanned;
    reg [7:0] next;
    initial begin
        serving = $test$plusargs("serve");
        // The quarter keeps changes of rx away from the clock's edges.
        #(100.25 * CYCLE);
        if (serving) begin
            while ($fscanf(STDIN, "%h", count) == 1) begin
                began = $realtime;
                if (count == 0) begin
                    pressed = 1;
                    #(10 * CYCLE) pressed = 0;
                end
                repeat (count) begin
                    scanned = $fscanf(STDIN, "%h", next);
                    send(next);
                end
                wait_for_quiet;
                $display(";%0.0f", last_heard - began);
                $fflush;
            end
        end else begin
            for (count = 0; count < REQUEST_BYTES; count = count + 1) send(request[8*count+:8]);
            wait_for_quiet;
            if (heard_bytes == REPLY_BYTES && wrong_bytes == 0) $display("PASS");
            else $fatal(1, "FAIL: %0d bytes of %0d came, and %0d were wrong", heard_bytes, REPLY_BYTES, wrong_bytes);
        end
        $finish;
    end
endmodule
