// Models of the Xilinx primitives that puf_cells.v uses.
//
// A LUT has one delay for a switch that is straight and one for a switch that is crossed; delays.v sets them. The gates
// of an arbiter have none, so it is ideal. Tables are read by selections, so that one known input can decide the output.
`timescale 1fs / 1fs
/* verilator lint_off DECLFILENAME */

module LUT6_2 #(parameter [63:0] INIT = 0) (input I0, I1, I2, I3, I4, I5, output reg O6, O5);
    reg [31:0] top_straight = 1, bottom_straight = 1, top_crossed = 1, bottom_crossed = 1;
    wire high = INIT[{I5, I4, I3, I2, I1, I0}], low = INIT[{1'b0, I4, I3, I2, I1, I0}];
    always @(high) O6 <= #(I2 ? top_crossed : top_straight) high;
    always @(low) O5 <= #(I2 ? bottom_crossed : bottom_straight) low;
endmodule

module LUT2 #(parameter [3:0] INIT = 0) (input I0, I1, output O);
    assign O = I0 ? (I1 ? INIT[3] : INIT[1]) : (I1 ? INIT[2] : INIT[0]);
endmodule

module FDRE #(parameter [0:0] INIT = 0) (input C, CE, R, D, output reg Q = INIT);
    always @(posedge C) if (R || CE) Q <= D && !R;
endmodule

module DNA_PORT (input CLK, READ, SHIFT, DIN, output DOUT);
    reg [56:0] bits;
    assign DOUT = bits[56];
    always @(posedge CLK)
        if (READ) bits <= 57'h123456789ABCDEF;
        else if (SHIFT) bits <= {bits[55:0], DIN};
endmodule
