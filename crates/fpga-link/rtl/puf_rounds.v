// Times the races of one challenge. An arbiter decides in a later round than every arbiter that drives its stages.
`default_nettype none

module puf_rounds #(
    parameter ROUNDS = 2,
    parameter SETTLE = 24  // Cycles for a change to pass the gates, a chain and its arbiter
) (
    input  wire              clk,
    input  wire              reset,
    input  wire              start,
    output reg  [ROUNDS-1:0] racing,    // A bit for each round, high while its chains are fired
    output wire [ROUNDS-1:0] deciding,  // High for the cycle in which its answers are to be stored
    output reg               done       // High for one cycle
);
    // A chain takes two cycles to launch.
    localparam [15:0] WAIT = SETTLE[15:0] + 16'd2;
    localparam [ROUNDS-1:0] NONE = 0, FIRST = 1;

    reg [ROUNDS-1:0] relaxing;
    reg [15:0] timer;
    assign deciding = timer == 0 ? racing : NONE;

    always @(posedge clk) begin
        done <= deciding[ROUNDS-1] && !reset;
        if (reset) {relaxing, racing, timer} <= {NONE, NONE, 16'd0};
        else if (timer != 0) timer <= timer - 1'b1;
        else if (racing[ROUNDS-1]) racing <= NONE;
        // Before each race, the falling edge of the last one leaves the chains, and the switches settle.
        else if (racing != NONE) {relaxing, racing, timer} <= {racing << 1, NONE, WAIT};
        else if (relaxing != NONE) {relaxing, racing, timer} <= {NONE, relaxing, WAIT};
        else if (start) {relaxing, timer} <= {FIRST, WAIT};
    end
endmodule

`default_nettype wire
