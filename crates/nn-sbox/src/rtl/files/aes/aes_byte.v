// The network's arithmetic for one byte.
// The bytes' circuits are all alike, so keep_hierarchy has synthesis work on one.
`include "sbox_parameters.vh"

(* keep_hierarchy = "yes" *)
module aes_byte #(
    parameter LANE_BITS = 1
) (
    input clk,
    input busy,
    input bias,
    input scored,
    input [LANE_BITS-1:0] finished,
    input [9*`SBOX_WORD_BITS-1:0] row1,
    input [`SBOX_LANES*`SBOX_WORD_BITS-1:0] row2,
    input [7:0] x,
    output [7:0] y
);
    localparam WORD_BITS = `SBOX_WORD_BITS;
    localparam SCORE_BITS = `SBOX_SCORE_BITS;
    localparam H_BITS = WORD_BITS + 3;

    wire [H_BITS-1:0] h;
    wire [H_BITS:0] unused_last_lane;
    wire [SCORE_BITS-1:0] score;

    sbox_hidden #(.INPUTS(8), .WORD_BITS(WORD_BITS), .H_BITS(H_BITS))
        hidden (.clk(clk), .busy(busy), .x(x), .bias(bias), .row(row1), .h(h));
    sbox_lanes #(
        .LANES(`SBOX_LANES), .DSP_LANES(`SBOX_DSP_LANES), .LANE_BITS(LANE_BITS),
        .WORD_BITS(WORD_BITS), .H_BITS(H_BITS), .SCORE_BITS(SCORE_BITS)
    ) lanes (
        .clk(clk), .neuron({bias, h}), .row(row2), .finished(finished), .last_lane(unused_last_lane), .score(score));
    sbox_argmax #(.CLASSES(256), .SCORE_BITS(SCORE_BITS))
        argmax (.clk(clk), .busy(busy), .scored(scored), .score(score), .winner(y));
endmodule
