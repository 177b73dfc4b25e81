// Packs bits into bytes, lowest first, and sends them as a SLIP frame with a CRC-32.
`default_nettype none

module frame_tx (
    input  wire       clk,
    input  wire       reset,
    input  wire       valid,
    input  wire       data,
    input  wire       close,  // Ends the frame, in place of data
    output wire       ready,
    output wire       out_valid,
    output wire [7:0] out_data,
    input  wire       out_ready
);
    localparam [7:0] END = 8'hC0, ESC = 8'hDB, ESC_END = 8'hDC, ESC_ESC = 8'hDD;
    localparam [2:0] IDLE = 0, OPEN = 1, BODY = 2, PAD = 3, CHECKSUM = 4, CLOSE = 5;

    reg [2:0] state;
    reg [7:0] octet;
    reg [3:0] filled;
    reg [4:0] checksum_bit;
    reg [31:0] crc;
    reg escaped;

    wire full = filled[3];
    wire special = octet == END || octet == ESC;
    wire next_bit = state == CHECKSUM ? !crc[0] : state == BODY && data;
    wire feedback = state != CHECKSUM && crc[0] != next_bit;
    assign ready = state == BODY && !full;
    assign out_valid = full || state == OPEN || state == CLOSE;
    assign out_data = !full ? END : !special ? octet : !escaped ? ESC : octet == END ? ESC_END : ESC_ESC;

    always @(posedge clk) begin
        if (reset) begin
            {state, filled, checksum_bit, escaped} <= {IDLE, 10'd0};
        end else if (full) begin
            if (out_ready && special && !escaped) escaped <= 1'b1;
            else if (out_ready) {escaped, filled} <= 5'd0;
        end else begin
            if (state == BODY ? valid && !close : state == PAD ? filled != 0 : state == CHECKSUM) begin
                {octet, filled} <= {next_bit, octet[7:1], filled + 1'b1};
                crc <= crc >> 1 ^ (feedback ? 32'hEDB88320 : 32'd0);
            end
            case (state)
                IDLE: if (valid) {state, crc} <= {OPEN, ~32'd0};
                OPEN: if (out_ready) state <= BODY;
                BODY: if (valid && close) state <= PAD;
                PAD: if (filled == 0) state <= CHECKSUM;
                CHECKSUM: {state, checksum_bit} <= {&checksum_bit ? CLOSE : CHECKSUM, checksum_bit + 1'b1};
                default: if (out_ready) state <= IDLE;
            endcase
        end
    end
endmodule

`default_nettype wire
