// An Arbiter, XOR or Interpose PUF. The lower layer fires once the upper response is stored.
`default_nettype none

module puf_core #(
    parameter STAGES = 64,
    parameter UPPER = 1,  // 0 for an Arbiter or XOR PUF
    parameter LOWER = 5,
    parameter POSITION = 32,
    // Cycles for an edge to cross a chain: 2.5 ns a stage at 100 MHz, and 80 ns for the arbiter.
    parameter SETTLE = STAGES / 4 + 8
) (
    input  wire                 clk,
    input  wire                 reset,
    input  wire                 start,
    input  wire [   STAGES-1:0] challenge,  // Held from start to done
    output reg                  done,       // High for one cycle
    output wire [UPPER+LOWER:0] response    // Upper chains from bit 0, then lower chains, then the final response
);
    localparam CHAINS = UPPER + LOWER;
    localparam [CHAINS-1:0] UPPER_MASK = {CHAINS{1'b1}} >> LOWER;
    localparam [2:0] IDLE = 0, RELAX = 1, RACE_UPPER = 2, INTERPOSE = 3, RACE_LOWER = 4;
    localparam [15:0] CROSSING = SETTLE[15:0], SELECTING = 4;

    reg  [       2:0] phase;
    reg  [      15:0] timer;
    reg  [CHAINS-1:0] stored;
    wire [CHAINS-1:0] arbiters;
    assign response = {^(stored & ~UPPER_MASK), stored};

    genvar c;
    generate
        for (c = 0; c < CHAINS; c = c + 1) begin : chain
            localparam EXTRA = UPPER > 0 && c >= UPPER ? 1 : 0;
            wire [STAGES+EXTRA-1:0] select;
            if (EXTRA == 0) begin : plain
                assign select = challenge;
            end else begin : interposed
                assign select[POSITION] = ^(stored & UPPER_MASK);
                if (POSITION > 0) begin : below
                    assign select[POSITION-1:0] = challenge[POSITION-1:0];
                end
                if (POSITION < STAGES) begin : above
                    assign select[STAGES:POSITION+1] = challenge[STAGES-1:POSITION];
                end
            end
            puf_chain #(.STAGES(STAGES + EXTRA)) path (
                .clk(clk),
                .fire(phase == RACE_LOWER || (c < UPPER && (phase == RACE_UPPER || phase == INTERPOSE))),
                .challenge(select),
                .response(arbiters[c])
            );
        end
    endgenerate

    always @(posedge clk) begin
        done <= 1'b0;
        if (reset) begin
            {phase, timer, stored} <= {IDLE, 16'd0, {CHAINS{1'b0}}};
        end else if (timer != 0) begin
            timer <= timer - 1'b1;
        end else begin
            case (phase)
                // The falling edge of the last race must leave the chains before the next one starts.
                IDLE: if (start) {phase, timer} <= {RELAX, CROSSING};
                RELAX: {phase, timer} <= {UPPER > 0 ? RACE_UPPER : RACE_LOWER, CROSSING};
                RACE_UPPER: {phase, timer, stored} <= {INTERPOSE, SELECTING, arbiters};
                INTERPOSE: {phase, timer} <= {RACE_LOWER, CROSSING};
                // The upper responses stay those that the lower layer saw.
                default: {phase, done, stored} <= {IDLE, 1'b1, stored & UPPER_MASK | arbiters & ~UPPER_MASK};
            endcase
        end
    end
endmodule

`default_nettype wire
