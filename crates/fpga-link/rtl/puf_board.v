// The top level: the PUF of puf_core.v behind a UART.
`default_nettype none

module puf_board #(
    parameter DIVISOR = @DIVISOR@,  // Clock cycles a UART bit
    // These two only name the placement to the host. Each build sets them.
    parameter PLACEMENT = 0,
    parameter PLACEMENT_SEED = 0
) (
    input  wire clk,
@RESET_PORT@    input  wire rx,
    output wire tx
);
    localparam STAGES = @STAGES@, CHAINS = @CHAINS@, OUTPUTS = @OUTPUTS@;

    // It starts full of ones, which is the reset after configuration.
    (* ASYNC_REG = "true" *) reg [2:0] resets = 3'b111;
    always @(posedge clk) resets <= {resets[1:0], @RESET@};
    wire reset = resets[2];

    // The reply to an identify request, with zeros for what only the build or the chip knows.
    localparam IDENTITY_BITS = @IDENTITY_BITS@;
    localparam [255:0] DESIGN = 256'h@IDENTITY@;
    wire [39:0] placement = {PLACEMENT_SEED[31:0], PLACEMENT[7:0]};
    wire [31:0] router_seed = 0;
    wire [56:0] serial;
    puf_serial chip (.clk(clk), .reset(reset), .serial(serial));
    wire [255:0] identity = DESIGN | {router_seed, 79'd0, serial, placement, 48'd0};
    wire unused_identity = &identity;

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
    wire [CHAINS+OUTPUTS-1:0] response;
    controller #(.STAGES(STAGES), .CHAINS(CHAINS), .OUTPUTS(OUTPUTS), .IDENTITY_BITS(IDENTITY_BITS)) control (
        .clk(clk), .reset(reset), .identity(identity[IDENTITY_BITS-1:0]),
        .in_valid(in_valid), .in_mark(in_mark), .in_data(in_data), .in_take(in_take),
        .out_valid(out_valid), .out_data(out_data), .out_close(out_close), .out_ready(out_ready),
        .puf_start(start), .challenge(challenge), .puf_done(done), .response(response)
    );
    puf_core puf (.clk(clk), .reset(reset), .start(start), .challenge(challenge), .done(done), .response(response));
endmodule

`default_nettype wire
