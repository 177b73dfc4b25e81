// What `make -f sbox.mk proof` proves, for every key, block and sequence of inputs after a reset.
//
// The network is replaced by outputs that take any value in every cycle, and the makefile does the same to one engine.
// That includes any flips in their registers and any faults in the stored words. The reference is a third engine, which
// has no fault and gets its S-box from a table. That an engine computes AES is left to the test vectors.
`include "sbox_parameters.vh"

module aes_network (
    input clk,
    input reset,
    input start,
    input [8*`SBOX_BYTES-1:0] x,
    output [8*`SBOX_BYTES-1:0] y,
    output alarm,
    output too_many
);
    assign y = $anyseq;
    assign alarm = $anyseq;
    assign too_many = $anyseq;
endmodule

module proof (
    input clk,
    input reset,
    input load,
    input [127:0] key,
    input start,
    input [127:0] plaintext
);
    wire valid, fault, done, reference_stopped;
    wire [127:0] ciphertext;
    wire [`SBOX_ENGINE_BITS-1:0] sound, right;
    aes_core core (
        .clk(clk), .reset(reset), .load(load), .key(key), .start(start), .plaintext(plaintext),
        .valid(valid), .ciphertext(ciphertext), .fault(fault), .`SOUND_REGISTERS(sound));

    reg [7:0] sbox[0:255];
    initial $readmemb("expected.mem", sbox);
    wire [8*`SBOX_BYTES-1:0] x, y;
    genvar i;
    generate
        for (i = 0; i < `SBOX_BYTES; i = i + 1) begin : lookup
            assign y[8*i+:8] = sbox[x[8*i+:8]];
        end
    endgenerate
    aes_engine reference (
        .clk(clk), .reset(reset), .stop(1'b0), .load(load), .new_key(key), .start(start), .plaintext(plaintext),
        .x(x), .y(y), .done(done), .stopped(reference_stopped), .registers(right));

    reg was_reset = 1'b0;
    reg had_fault = 1'b0;
    always @(posedge clk) {was_reset, had_fault} <= {was_reset || reset, fault && !reset};

    wire sound_stopped = sound[0];
    always @* if (was_reset) begin
        // A ciphertext is the right one at the right time, and nothing else leaves the core.
        assert (valid ? done && ciphertext == right[`SBOX_ENGINE_BITS-1-:128] : ciphertext == 0);
        // A fault lasts until reset.
        assert (!had_fault || fault && !valid);
        // The check of the S-box refuses no right output.
        assert (!reference_stopped);
        // The induction rests on this: the sound engine is right for as long as it runs.
        assert (sound_stopped || sound == right);
    end
endmodule
