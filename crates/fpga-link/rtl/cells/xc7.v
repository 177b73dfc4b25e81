// The cells of a chain on a Xilinx 7-series FPGA. No other file names a vendor's primitive.
//
// Both paths carry the same logic value, so synthesis would reduce a chain to a wire. Every cell is therefore a
// primitive that is marked to be kept. Placement and the reading of delays go by the names and pins of these cells.
`default_nettype none
/* verilator lint_off DECLFILENAME */

(* KEEP_HIERARCHY = "yes" *)
module puf_launch (input wire clk, input wire fire, output wire top, output wire bottom);
    (* DONT_TOUCH = "yes", keep *)
    FDRE #(.INIT(1'b0)) ff (.C(clk), .CE(1'b1), .R(1'b0), .D(fire), .Q(top));
    assign bottom = top;
endmodule

(* KEEP_HIERARCHY = "yes" *)
module puf_switch (input wire top_in, input wire bottom_in, input wire crossed, output wire top, output wire bottom);
    // O6 = I2 ? I1 : I0 in the high half, and O5 = I2 ? I0 : I1 in the low half. I5 = 1 keeps the halves apart.
    (* DONT_TOUCH = "yes", keep *)
    LUT6_2 #(.INIT(64'hCACACACA_ACACACAC)) lut (
        .I0(top_in), .I1(bottom_in), .I2(crossed), .I3(1'b0), .I4(1'b0), .I5(1'b1), .O6(top), .O5(bottom)
    );
endmodule

// The first edge to arrive pulls its NAND gate low, which locks the other gate high. The loop is the latch.
(* KEEP_HIERARCHY = "yes" *)
module puf_arbiter (input wire clk, input wire top, input wire bottom, output wire top_won);
    /* verilator lint_off UNOPTFLAT */
    (* DONT_TOUCH = "yes", ALLOW_COMBINATORIAL_LOOPS = "true" *) wire top_lost, bottom_lost;
    /* verilator lint_on UNOPTFLAT */
    (* DONT_TOUCH = "yes", keep *)
    LUT2 #(.INIT(4'h7)) top_gate (.I0(top), .I1(bottom_lost), .O(top_lost));
    (* DONT_TOUCH = "yes", keep *)
    LUT2 #(.INIT(4'h7)) bottom_gate (.I0(bottom), .I1(top_lost), .O(bottom_lost));
    (* DONT_TOUCH = "yes", keep *)
    FDRE #(.INIT(1'b0)) sample (.C(clk), .CE(1'b1), .R(1'b0), .D(bottom_lost), .Q(top_won));
endmodule

// Reads the 57-bit device DNA. It is whole 58 cycles after a reset, which is sooner than a request can arrive.
module puf_serial (input wire clk, input wire reset, output reg [56:0] serial);
    reg [5:0] step;
    wire shifting = step != 0 && step != 58;
    wire next_bit;
    DNA_PORT dna (.CLK(clk), .READ(step == 0), .SHIFT(shifting), .DIN(1'b0), .DOUT(next_bit));

    always @(posedge clk) begin
        if (reset) step <= 0;
        else if (step != 58) step <= step + 1'b1;
        if (shifting) serial <= {serial[55:0], next_bit};
    end
endmodule

`default_nettype wire
