// Reads the chip's 57-bit device DNA, by which the host tells one board from another.
`default_nettype none

module chip_serial (
    input  wire        clk,
    input  wire        reset,
    output reg  [56:0] serial  // Whole 58 cycles after a reset, which is sooner than a request can arrive
);
    reg [5:0] step;
    wire shifting = step != 0 && step != 58;
    wire next_bit;
    DNA_PORT dna (.CLK(clk), .READ(step == 0), .SHIFT(shifting), .DIN(1'b0), .DOUT(next_bit));

    always @(posedge clk) begin
        if (reset) step <= 0;
        else if (step != 58) step <= step + 1'b1;
        if (shifting) serial <= {serial[55:0], next_bit};
    end
endmodule

`default_nettype wire
