// The top level: a PUF behind a UART. `puf fpga verilog` sets the defaults of these parameters.
`default_nettype none

module puf_board #(
    parameter STAGES = 64,
    parameter UPPER = 1,  // Chains in the upper layer; 0 for an Arbiter or XOR PUF
    parameter LOWER = 5,
    parameter POSITION = 32,  // Of the interposed bit in the lower challenge
    parameter DIVISOR = 868,  // Clock cycles a UART bit
    // These two only name the placement to the host. build.tcl sets them for each bitstream.
    parameter PLACEMENT = 0,
    parameter PLACEMENT_SEED = 0
) (
    input  wire clk,
    input  wire reset_button,
    input  wire rx,
    output wire tx
);
    localparam CHAINS = UPPER + LOWER;

    // It starts full of ones, which is the reset after configuration.
    (* ASYNC_REG = "true" *) reg [2:0] resets = 3'b111;
    always @(posedge clk) resets <= {resets[1:0], reset_button};
    wire reset = resets[2];

    wire [56:0] serial;
    chip_serial chip (.clk(clk), .reset(reset), .serial(serial));
    wire [159:0] identity = {
        8'd0, 7'd0, serial, PLACEMENT_SEED[31:0], PLACEMENT[7:0], POSITION[15:0], LOWER[7:0], UPPER[7:0], STAGES[15:0]
    };

    wire rx_valid, in_valid, in_mark, in_take;
    wire [7:0] rx_data, in_data;
    uart_rx #(.DIVISOR(DIVISOR)) receiver (.clk(clk), .reset(reset), .rx(rx), .valid(rx_valid), .data(rx_data));
    frame_rx requests (
        .clk(clk), .reset(reset), .in_valid(rx_valid), .in_data(rx_data),
        .valid(in_valid), .mark(in_mark), .data(in_data), .take(in_take)
    );

    wire out_valid, out_data, out_close, out_ready, tx_valid, tx_ready;
    wire [7:0] tx_data;
    frame_tx replies (
        .clk(clk), .reset(reset), .valid(out_valid), .data(out_data), .close(out_close), .ready(out_ready),
        .out_valid(tx_valid), .out_data(tx_data), .out_ready(tx_ready)
    );
    uart_tx #(.DIVISOR(DIVISOR)) transmitter (
        .clk(clk), .reset(reset), .valid(tx_valid), .data(tx_data), .ready(tx_ready), .tx(tx)
    );

    wire start, done;
    wire [STAGES-1:0] challenge;
    wire [CHAINS:0] response;
    controller #(.STAGES(STAGES), .CHAINS(CHAINS)) control (
        .clk(clk), .reset(reset), .identity(identity),
        .in_valid(in_valid), .in_mark(in_mark), .in_data(in_data), .in_take(in_take),
        .out_valid(out_valid), .out_data(out_data), .out_close(out_close), .out_ready(out_ready),
        .puf_start(start), .challenge(challenge), .puf_done(done), .response(response)
    );
    puf_core #(.STAGES(STAGES), .UPPER(UPPER), .LOWER(LOWER), .POSITION(POSITION)) puf (
        .clk(clk), .reset(reset), .start(start), .challenge(challenge), .done(done), .response(response)
    );
endmodule

`default_nettype wire
