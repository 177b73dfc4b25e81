// Sums the chosen words of a row, one a stage. Word i must come i cycles after word 0, and its sum COUNT cycles after.
module sbox_adders #(
    parameter COUNT = 2,
    parameter WORD_BITS = 8
) (
    input clk,
    input [COUNT*WORD_BITS-1:0] words,
    input [COUNT-1:0] chosen,
    output [WORD_BITS+$clog2(COUNT)-1:0] total
);
    genvar i;
    generate
        for (i = 0; i < COUNT; i = i + 1) begin : stage
            localparam BITS = WORD_BITS + $clog2(i + 1);
            wire [WORD_BITS-1:0] word = words[i*WORD_BITS+:WORD_BITS] & {WORD_BITS{chosen[i]}};
            reg [BITS-1:0] sum;
            if (i == 0) begin : head
                always @(posedge clk) sum <= word;
            end else begin : rest
                localparam PRIOR_BITS = WORD_BITS + $clog2(i);
                wire [PRIOR_BITS-1:0] prior = stage[i-1].sum;
                always @(posedge clk)
                    sum <= {{BITS-PRIOR_BITS+1{prior[PRIOR_BITS-1]}}, prior[PRIOR_BITS-2:0]}
                         + {{BITS-WORD_BITS+1{word[WORD_BITS-1]}}, word[WORD_BITS-2:0]};
            end
        end
    endgenerate
    assign total = stage[COUNT-1].sum;
endmodule
