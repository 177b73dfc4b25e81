// The cells of a chain on a Lattice iCE40. No other file names a vendor's primitive.
//
// Both paths carry the same logic value, so synthesis would reduce a chain to a wire. Every cell is therefore a
// primitive that is marked to be kept. Placement and the reading of delays go by the names and pins of these cells.
`default_nettype none
/* verilator lint_off DECLFILENAME */

module puf_launch (input wire clk, input wire fire, output wire top, output wire bottom);
    (* keep *) SB_DFF top_ff (.C(clk), .D(fire), .Q(top));
    (* keep *) SB_DFF bottom_ff (.C(clk), .D(fire), .Q(bottom));
endmodule

module puf_switch (input wire top_in, input wire bottom_in, input wire crossed, output wire top, output wire bottom);
    // O = I2 ? I1 : I0. The pins differ in speed, so both LUTs take their straight path on the same one.
    localparam [15:0] MUX = 16'hCACA;
    (* keep *) SB_LUT4 #(.LUT_INIT(MUX)) top_lut (.I0(top_in), .I1(bottom_in), .I2(crossed), .I3(1'b0), .O(top));
    (* keep *) SB_LUT4 #(.LUT_INIT(MUX)) bottom_lut (.I0(bottom_in), .I1(top_in), .I2(crossed), .I3(1'b0), .O(bottom));
endmodule

// The first edge to arrive pulls its NAND gate low, which locks the other gate high. The loop is the latch.
module puf_arbiter (input wire clk, input wire top, input wire bottom, output wire top_won);
    /* verilator lint_off UNOPTFLAT */
    wire top_lost, bottom_lost;
    /* verilator lint_on UNOPTFLAT */
    localparam [15:0] NAND = 16'h7777;
    (* keep *) SB_LUT4 #(.LUT_INIT(NAND)) top_gate (.I0(top), .I1(bottom_lost), .I2(1'b0), .I3(1'b0), .O(top_lost));
    (* keep *) SB_LUT4 #(.LUT_INIT(NAND)) bottom_gate (.I0(bottom), .I1(top_lost), .I2(1'b0), .I3(1'b0), .O(bottom_lost));
    (* keep *) SB_DFF sample (.C(clk), .D(bottom_lost), .Q(top_won));
endmodule

// The design cannot read a serial number of this chip.
module puf_serial (input wire clk, input wire reset, output wire [56:0] serial);
    wire unused = clk & reset;
    assign serial = 0;
endmodule

`default_nettype wire
