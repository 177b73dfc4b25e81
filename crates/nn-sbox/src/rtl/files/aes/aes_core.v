// AES-128 encryption around an S-box network. Byte 0 of a block or key is in bits 127 to 120, as FIPS-197 prints it.
//
//   engine 0 --x--> network --y--> both engines, which each check y against their own x
//
// An engine holds the key, the round key, the state and the schedule. There are two, and all their registers are
// compared in every cycle. The network's registers are not doubled, because no wrong y passes the check.
// The number of cycles and the addresses do not depend on the key or the data.
`include "sbox_parameters.vh"

module aes_core (
    input clk,
    input reset,               // Synchronous, active high. Needed once at power-up. Erases the key.
    input load,                // Takes key, at any edge, for the blocks that start at that edge or later.
    input [127:0] key,
    input start,               // Takes plaintext at an edge where ready is high.
    input [127:0] plaintext,
    output ready,              // Low until a key has been loaded.
    output valid,              // High for one cycle.
    output [127:0] ciphertext, // Zero unless valid, so that a faulty block never leaves the core.
    output alarm,              // A stored word is bad. Stays high until reset, and the core goes on.
    output fault               // The core has stopped. Stays high, with ready and valid low, until reset.
);
    localparam BYTES = `SBOX_BYTES;

    wire [`SBOX_ENGINE_BITS-1:0] registers0, registers1;
    wire [1:0] idle, done, stopped, ask;
    wire [8*BYTES-1:0] x0, x1, y;
    wire too_many_bad_words;

    aes_engine engine0 (
        .clk(clk), .reset(reset), .stop(fault), .load(load), .new_key(key), .start(start), .plaintext(plaintext),
        .ask(ask[0]), .x(x0), .y(y),
        .idle(idle[0]), .done(done[0]), .stopped(stopped[0]), .registers(registers0));
    aes_engine engine1 (
        .clk(clk), .reset(reset), .stop(fault), .load(load), .new_key(key), .start(start), .plaintext(plaintext),
        .ask(ask[1]), .x(x1), .y(y),
        .idle(idle[1]), .done(done[1]), .stopped(stopped[1]), .registers(registers1));
    aes_network network (
        .clk(clk), .reset(reset), .start(ask[0]), .x(x0), .y(y), .alarm(alarm), .too_many(too_many_bad_words));
    wire unused = |{ask[1], x1};

    // No register follows the comparison: a flip in it would go unchecked.
    assign fault = |stopped || registers0 != registers1 || too_many_bad_words;
    assign ready = &idle && !fault;
    assign valid = &done && !fault;
    // The state is at the top of an engine's registers.
    assign ciphertext = valid ? registers0[`SBOX_ENGINE_BITS-1-:128] : 128'd0;
endmodule
