// A layer's words, which a second port checks row by row and without end, against a copy with every bit inverted.
//
// A checksum would be smaller, but could not count. The count lets the core stop as soon as the network is no longer
// sure to be right, whatever the data.
// If it stopped only for wrong bytes, the blocks that it did give would leak the key.
module aes_memory #(
    parameter WORDS = 1,
    parameter WORD_BITS = 8,
    parameter DEPTH = 2,
    parameter IMAGE = "layer1.mem",
    parameter INVERTED_IMAGE = "inverted1.mem"
) (
    input clk,
    input reset,
    input [$clog2(DEPTH)-1:0] address,
    output [WORDS*WORD_BITS-1:0] row,
    output reg [9:0] bad_words  // The most that any sweep has found since reset. It stops rising at 512 or more.
);
    localparam WIDTH = WORDS * WORD_BITS;
    localparam ADDRESS_BITS = $clog2(DEPTH);
    localparam LAST = DEPTH - 1;

    reg [ADDRESS_BITS-1:0] sweep;
    wire [WIDTH-1:0] stored, inverted;
    sbox_memory #(.WIDTH(WIDTH), .DEPTH(DEPTH), .PORTS(2), .IMAGE(IMAGE))
        main (.clk(clk), .addresses({sweep, address}), .rows({stored, row}));
    sbox_memory #(.WIDTH(WIDTH), .DEPTH(DEPTH), .IMAGE(INVERTED_IMAGE))
        copy (.clk(clk), .addresses(sweep), .rows(inverted));

    function [9:0] nonzero_words(input [WIDTH-1:0] words);
        integer i;
        begin
            nonzero_words = 10'd0;
            for (i = 0; i < WORDS; i = i + 1) nonzero_words = nonzero_words + {9'd0, |words[i*WORD_BITS+:WORD_BITS]};
        end
    endfunction

    // The rows come a cycle after their address.
    reg rows_read;
    reg [9:0] found;
    wire [9:0] in_row = nonzero_words(stored ^ ~inverted);
    always @(posedge clk)
        if (reset) {sweep, rows_read, found, bad_words} <= 0;
        else begin
            sweep <= sweep >= LAST[ADDRESS_BITS-1:0] ? {ADDRESS_BITS{1'b0}} : sweep + 1'b1;
            rows_read <= 1'b1;
            if (sweep == 1) found <= in_row;
            else if (rows_read && !found[9]) found <= found + in_row;
            if (found > bad_words) bad_words <= found;
        end
endmodule
