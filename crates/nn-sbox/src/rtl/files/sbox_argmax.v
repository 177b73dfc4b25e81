// The class with the greatest score. Scores come in class order, and the lowest class wins a tie.
(* keep_hierarchy = "yes" *)
module sbox_argmax #(
    parameter CLASSES = 256,
    parameter SCORE_BITS = 24
) (
    input clk,
    input busy,
    input scored,
    input signed [SCORE_BITS-1:0] score,
    output reg [7:0] winner
);
    // The last pass may have lanes beyond the last class.
    reg [8:0] index;
    reg signed [SCORE_BITS-1:0] best;

    always @(posedge clk)
        if (!busy) index <= 9'd0;
        else if (scored) begin
            index <= index + 1'b1;
            if (index == 9'd0 || index < CLASSES[8:0] && score > best) {best, winner} <= {score, index[7:0]};
        end
endmodule
