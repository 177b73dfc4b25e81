// One arbiter chain: a flip-flop that launches an edge, a LUT for each switch, and a NAND latch that decides the race.
//
// Both paths carry the same logic value, so synthesis would reduce the chain to a wire. Every cell is therefore a
// primitive, marked for Vivado (DONT_TOUCH) and for yosys (keep). The placement constraints name these cells.
`default_nettype none

(* KEEP_HIERARCHY = "yes" *)
module puf_chain #(
    parameter STAGES = 64
) (
    input  wire              clk,
    input  wire              fire,       // A rising edge starts the race
    input  wire [STAGES-1:0] challenge,  // Bit 0 drives the first stage; 0 is straight through, 1 is crossed
    output wire              response    // 1 if the bottom path won
);
    // O6 = I2 ? I1 : I0 in the high half, and O5 = I2 ? I0 : I1 in the low half. I5 = 1 keeps the halves apart.
    localparam [63:0] SWITCH = 64'hCACACACA_ACACACAC;
    localparam [3:0] NAND = 4'h7;

    wire start;
    (* DONT_TOUCH = "yes", keep *)
    FDRE #(.INIT(1'b0)) launch (.C(clk), .CE(1'b1), .R(1'b0), .D(fire), .Q(start));

    genvar i;
    generate
        for (i = 0; i < STAGES; i = i + 1) begin : stage
            wire top_in, bottom_in, top, bottom;
            if (i == 0) begin : first
                assign {top_in, bottom_in} = {start, start};
            end else begin : later
                assign top_in = stage[i-1].top;
                assign bottom_in = stage[i-1].bottom;
            end
            (* DONT_TOUCH = "yes", keep *)
            LUT6_2 #(.INIT(SWITCH)) lut (
                .I0(top_in), .I1(bottom_in), .I2(challenge[i]), .I3(1'b0), .I4(1'b0), .I5(1'b1), .O6(top), .O5(bottom)
            );
        end
    endgenerate

    // The first edge to arrive pulls its gate low, which locks the other gate high. The loop is the latch.
    /* verilator lint_off UNOPTFLAT */
    (* DONT_TOUCH = "yes", ALLOW_COMBINATORIAL_LOOPS = "true" *) wire top_lost, bottom_lost;
    /* verilator lint_on UNOPTFLAT */
    (* DONT_TOUCH = "yes", keep *)
    LUT2 #(.INIT(NAND)) arbiter_top (.I0(stage[STAGES-1].top), .I1(bottom_lost), .O(top_lost));
    (* DONT_TOUCH = "yes", keep *)
    LUT2 #(.INIT(NAND)) arbiter_bottom (.I0(stage[STAGES-1].bottom), .I1(top_lost), .O(bottom_lost));
    (* DONT_TOUCH = "yes", keep *)
    FDRE #(.INIT(1'b0)) sample (.C(clk), .CE(1'b1), .R(1'b0), .D(top_lost), .Q(response));
endmodule

`default_nettype wire
