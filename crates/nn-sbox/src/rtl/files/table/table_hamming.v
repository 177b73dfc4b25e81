// Corrects one bad word in a Hamming (12, 8) code across words. Word p - 1 is at position p, and the entries are at the
// positions that are no power of two.
module table_hamming (
    input [8*12-1:0] row,
    input [2:0] entry,
    output reg [7:0] y
);
    wire [8*8-1:0] entries = {row[8*8+:32], row[8*4+:24], row[8*2+:8]};
    wire [8*4-1:0] positions = {4'd12, 4'd11, 4'd10, 4'd9, 4'd7, 4'd6, 4'd5, 4'd3};
    wire [3:0] position = positions[4*entry+:4];

    reg [7:0] syndrome, wrong;
    integer parity, p;
    always @* begin
        // The bits in which the syndrome spells this entry's position are the wrong ones.
        wrong = 8'hff;
        for (parity = 0; parity < 4; parity = parity + 1) begin
            syndrome = 8'd0;
            for (p = 1; p <= 12; p = p + 1) if (p[parity]) syndrome = syndrome ^ row[8*(p-1)+:8];
            wrong = wrong & (position[parity] ? syndrome : ~syndrome);
        end
        y = entries[8*entry+:8] ^ wrong;
    end
endmodule
