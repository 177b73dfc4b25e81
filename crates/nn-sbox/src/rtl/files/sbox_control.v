// The schedule of one byte. keep_hierarchy, here and in the other blocks, stops synthesis from merging two copies.
(* keep_hierarchy = "yes" *)
module sbox_control #(
    parameter STEPS = 2,
    parameter TICKS = 10,
    parameter LEAD = 4,
    parameter LANES = 1
) (
    input clk,
    input reset,
    input start,
    output reg busy,
    output reg done,
    output reg [$clog2(STEPS)-1:0] step,  // The step that lane 0 is at, and so the lane that has just finished.
    output reg [$clog2(TICKS)-1:0] tick,  // Cycles since the start.
    output bias,                          // Lane 0 begins a pass in the next cycle.
    output reg scored                     // The score register holds the next class's score.
);
    localparam STEP_BITS = $clog2(STEPS);
    localparam TICK_BITS = $clog2(TICKS);
    localparam FIRST_STEP = (STEPS - LEAD % STEPS) % STEPS;
    localparam LAST_STEP = STEPS - 1;
    localparam FIRST_SCORE = LEAD + STEPS;
    localparam LAST_TICK = TICKS - 1;

    wire last = tick == LAST_TICK[TICK_BITS-1:0];
    wire running = !reset && busy && !last;
    assign bias = step == LAST_STEP[STEP_BITS-1:0];

    always @(posedge clk) begin
        busy <= running || !reset && !busy && start;
        done <= !reset && busy && last;
        tick <= running ? tick + 1'b1 : {TICK_BITS{1'b0}};
        step <= !running ? FIRST_STEP[STEP_BITS-1:0] : bias ? {STEP_BITS{1'b0}} : step + 1'b1;
        scored <= running && tick >= FIRST_SCORE[TICK_BITS-1:0] && {1'b0, step} < LANES[STEP_BITS:0];
    end
endmodule
