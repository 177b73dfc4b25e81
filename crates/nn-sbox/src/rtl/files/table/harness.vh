// What the test bench and the fault campaign share: a table, its clock, and the check of every input.
localparam VALUES = 1 << `SBOX_INPUTS;

reg clk = 0;
reg [`SBOX_INPUTS-1:0] x = 0;
wire [7:0] y;
table_core core (.clk(clk), .x(x), .y(y));

reg [7:0] expected[0:VALUES-1];
initial $readmemb("expected.mem", expected);

// The input changes after the edge, and y must not follow it.
task look_up(input integer value);
    begin
        x = value[`SBOX_INPUTS-1:0];
        #1 clk = 1;
        #1 {clk, x} = {1'b0, ~x};
        #1;
    end
endtask

task check_every_input;
    integer value, failures;
    begin
        failures = 0;
        for (value = 0; value < VALUES; value = value + 1) begin
            look_up(value);
            if (y !== expected[value] || ^y === 1'bx) failures = failures + 1;
        end
        if (failures != 0) $fatal(1, "FAIL: %0d of %0d inputs", failures, VALUES);
        $display("PASS: %0d inputs, 1 cycle each", VALUES);
    end
endtask
