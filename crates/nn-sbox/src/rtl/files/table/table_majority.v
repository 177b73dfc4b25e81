// The bits that are set in more than half of the bytes.
module table_majority #(
    parameter VOTES = 3
) (
    input [8*VOTES-1:0] votes,
    output [7:0] y
);
    localparam COUNT_BITS = $clog2(VOTES + 1);
    localparam HALF = VOTES / 2;

    function wins(input [8*VOTES-1:0] bytes, input integer place);
        reg [COUNT_BITS-1:0] ones, vote;
        integer v;
        begin
            {ones, vote} = 0;
            for (v = 0; v < VOTES; v = v + 1) begin
                vote[0] = bytes[8*v+place];
                ones = ones + vote;
            end
            wins = ones > HALF[COUNT_BITS-1:0];
        end
    endfunction

    genvar i;
    generate
        for (i = 0; i < 8; i = i + 1) begin : each
            assign y[i] = wins(votes, i);
        end
    endgenerate
endmodule
