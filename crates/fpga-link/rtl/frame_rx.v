// Takes SLIP frames apart, and queues those whose CRC-32 is right, so that the host can ask ahead of the replies.
//
// Bytes go into a ring as they come, but the reader sees them only once their frame has passed. In the ring, a mark
// takes the place of each frame's checksum.
`default_nettype none

module frame_rx (
    input  wire       clk,
    input  wire       reset,
    input  wire       in_valid,
    input  wire [7:0] in_data,
    output reg        valid,
    output wire       mark,  // The end of a frame, in place of data
    output wire [7:0] data,
    input  wire       take
);
    localparam [7:0] END = 8'hC0, ESC = 8'hDB, ESC_END = 8'hDC, ESC_ESC = 8'hDD;
    localparam [31:0] RESIDUE = 32'hDEBB20E3;

    function [31:0] crc_after(input [31:0] state, input [7:0] octet);
        integer i;
        begin
            crc_after = state ^ {24'd0, octet};
            for (i = 0; i < 8; i = i + 1) crc_after = crc_after >> 1 ^ (crc_after[0] ? 32'hEDB88320 : 32'd0);
        end
    endfunction

    reg [8:0] ring[0:4095];
    reg [8:0] word;
    reg [11:0] write_at, passed, read_at;
    reg [31:0] crc;
    reg escaped, damaged;
    assign {mark, data} = word;

    wire [7:0] octet = !escaped ? in_data : in_data == ESC_END ? END : ESC;
    wire [11:0] next = write_at + 1'b1, length = write_at - passed;
    wire closes = in_valid && in_data == END;
    wire passes = closes && !damaged && !escaped && crc == RESIDUE && length > 4;
    wire stores = in_valid && in_data != END && (escaped || in_data != ESC);
    wire [11:0] address = passes ? write_at - 12'd4 : write_at;

    always @(posedge clk) begin
        if (passes || stores) ring[address] <= {passes, octet};
        word <= ring[read_at];
    end

    always @(posedge clk) begin
        if (in_valid) escaped <= in_data == ESC;
        if (stores) begin
            crc <= crc_after(crc, octet);
            if (next == read_at || (escaped && in_data != ESC_END && in_data != ESC_ESC)) damaged <= 1'b1;
            else write_at <= next;
        end
        if (closes) {crc, damaged, write_at} <= {~32'd0, 1'b0, passed};
        if (passes) {write_at, passed} <= {2{write_at - 12'd3}};

        valid <= read_at != passed && !take;
        if (take) read_at <= read_at + 1'b1;
        if (reset) {write_at, passed, read_at, valid, escaped, damaged, crc} <= {39'd0, ~32'd0};
    end
endmodule

`default_nettype wire
