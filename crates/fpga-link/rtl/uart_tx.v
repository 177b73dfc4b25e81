// A UART transmitter: 8 data bits, no parity, one stop bit, and no gap between bytes.
`default_nettype none

module uart_tx #(
    parameter DIVISOR = 868  // Cycles a bit
) (
    input  wire       clk,
    input  wire       reset,
    input  wire       valid,
    input  wire [7:0] data,
    output wire       ready,
    output wire       tx
);
    localparam [19:0] BIT = DIVISOR[19:0] - 1'b1;

    reg [ 8:0] bits = 9'h1FF;
    reg [19:0] timer;
    reg [ 3:0] left;
    assign tx = bits[0];
    assign ready = left == 0 && timer == 0;

    always @(posedge clk) begin
        if (reset) {bits, left, timer} <= {9'h1FF, 4'd0, 20'd0};
        else if (timer != 0) timer <= timer - 1'b1;
        else if (left != 0) {bits, left, timer} <= {1'b1, bits[8:1], left - 1'b1, BIT};
        else if (valid) {bits, left, timer} <= {data, 1'b0, 4'd9, BIT};
    end
endmodule

`default_nettype wire
