// What the test bench and the fault campaign share: a core, its clock, and the check of every input.
// Inputs change, and outputs are read, just after a falling edge.
localparam VALUES = 1 << `SBOX_INPUTS;

reg clk = 0, reset = 0, start = 0;
reg [`SBOX_INPUTS-1:0] x = 0;
wire ready, valid, fault;
wire [7:0] y;
sbox_core core (.clk(clk), .reset(reset), .start(start), .x(x), .ready(ready), .valid(valid), .y(y), .fault(fault));

reg [7:0] expected[0:VALUES-1];
initial $readmemb("expected.mem", expected);

task cycle;
    begin
        clk = 1;
        #1 clk = 0;
        #1;
    end
endtask

task restart;
    begin
        {reset, start} = 2'b10;
        #1 cycle;
        reset = 0;
    end
endtask

// Runs the inputs back to back. While the core is busy, start stays high and x is wrong, and it must ignore both.
task check_every_input;
    integer value, waited, failures;
    reg right;
    begin
        restart;
        failures = 0;
        for (value = 0; value < VALUES; value = value + 1) begin
            {start, x} = {1'b1, value[`SBOX_INPUTS-1:0]};
            right = 1;
            for (waited = 1; waited <= `SBOX_CYCLES; waited = waited + 1) begin
                #1 cycle;
                x = ~value[`SBOX_INPUTS-1:0];
                if ({fault, ready, valid, y} !== (waited == `SBOX_CYCLES ? {3'b011, expected[value]} : 11'd0)) right = 0;
            end
            if (!right || ^expected[value] === 1'bx) failures = failures + 1;
        end
        // The message names no input or output, because one pair gives the key away.
        if (failures != 0) $fatal(1, "FAIL: %0d of %0d inputs", failures, VALUES);
        $display("PASS: %0d inputs, %0d cycles each", VALUES, `SBOX_CYCLES);
    end
endtask
