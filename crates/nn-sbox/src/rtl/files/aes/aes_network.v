// The S-box network on BYTES inputs at once. Its addresses do not depend on the input, so one controller and one set
// of words serve them all. The schedule is that of sbox_core, and y holds the winners from SBOX_CYCLES after the start.
`include "sbox_parameters.vh"

module aes_network (
    input clk,
    input reset,
    input start,
    input [8*`SBOX_BYTES-1:0] x,
    output [8*`SBOX_BYTES-1:0] y,
    output alarm,    // A stored word is bad.
    output too_many  // More are bad than the network is certified to withstand.
);
    localparam LANES = `SBOX_LANES;
    localparam WORD_BITS = `SBOX_WORD_BITS;
    localparam STEPS = `SBOX_HIDDEN + 1;
    localparam TICKS = `SBOX_CYCLES - 1;
    localparam LANE_BITS = LANES > 1 ? $clog2(LANES) : 1;

    wire busy, bias, scored, unused_done;
    wire [$clog2(STEPS)-1:0] step;
    wire [$clog2(TICKS)-1:0] tick;
    // A neuron takes 8 + 3 cycles to pass the memory, the adders and the first lane's register.
    sbox_control #(.STEPS(STEPS), .TICKS(TICKS), .LEAD(11), .LANES(LANES)) control (
        .clk(clk), .reset(reset), .start(start),
        .busy(busy), .done(unused_done), .step(step), .tick(tick), .bias(bias), .scored(scored));

    wire [9*WORD_BITS-1:0] row1;
    wire [LANES*WORD_BITS-1:0] row2;
    wire [9:0] bad1, bad2;
    aes_memory #(
        .WORDS(9), .WORD_BITS(WORD_BITS), .DEPTH(STEPS), .IMAGE("layer1.mem"), .INVERTED_IMAGE("inverted1.mem")
    ) layer1 (.clk(clk), .reset(reset), .address(step), .row(row1), .bad_words(bad1));
    aes_memory #(
        .WORDS(LANES), .WORD_BITS(WORD_BITS), .DEPTH(TICKS), .IMAGE("layer2.mem"), .INVERTED_IMAGE("inverted2.mem")
    ) layer2 (.clk(clk), .reset(reset), .address(tick), .row(row2), .bad_words(bad2));
    wire [10:0] bad_words = {1'b0, bad1} + {1'b0, bad2};
    assign alarm = bad_words != 0;
    assign too_many = bad_words > `SBOX_TOLERATES;

    genvar i;
    generate
        for (i = 0; i < `SBOX_BYTES; i = i + 1) begin : each
            aes_byte #(.LANE_BITS(LANE_BITS)) path (
                .clk(clk), .busy(busy), .bias(bias), .scored(scored), .finished(step[LANE_BITS-1:0]),
                .row1(row1), .row2(row2), .x(x[8*i+:8]), .y(y[8*i+:8]));
        end
    endgenerate
endmodule
