// Models of the ECP5 primitives that puf_cells.v uses.
//
// A LUT has one delay for a switch that is straight and one for a switch that is crossed; delays.v sets them. The gates
// of an arbiter have none, so it is ideal. Tables are read by selections, so that one known input can decide the output.
`timescale 1fs / 1fs
/* verilator lint_off DECLFILENAME */
/* verilator lint_off UNOPTFLAT */

module LUT4 #(parameter [15:0] INIT = 0) (input A, B, C, D, output Z);
    reg [31:0] straight = 0, crossed = 0;
    wire [7:0] half = D ? INIT[15:8] : INIT[7:0];
    wire [3:0] quarter = C ? half[7:4] : half[3:0];
    wire [1:0] pair = B ? quarter[3:2] : quarter[1:0];
    wire value = A ? pair[1] : pair[0];
    reg late;
    always @(value) late <= #(A ? crossed : straight) value;
    assign Z = straight == 0 ? value : late;
endmodule

// Only the mode with the clock always enabled.
module TRELLIS_FF #(parameter CEMUX = "1") (input CLK, LSR, DI, output reg Q = 0);
    always @(posedge CLK) if (CEMUX == "1") Q <= DI && !LSR;
endmodule
