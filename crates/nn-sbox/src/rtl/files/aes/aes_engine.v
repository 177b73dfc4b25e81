// One copy of everything in AES but the S-box. keep_hierarchy stops synthesis from merging the two copies.
//
// A round needs 20 S-boxes: 16 for the state, and 4 for the next round key. They wait in a queue, which moves through
// the network BYTES at a time. One more cycle then does the linear layers, the key schedule and the key addition.
// The engine keeps its own time, so a network that hangs or answers late fails the check like one that is wrong.
`include "sbox_parameters.vh"

(* keep_hierarchy = "yes" *)
module aes_engine (
    input clk,
    input reset,
    input stop,
    input load,
    input [127:0] new_key,
    input start,
    input [127:0] plaintext,
    output ask,                    // Starts the network on x. Its y is taken BYTE_CYCLES cycles later.
    output [8*`SBOX_BYTES-1:0] x,
    input [8*`SBOX_BYTES-1:0] y,
    output idle,
    output reg done,
    output reg stopped,
    output [`SBOX_ENGINE_BITS-1:0] registers
);
    localparam BYTES = `SBOX_BYTES;
    localparam BYTE_CYCLES = `SBOX_CYCLES;
    localparam BATCHES = (20 + BYTES - 1) / BYTES;
    localparam QUEUE_BITS = 8 * BYTES * BATCHES;
    localparam TICK_BITS = $clog2(BYTE_CYCLES + 1);

    reg [QUEUE_BITS-1:0] queue;  // The state, the rotated last word of the round key, and any padding
    reg [127:0] key, round_key;
    reg [3:0] round;             // Round 0 is the first key addition.
    reg [4:0] batches_left;
    reg [TICK_BITS-1:0] tick;
    reg keyed, busy;
    assign registers = {queue, key, round_key, round, batches_left, tick, keyed, busy, done, stopped};

    wire [127:0] state = queue[QUEUE_BITS-1-:128];
    assign x = queue[QUEUE_BITS-1-:8*BYTES];
    assign ask = busy && batches_left != 0 && tick == 0;
    assign idle = keyed && !busy;

    // Multiplication by x in GF(2^8).
    function [7:0] double(input [7:0] a);
        double = {a[6:0], 1'b0} ^ (8'h1b & {8{a[7]}});
    endfunction

    // The S-box is the inverse in GF(2^8), then an affine map. So undoing that map must give the inverse of `in`.
    function is_sbox(input [7:0] in, input [7:0] out);
        reg [7:0] inverse, product;
        integer i;
        begin
            inverse = {out[6:0], out[7]} ^ {out[4:0], out[7:5]} ^ {out[1:0], out[7:2]} ^ 8'h05;
            product = 8'd0;
            for (i = 7; i >= 0; i = i - 1) product = double(product) ^ (inverse & {8{in[i]}});
            is_sbox = in == 8'd0 ? inverse == 8'd0 : product == 8'd1;
        end
    endfunction

    function all_right(input [8*BYTES-1:0] ins, input [8*BYTES-1:0] outs);
        integer i;
        begin
            all_right = 1'b1;
            for (i = 0; i < BYTES; i = i + 1) all_right = all_right & is_sbox(ins[8*i+:8], outs[8*i+:8]);
        end
    endfunction

    // Byte i is in row i % 4, and takes the byte that many columns on.
    function [127:0] shift_rows(input [127:0] block);
        integer i;
        for (i = 0; i < 16; i = i + 1) shift_rows[127-8*i-:8] = block[127-8*((i+4*(i%4))%16)-:8];
    endfunction

    function [127:0] mix_columns(input [127:0] block);
        reg [7:0] a, b, c, d;
        integer i;
        for (i = 0; i < 4; i = i + 1) begin
            {a, b, c, d} = block[32*i+:32];
            mix_columns[32*i+:32] =
                {double(a ^ b), double(b ^ c), double(c ^ d), double(d ^ a)} ^ {a, b, c, d} ^ {4{a ^ b ^ c ^ d}};
        end
    endfunction

    function [127:0] expand(input [127:0] prior, input [31:0] substituted, input [3:0] number);
        reg [7:0] constant;
        reg [31:0] word;
        integer i;
        begin
            constant = number == 4'd10 ? 8'h36 : number == 4'd9 ? 8'h1b : 8'd1 << (number - 4'd1);
            word = substituted ^ {constant, 24'd0};
            for (i = 3; i >= 0; i = i - 1) begin
                word = word ^ prior[32*i+:32];
                expand[32*i+:32] = word;
            end
        end
    endfunction

    // The {state, rotated word, round key} that the next round starts from.
    function [287:0] finish_round(input [127:0] block, input [127:0] next_key, input [3:0] number);
        reg [127:0] diffused;
        begin
            diffused = number == 4'd0 ? block : number == 4'd10 ? shift_rows(block) : mix_columns(shift_rows(block));
            finish_round = {diffused ^ next_key, next_key[23:0], next_key[31:24], next_key};
        end
    endfunction

    always @(posedge clk)
        if (reset) begin
            {queue, key, round_key, round, batches_left, tick, keyed, busy, done, stopped} <= 0;
        end else if (stop || stopped) begin
            stopped <= 1'b1;
        end else begin
            done <= 1'b0;
            if (load) {key, keyed} <= {new_key, 1'b1};
            if (!busy) begin
                if (start && keyed) {queue[QUEUE_BITS-1-:128], round, busy} <= {plaintext, 4'd0, 1'b1};
            end else if (batches_left == 0) begin
                {queue[QUEUE_BITS-1-:160], round_key} <=
                    finish_round(state, round == 0 ? key : expand(round_key, queue[QUEUE_BITS-129-:32], round), round);
                if (round == 4'd10) {busy, done} <= 2'b01;
                else {round, batches_left} <= {round + 4'd1, BATCHES[4:0]};
            end else if (tick != BYTE_CYCLES[TICK_BITS-1:0]) begin
                tick <= tick + 1'b1;
            end else begin
                queue <= {queue[QUEUE_BITS-8*BYTES-1:0], y};
                stopped <= !all_right(x, y);
                batches_left <= batches_left - 1'b1;
                tick <= {TICK_BITS{1'b0}};
            end
        end
endmodule
