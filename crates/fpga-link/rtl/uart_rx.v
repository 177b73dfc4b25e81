// A UART receiver: 8 data bits, no parity, one stop bit.
`default_nettype none

module uart_rx #(
    parameter DIVISOR = 868  // Cycles a bit
) (
    input  wire       clk,
    input  wire       reset,
    input  wire       rx,
    output reg        valid,  // High for one cycle
    output reg  [7:0] data
);
    localparam [19:0] BIT = DIVISOR[19:0] - 1'b1, HALF = DIVISOR[20:1] - 1'b1;

    (* ASYNC_REG = "true" *) reg [1:0] line = 2'b11;
    reg [19:0] timer;
    reg [ 3:0] left;

    always @(posedge clk) begin
        line  <= {line[0], rx};
        valid <= 1'b0;
        if (reset) begin
            left <= 0;
        end else if (left == 0) begin
            if (!line[1]) {left, timer} <= {4'd10, HALF};
        end else if (timer != 0) begin
            timer <= timer - 1'b1;
        end else begin
            timer <= BIT;
            // A start bit that is gone by its middle was a glitch.
            left  <= left == 10 && line[1] ? 4'd0 : left - 1'b1;
            if (left == 1) valid <= line[1];
            else data <= {line[1], data[7:1]};
        end
    end
endmodule

`default_nettype wire
