// A lookup table, to compare the network with: y follows x by one cycle. A row of words holds ENTRIES entries.
// A flip in the memory's output register is like one more bad word, so the code corrects it too.
`include "sbox_parameters.vh"

module table_core #(
    parameter IMAGE = "table.mem"
) (
    input clk,
    input [`SBOX_INPUTS-1:0] x,
    output [7:0] y
);
    localparam ENTRIES = `SBOX_ENTRIES;
    localparam WORDS = `SBOX_WORDS;
    localparam ENTRY_BITS = $clog2(ENTRIES);
    localparam ADDRESS_BITS = $clog2(`SBOX_ROWS);

    // A table smaller than two rows is padded.
    wire [`SBOX_INPUTS+3:0] index = {4'd0, x};
    wire unused = |index;
    wire [8*WORDS-1:0] row;
    sbox_memory #(.WIDTH(8 * WORDS), .DEPTH(`SBOX_ROWS), .IMAGE(IMAGE))
        memory (.clk(clk), .addresses(index[ENTRY_BITS+:ADDRESS_BITS]), .rows(row));

    genvar i;
    generate
        if (ENTRIES == 1) begin : copies
            table_majority #(.VOTES(WORDS)) majority (.votes(row), .y(y));
        end else begin : coded
            // The code does not cover which entry of the row is wanted, so that is held three times.
            for (i = 0; i < 3; i = i + 1) begin : copy
                wire [ENTRY_BITS-1:0] entry;
                table_register #(.WIDTH(ENTRY_BITS)) register (.clk(clk), .d(index[ENTRY_BITS-1:0]), .q(entry));
            end
            wire [ENTRY_BITS-1:0] entry = copy[0].entry & copy[1].entry | copy[2].entry & (copy[0].entry | copy[1].entry);
            if (ENTRIES == 8) begin : hamming
                table_hamming decoder (.row(row), .entry(entry), .y(y));
            end else begin : simplex
                table_simplex #(.COPIES(WORDS / 15)) decoder (.row(row), .entry(entry), .y(y));
            end
        end
    endgenerate
endmodule
