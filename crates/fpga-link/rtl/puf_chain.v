// One arbiter chain: a launch, a switch for each stage, and arbiters. The cells are those of puf_cells.v.
`default_nettype none

(* KEEP_HIERARCHY = "yes" *)
module puf_chain #(
    parameter STAGES = 64,
    parameter [STAGES:1] ARBITERS = 1'b1 << (STAGES - 1)  // Bit n puts an arbiter after the first n stages
) (
    input  wire              clk,
    input  wire              fire,       // The race starts two cycles after this rises
    input  wire [STAGES-1:0] challenge,  // Bit 0 drives the first stage; 0 is straight through, 1 is crossed
    output wire [  STAGES:1] answers     // For each arbiter, 1 if the top path won
);
    // With a gate just before it, the launch would be packed with that gate and lose its place.
    reg armed = 1'b0;
    always @(posedge clk) armed <= fire;
    wire top_start, bottom_start;
    puf_launch launch (.clk(clk), .fire(armed), .top(top_start), .bottom(bottom_start));

    genvar i;
    generate
        for (i = 0; i < STAGES; i = i + 1) begin : stage
            wire top_in, bottom_in, top, bottom;
            if (i == 0) begin : first
                assign {top_in, bottom_in} = {top_start, bottom_start};
            end else begin : later
                assign top_in = stage[i-1].top;
                assign bottom_in = stage[i-1].bottom;
            end
            puf_switch mux (.top_in(top_in), .bottom_in(bottom_in), .crossed(challenge[i]), .top(top), .bottom(bottom));
            if (ARBITERS[i+1]) begin : tap
                puf_arbiter arbiter (.clk(clk), .top(top), .bottom(bottom), .top_won(answers[i+1]));
            end else begin : no_tap
                assign answers[i+1] = 1'b0;
            end
        end
    endgenerate
endmodule

`default_nettype wire
