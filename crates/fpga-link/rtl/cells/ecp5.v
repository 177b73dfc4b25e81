// The cells of a chain on a Lattice ECP5. No other file names a vendor's primitive.
//
// Both paths carry the same logic value, so synthesis would reduce a chain to a wire. Every cell is therefore a
// primitive that is marked to be kept. Placement and the reading of delays go by the names and pins of these cells.
`default_nettype none
/* verilator lint_off DECLFILENAME */

module puf_launch (input wire clk, input wire fire, output wire top, output wire bottom);
    (* keep *) TRELLIS_FF #(.CEMUX("1")) top_ff (.CLK(clk), .LSR(1'b0), .DI(fire), .Q(top));
    (* keep *) TRELLIS_FF #(.CEMUX("1")) bottom_ff (.CLK(clk), .LSR(1'b0), .DI(fire), .Q(bottom));
endmodule

module puf_switch (input wire top_in, input wire bottom_in, input wire crossed, output wire top, output wire bottom);
    // Z = A ? C : D. The pins differ in speed, so both LUTs take their straight path on the same one.
    localparam [15:0] MUX = 16'hF5A0;
    (* keep *) LUT4 #(.INIT(MUX)) top_lut (.A(crossed), .B(1'b0), .C(bottom_in), .D(top_in), .Z(top));
    (* keep *) LUT4 #(.INIT(MUX)) bottom_lut (.A(crossed), .B(1'b0), .C(top_in), .D(bottom_in), .Z(bottom));
endmodule

// The first edge to arrive pulls its NAND gate low, which locks the other gate high. The loop is the latch.
module puf_arbiter (input wire clk, input wire top, input wire bottom, output wire top_won);
    /* verilator lint_off UNOPTFLAT */
    wire top_lost, bottom_lost;
    /* verilator lint_on UNOPTFLAT */
    localparam [15:0] NAND = 16'h55FF;
    (* keep *) LUT4 #(.INIT(NAND)) top_gate (.A(bottom_lost), .B(1'b0), .C(1'b0), .D(top), .Z(top_lost));
    (* keep *) LUT4 #(.INIT(NAND)) bottom_gate (.A(top_lost), .B(1'b0), .C(1'b0), .D(bottom), .Z(bottom_lost));
    (* keep *) TRELLIS_FF #(.CEMUX("1")) sample (.CLK(clk), .LSR(1'b0), .DI(bottom_lost), .Q(top_won));
endmodule

// The design cannot read a serial number of this chip.
module puf_serial (input wire clk, input wire reset, output wire [56:0] serial);
    wire unused = clk & reset;
    assign serial = 0;
endmodule

`default_nettype wire
