// Threefry-2x32 with 20 rounds: 64 random bits for each key and counter, in 26 cycles.
`default_nettype none

module threefry (
    input  wire        clk,
    input  wire        reset,
    input  wire        start,
    input  wire [63:0] key,
    input  wire [63:0] counter,
    output reg         done,  // High for one cycle
    output wire [63:0] value
);
    reg [31:0] x0, x1, k0, k1, k2;
    reg [4:0] round;
    reg busy, inject;
    assign value = {x1, x0};

    reg [31:0] rotated;
    always @* begin
        case (round[2:0])
            3'd0: rotated = {x1[18:0], x1[31:19]};
            3'd1: rotated = {x1[16:0], x1[31:17]};
            3'd2: rotated = {x1[5:0], x1[31:6]};
            3'd3: rotated = {x1[25:0], x1[31:26]};
            3'd4: rotated = {x1[14:0], x1[31:15]};
            3'd5: rotated = {x1[2:0], x1[31:3]};
            3'd6: rotated = {x1[15:0], x1[31:16]};
            default: rotated = {x1[7:0], x1[31:8]};
        endcase
    end

    always @(posedge clk) begin
        done <= 1'b0;
        if (reset) begin
            busy <= 1'b0;
        end else if (start) begin
            {x1, x0} <= counter;
            {k2, k1, k0} <= {32'h1BD11BDA ^ key[63:32] ^ key[31:0], key};
            {round, busy, inject} <= {5'd0, 2'b11};
        end else if (busy && inject) begin
            x0 <= x0 + k0;
            x1 <= x1 + k1 + {29'd0, round[4:2]};
            {k2, k1, k0} <= {k0, k2, k1};
            {inject, busy, done} <= {1'b0, round != 20, round == 20};
        end else if (busy) begin
            x0 <= x0 + x1;
            x1 <= (x0 + x1) ^ rotated;
            round <= round + 1'b1;
            inject <= &round[1:0];
        end
    end
endmodule

`default_nettype wire
