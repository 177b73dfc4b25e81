// An S-box network: y is the class with the greatest score for x, and the lowest class wins a tie.
//
//   memory --> hidden --> lane 0 --> lane 1 --> ..      one neuron a cycle; a lane sums one class a pass
//                           |          |
//                           +----------+--> arg-max     one score a cycle
//
// The protected core has two of the controller, hidden layer, arg-max and memory read ports, and a checksum over the
// lanes. The number of cycles and the addresses do not depend on x or on the words.
`include "sbox_parameters.vh"

module sbox_core #(
    // The memory images are laid out for these sizes, so change them by generating the folder again.
    parameter INPUTS = `SBOX_INPUTS,
    parameter HIDDEN = `SBOX_HIDDEN,
    parameter CLASSES = `SBOX_CLASSES,
    parameter WORD_BITS = `SBOX_WORD_BITS,
    parameter SCORE_BITS = `SBOX_SCORE_BITS,
    parameter LANES = `SBOX_LANES,
    parameter PROTECTED = `SBOX_PROTECTED,
    parameter LAYER1_IMAGE = "layer1.mem",
    parameter LAYER2_IMAGE = "layer2.mem"
) (
    input clk,
    input reset,           // Synchronous, active high. Needed once at power-up.
    input start,           // Takes x at an edge where ready is high.
    input [INPUTS-1:0] x,
    output ready,
    output valid,          // High for one cycle.
    output [7:0] y,        // Zero unless valid, so that a faulty byte never leaves the core.
    output fault           // Stays high, with valid low, until reset.
);
    localparam COPIES = PROTECTED != 0 ? 2 : 1;
    // A pass has a step for the biases, then one for each neuron.
    localparam STEPS = HIDDEN + 1;
    localparam ROWS = (CLASSES + LANES - 1) / LANES * STEPS;
    // Row n reaches lane i at tick LEAD + n + i.
    localparam LEAD = INPUTS + 3;
    localparam TICKS = LEAD + ROWS + LANES + 1;
    localparam STEP_BITS = $clog2(STEPS);
    localparam TICK_BITS = $clog2(TICKS);
    localparam LANE_BITS = LANES > 1 ? $clog2(LANES) : 1;
    localparam H_BITS = WORD_BITS + $clog2(INPUTS + 1) - 1;
    localparam ROW1_BITS = (INPUTS + 1) * WORD_BITS;
    localparam ROW2_BITS = LANES * WORD_BITS;

    wire [COPIES*STEP_BITS-1:0] steps;
    wire [COPIES*TICK_BITS-1:0] ticks;
    wire [COPIES*ROW1_BITS-1:0] rows1;
    wire [COPIES*ROW2_BITS-1:0] rows2;
    wire [SCORE_BITS-1:0] score;
    wire [H_BITS:0] last_lane;

    sbox_memory #(.WIDTH(ROW1_BITS), .DEPTH(STEPS), .PORTS(COPIES), .IMAGE(LAYER1_IMAGE))
        layer1 (.clk(clk), .addresses(steps), .rows(rows1));
    sbox_memory #(.WIDTH(ROW2_BITS), .DEPTH(TICKS), .PORTS(COPIES), .IMAGE(LAYER2_IMAGE))
        layer2 (.clk(clk), .addresses(ticks), .rows(rows2));

    genvar i;
    generate
        for (i = 0; i < COPIES; i = i + 1) begin : copy
            wire busy, done, bias, scored;
            wire [STEP_BITS-1:0] step;
            wire [TICK_BITS-1:0] tick;
            wire [H_BITS-1:0] h;
            wire [7:0] winner;
            assign steps[i*STEP_BITS+:STEP_BITS] = step;
            assign ticks[i*TICK_BITS+:TICK_BITS] = tick;

            sbox_control #(.STEPS(STEPS), .TICKS(TICKS), .LEAD(LEAD), .LANES(LANES)) control (
                .clk(clk), .reset(reset), .start(start),
                .busy(busy), .done(done), .step(step), .tick(tick), .bias(bias), .scored(scored));
            sbox_hidden #(.INPUTS(INPUTS), .WORD_BITS(WORD_BITS), .H_BITS(H_BITS)) hidden (
                .clk(clk), .busy(busy), .x(x), .bias(bias), .row(rows1[i*ROW1_BITS+:ROW1_BITS]), .h(h));
            sbox_argmax #(.CLASSES(CLASSES), .SCORE_BITS(SCORE_BITS)) argmax (
                .clk(clk), .busy(busy), .scored(scored), .score(score), .winner(winner));
        end
    endgenerate

    sbox_lanes #(
        .LANES(LANES), .LANE_BITS(LANE_BITS), .WORD_BITS(WORD_BITS), .H_BITS(H_BITS), .SCORE_BITS(SCORE_BITS)
    ) lanes (
        .clk(clk), .neuron({copy[0].bias, copy[0].h}), .row(rows2[0+:ROW2_BITS]), .finished(steps[LANE_BITS-1:0]),
        .last_lane(last_lane), .score(score));

    generate
        if (PROTECTED != 0) begin : guard
            wire astray, balanced;
            reg alarm;
            sbox_checksum #(
                .LANES(LANES), .ROWS(ROWS), .LEAD(LEAD),
                .TICK_BITS(TICK_BITS), .WORD_BITS(WORD_BITS), .H_BITS(H_BITS), .SCORE_BITS(SCORE_BITS)
            ) checksum (
                .clk(clk), .busy(copy[1].busy), .tick(copy[1].tick), .row(rows2[ROW2_BITS+:ROW2_BITS]),
                .neuron({copy[1].bias, copy[1].h}), .last_lane(last_lane),
                .scored(copy[1].scored), .score(score), .astray(astray), .balanced(balanced));

            wire out_of_step = {copy[0].busy, copy[0].done, copy[0].step, copy[0].tick}
                            != {copy[1].busy, copy[1].done, copy[1].step, copy[1].tick};
            wire misread = copy[1].busy && rows2[0+:ROW2_BITS] != rows2[ROW2_BITS+:ROW2_BITS];
            always @(posedge clk) alarm <= !reset && (fault || out_of_step || misread || astray);

            // No register follows these comparisons: a flip in it would go unchecked.
            wire done = copy[0].done && copy[1].done;
            assign fault = alarm || done && !(balanced && copy[0].winner == copy[1].winner);
            assign valid = done && !fault;
        end else begin : bare
            wire unused = |last_lane;
            assign fault = 1'b0;
            assign valid = copy[0].done;
        end
    endgenerate
    assign ready = !copy[0].busy;
    assign y = valid ? copy[0].winner : 8'd0;
endmodule
