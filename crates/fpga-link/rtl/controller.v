// Answers the requests of the pufkit protocol, version 1.
`default_nettype none

module controller #(
    parameter STAGES = 64,
    parameter CHAINS = 6,
    parameter OUTPUTS = 1,  // The bits of a final response
    parameter IDENTITY_BITS = 160
) (
    input  wire                      clk,
    input  wire                      reset,
    input  wire [ IDENTITY_BITS-1:0] identity,
    // Requests, a byte at a time
    input  wire                      in_valid,
    input  wire                      in_mark,
    input  wire [               7:0] in_data,
    output wire                      in_take,
    // Replies, a bit at a time
    output wire                      out_valid,
    output wire                      out_data,
    output wire                      out_close,
    input  wire                      out_ready,
    // The PUF
    output reg                       puf_start,
    output wire [        STAGES-1:0] challenge,
    input  wire                      puf_done,
    input  wire [CHAINS+OUTPUTS-1:0] response
);
    localparam BYTES = (STAGES + 7) / 8, WORDS = (STAGES + 63) / 64, WIDTH = CHAINS + OUTPUTS;
    localparam OUT_BITS = WIDTH > IDENTITY_BITS ? WIDTH : IDENTITY_BITS;
    localparam [7:0] VERSION = 1;
    localparam [3:0] HEADER = 0, DECODE = 1, ARGUMENTS = 2, ANSWER = 3, IDENTIFY = 4, NEXT = 5, GENERATE = 6,
        LOAD = 7, MEASURE = 8, CLOSE = 9, SKIP = 10;

    reg [3:0] state;
    reg [7:0] step;  // The byte or word within a state
    reg [7:0] version, kind;
    reg [31:0] tag, index;
    reg [63:0] seed;
    reg [15:0] count;
    reg [64*WORDS-1:0] words;
    reg [OUT_BITS-1:0] out;
    reg [12:0] out_left;
    reg seeded, listed, generate_start;

    wire final_only = kind[2];
    wire known = version == VERSION && kind[7:3] == 0;
    wire sending = out_left != 0;
    wire reading = state == HEADER || state == ARGUMENTS || state == LOAD;
    wire got_byte = !sending && reading && in_valid && !in_mark;
    wire got_mark = in_valid && in_mark;
    assign in_take = got_byte || (state == SKIP && in_valid);
    assign {out_valid, out_close, out_data} = {sending || state == CLOSE, !sending, out[0]};
    assign challenge = words[STAGES-1:0];
    wire unused_padding = &words;

    wire generated;
    wire [63:0] random;
    threefry generator (
        .clk(clk), .reset(reset), .start(generate_start), .key(seed), .counter({24'd0, step, index}),
        .done(generated), .value(random)
    );

    integer i;
    always @(posedge clk) begin
        {puf_start, generate_start} <= 2'b00;
        if (got_byte) step <= step + 1'b1;
        if (reset) begin
            {state, step, out_left} <= {HEADER, 21'd0};
        end else if (sending) begin
            if (out_ready) {out, out_left} <= {out >> 1, out_left - 1'b1};
        end else begin
            case (state)
                HEADER:
                if (got_mark) state <= SKIP;
                else if (got_byte) begin
                    {tag, kind, version} <= {in_data, tag, kind};
                    if (step == 5) state <= DECODE;
                end
                DECODE: begin
                    {seeded, listed} <= {known && kind[1:0] == 1, known && kind[1:0] == 2};
                    {state, step} <= {known && kind[1:0] == 1 ? ARGUMENTS : ANSWER, 8'd0};
                end
                ARGUMENTS:
                if (got_mark) {state, seeded} <= {ANSWER, 1'b0};
                else if (got_byte) begin
                    {count, index, seed} <= {in_data, count, index, seed[63:8]};
                    if (step == 13) state <= ANSWER;
                end
                // Whatever is not understood gets the identity, which tells the host our version.
                ANSWER: begin
                    {out[47:0], out_left} <= {tag, 8'h80 | (seeded || listed ? kind : 8'd0), VERSION, 13'd48};
                    state <= seeded || listed ? NEXT : IDENTIFY;
                end
                IDENTIFY: {state, out[IDENTITY_BITS-1:0], out_left} <= {CLOSE, identity, IDENTITY_BITS[12:0]};
                NEXT: begin
                    {step, generate_start} <= {8'd0, seeded && count != 0};
                    state <= listed ? LOAD : count != 0 ? GENERATE : CLOSE;
                end
                GENERATE:
                if (generated) begin
                    for (i = 0; i < WORDS; i = i + 1) if (step == i[7:0]) words[64*i+:64] <= random;
                    if (step == WORDS[7:0] - 1'b1) {state, puf_start} <= {MEASURE, 1'b1};
                    else {step, generate_start} <= {step + 1'b1, 1'b1};
                end
                LOAD:
                if (got_mark) state <= CLOSE;
                else if (got_byte) begin
                    for (i = 0; i < BYTES; i = i + 1) if (step == i[7:0]) words[8*i+:8] <= in_data;
                    if (step == BYTES[7:0] - 1'b1) {state, puf_start} <= {MEASURE, 1'b1};
                end
                MEASURE:
                if (puf_done) begin
                    if (final_only) {out[OUTPUTS-1:0], out_left} <= {response[WIDTH-1:CHAINS], OUTPUTS[12:0]};
                    else {out[WIDTH-1:0], out_left} <= {response, WIDTH[12:0]};
                    {state, index, count} <= {NEXT, index + 1'b1, count - 1'b1};
                end
                CLOSE: if (out_ready) state <= SKIP;
                default: if (got_mark) {state, step} <= {HEADER, 8'd0};
            endcase
        end
    end
endmodule

`default_nettype wire
