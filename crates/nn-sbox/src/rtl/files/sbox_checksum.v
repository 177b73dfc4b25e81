// Checks all lanes with one more multiplier: the scores must add up to the sum, over rows, of h * (sum of the row).
//
// An error in one accumulator or in the score register changes only one side. An error in h spreads to later lanes
// and could cancel, but it also reaches the last lane, where it is compared with the second hidden layer's h.
// The rows are summed as they are read, so a fault in a stored word is left for the network to withstand.
(* keep_hierarchy = "yes" *)
module sbox_checksum #(
    parameter LANES = 1,
    parameter ROWS = 4,
    parameter LEAD = 4,
    parameter TICK_BITS = 4,
    parameter WORD_BITS = 8,
    parameter H_BITS = 11,
    parameter SCORE_BITS = 24
) (
    input clk,
    input busy,
    input [TICK_BITS-1:0] tick,
    input [LANES*WORD_BITS-1:0] row,
    input [H_BITS:0] neuron,     // {bias, h} of the second copy
    input [H_BITS:0] last_lane,  // {bias, h} of the first copy, after every lane has used it
    input scored,
    input [SCORE_BITS-1:0] score,
    output astray,
    output balanced              // Has a meaning in the cycle after busy falls.
);
    localparam FIRST = LEAD + LANES - 1;
    localparam END = FIRST + ROWS;

    genvar i;
    generate
        for (i = 0; i < LANES; i = i + 1) begin : delay
            reg [H_BITS:0] held;
            if (i == 0) begin : head
                always @(posedge clk) held <= neuron;
            end else begin : rest
                always @(posedge clk) held <= delay[i-1].held;
            end
        end
    endgenerate
    wire at_last_lane = busy && tick >= FIRST[TICK_BITS-1:0] && tick < END[TICK_BITS-1:0];
    assign astray = at_last_lane && delay[LANES-1].held != last_lane;

    wire signed [WORD_BITS+$clog2(LANES)-1:0] row_sum;
    sbox_adders #(.COUNT(LANES), .WORD_BITS(WORD_BITS))
        adders (.clk(clk), .words(row), .chosen({LANES{1'b1}}), .total(row_sum));

    // Both sides may wrap: an accumulator's error is not a multiple of 2 ** SCORE_BITS.
    reg summed;
    reg [H_BITS-1:0] h;
    reg signed [SCORE_BITS-1:0] predicted, actual;
    always @(posedge clk) begin
        summed <= at_last_lane;
        h <= delay[LANES-1].held[H_BITS-1:0];
        if (!busy) predicted <= {SCORE_BITS{1'b0}};
        else if (summed) predicted <= predicted + $signed({1'b0, h}) * row_sum;
        if (!busy) actual <= {SCORE_BITS{1'b0}};
        else if (scored) actual <= actual + score;
    end
    assign balanced = predicted == actual;
endmodule
