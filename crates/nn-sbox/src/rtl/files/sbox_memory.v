// A layer's words, stored once. Each port has its own address and output register.
module sbox_memory #(
    parameter WIDTH = 8,
    parameter DEPTH = 2,
    parameter PORTS = 1,
    parameter IMAGE = "layer1.mem"
) (
    input clk,
    input [PORTS*$clog2(DEPTH)-1:0] addresses,
    output [PORTS*WIDTH-1:0] rows
);
    localparam ADDRESS_BITS = $clog2(DEPTH);

    // As logic, the words would be merged with one another, and a fault would no longer stay within one.
    (* rom_style = "block" *) reg [WIDTH-1:0] words[0:DEPTH-1];
    initial $readmemb(IMAGE, words);

    genvar i;
    generate
        for (i = 0; i < PORTS; i = i + 1) begin : port
            reg [WIDTH-1:0] row;
            always @(posedge clk) row <= words[addresses[i*ADDRESS_BITS+:ADDRESS_BITS]];
            assign rows[i*WIDTH+:WIDTH] = row;
        end
    endgenerate
endmodule
