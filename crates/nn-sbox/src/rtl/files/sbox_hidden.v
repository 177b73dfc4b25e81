// One hidden neuron a cycle: h = max(0, b1 + sum of x[i] * w1[i]). Each pass computes them afresh, so none is stored.
(* keep_hierarchy = "yes" *)
module sbox_hidden #(
    parameter INPUTS = 8,
    parameter WORD_BITS = 8,
    parameter H_BITS = 11
) (
    input clk,
    input busy,
    input [INPUTS-1:0] x,
    input bias,  // Gives h = 1, by which the lanes multiply b2.
    input [(INPUTS+1)*WORD_BITS-1:0] row,
    output [H_BITS-1:0] h
);
    reg [INPUTS-1:0] held;
    always @(posedge clk) if (!busy) held <= x;

    wire [H_BITS:0] sum;
    sbox_adders #(.COUNT(INPUTS + 1), .WORD_BITS(WORD_BITS))
        adders (.clk(clk), .words(row), .chosen({held, 1'b1}), .total(sum));
    assign h = bias || sum[H_BITS] ? {{H_BITS-1{1'b0}}, bias} : sum[H_BITS-1:0];
endmodule
