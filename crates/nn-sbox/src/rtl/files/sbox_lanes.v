// The output layer. A lane sums one class's score in a pass.
// Each lane runs a cycle behind the one before, so they finish one at a time and need no output buffer.
module sbox_lanes #(
    parameter LANES = 1,
    parameter DSP_LANES = LANES,  // The other lanes multiply with adders.
    parameter LANE_BITS = 1,
    parameter WORD_BITS = 8,
    parameter H_BITS = 11,
    parameter SCORE_BITS = 24
) (
    input clk,
    input [H_BITS:0] neuron,      // {bias, h}. A bias starts a new sum.
    input [LANES*WORD_BITS-1:0] row,
    input [LANE_BITS-1:0] finished,
    output [H_BITS:0] last_lane,  // {bias, h}, after every lane has used it
    output reg [SCORE_BITS-1:0] score
);
    wire [SCORE_BITS-1:0] sums[0:LANES-1];

    genvar i, k;
    generate
        for (i = 0; i < LANES; i = i + 1) begin : lane
            reg bias;
            reg [H_BITS-1:0] h;
            reg signed [SCORE_BITS-1:0] sum;
            wire signed [SCORE_BITS-1:0] kept = bias ? {SCORE_BITS{1'b0}} : sum;
            wire signed [WORD_BITS-1:0] word = row[i*WORD_BITS+:WORD_BITS];
            if (i == 0) begin : head
                always @(posedge clk) {bias, h} <= neuron;
            end else begin : rest
                always @(posedge clk) {bias, h} <= {lane[i-1].bias, lane[i-1].h};
            end

            if (i < DSP_LANES) begin : dsp
                always @(posedge clk) sum <= kept + $signed({1'b0, h}) * word;
            end else begin : adders
                // Long multiplication, a carry chain for each bit of the word. The sign bit's weight is negative.
                wire [WORD_BITS-1:0] low;
                for (k = 0; k < WORD_BITS; k = k + 1) begin : digit
                    wire [H_BITS:0] addend = {1'b0, h & {H_BITS{word[k]}}};
                    wire [H_BITS:0] partial;
                    if (k == 0) begin : head
                        assign partial = addend;
                    end else begin : rest
                        wire [H_BITS:0] carried = {1'b0, digit[k-1].partial[H_BITS:1]};
                        assign partial = k < WORD_BITS - 1 ? carried + addend : carried - addend;
                    end
                    assign low[k] = partial[0];
                end
                wire [H_BITS-1:0] high = digit[WORD_BITS-1].partial[H_BITS:1];
                always @(posedge clk)
                    sum <= kept + {{SCORE_BITS-WORD_BITS-H_BITS+1{high[H_BITS-1]}}, high[H_BITS-2:0], low};
            end
            assign sums[i] = sum;
        end
    endgenerate

    always @(posedge clk) score <= sums[finished];
    assign last_lane = {lane[LANES-1].bias, lane[LANES-1].h};
endmodule
