// Joins the board's UART pins to standard input and output, with the stage delays of delays.hex.
//
// Each input is a count and that many bytes, in hex; a count of 0 presses reset. The bench plays them on rx at the
// true baud rate, runs until tx falls quiet, and prints a line: the bytes seen, a semicolon, and the nanoseconds taken.
`timescale 1ns / 1fs

module bench;
    parameter STAGES = 64, UPPER = 1, LOWER = 5, BAUD = 3_000_000;
    localparam real BIT = 1e9 / BAUD;
    localparam STDIN = 32'h8000_0000;

    reg clk = 0, reset_button = 0, rx = 1;
    wire tx;
    always #5 clk = !clk;
    puf_board board (.clk(clk), .reset_button(reset_button), .rx(rx), .tx(tx));

    reg [127:0] delays[0:(UPPER+LOWER)*STAGES+(UPPER > 0 ? LOWER : 0)-1];
    initial $readmemh("delays.hex", delays);
    genvar c, s;
    for (c = 0; c < UPPER + LOWER; c = c + 1) begin : chain
        localparam LONGER = UPPER > 0 && c >= UPPER;
        for (s = 0; s < STAGES + LONGER; s = s + 1) begin : stage
            initial #1 {
                board.puf.chain[c].path.stage[s].lut.top_straight, board.puf.chain[c].path.stage[s].lut.bottom_straight,
                board.puf.chain[c].path.stage[s].lut.top_crossed, board.puf.chain[c].path.stage[s].lut.bottom_crossed
            } = delays[c*STAGES+(LONGER ? c - UPPER : 0)+s];
        end
    end

    real began, last_heard = 0;
    reg [7:0] heard;
    always @(negedge tx) begin
        #(BIT / 2);
        repeat (8) #BIT heard = {tx, heard[7:1]};
        #BIT $write("%h ", heard);
        last_heard = $realtime;
    end

    integer count, scanned;
    reg [7:0] octet;
    initial begin
        #1000;
        while ($fscanf(STDIN, "%h", count) == 1) begin
            began = $realtime;
            if (count == 0) begin
                reset_button = 1;
                #100 reset_button = 0;
            end
            repeat (count) begin
                scanned = $fscanf(STDIN, "%h", octet);
                rx = 0;
                repeat (8) #BIT {octet, rx} = {1'b1, octet};
                #BIT rx = 1;
                #BIT;
            end
            // Eight measurements can pass without a byte, when only final responses are sent.
            last_heard = $realtime;
            while ($realtime - last_heard < 20 * BIT + 8 * (20 * STAGES + 800)) #BIT;
            $display(";%0.0f", last_heard - began);
            $fflush;
        end
        $finish;
    end
endmodule
