// Decodes copies of a simplex (15, 4) code across words. Word m - 1 of a copy is the XOR of the entries whose bits are
// set in m. Two words that differ in the wanted entry make a vote for it, and no word is in two votes.
module table_simplex #(
    parameter COPIES = 1
) (
    input [8*15*COPIES-1:0] row,
    input [1:0] entry,
    output [7:0] y
);
    wire [8*8*COPIES-1:0] votes;

    genvar c, v, e;
    generate
        for (c = 0; c < COPIES; c = c + 1) begin : copy
            wire [8*16-1:0] sums = {row[8*15*c+:8*15], 8'd0};
            for (v = 0; v < 8; v = v + 1) begin : vote
                wire [8*4-1:0] by_entry;
                for (e = 0; e < 4; e = e + 1) begin : pair
                    // v, with a 0 put in at bit e
                    localparam WITHOUT = (v >> e << e + 1) + v % (1 << e);
                    assign by_entry[8*e+:8] = sums[8*WITHOUT+:8] ^ sums[8*(WITHOUT+(1<<e))+:8];
                end
                assign votes[8*(8*c+v)+:8] = by_entry[8*entry+:8];
            end
        end
    endgenerate

    table_majority #(.VOTES(8 * COPIES)) majority (.votes(votes), .y(y));
endmodule
