// Models of the iCE40 primitives that puf_cells.v uses.
//
// A LUT has one delay for a switch that is straight and one for a switch that is crossed; delays.v sets them. The gates
// of an arbiter have none, so it is ideal. Tables are read by selections, so that one known input can decide the output.
`timescale 1fs / 1fs
/* verilator lint_off DECLFILENAME */
/* verilator lint_off UNOPTFLAT */

module SB_LUT4 #(parameter [15:0] LUT_INIT = 0) (input I0, I1, I2, I3, output O);
    reg [31:0] straight = 0, crossed = 0;
    wire [7:0] half = I3 ? LUT_INIT[15:8] : LUT_INIT[7:0];
    wire [3:0] quarter = I2 ? half[7:4] : half[3:0];
    wire [1:0] pair = I1 ? quarter[3:2] : quarter[1:0];
    wire value = I0 ? pair[1] : pair[0];
    reg late;
    always @(value) late <= #(I2 ? crossed : straight) value;
    assign O = straight == 0 ? value : late;
endmodule

module SB_DFF (input C, D, output reg Q = 0);
    always @(posedge C) Q <= D;
endmodule
