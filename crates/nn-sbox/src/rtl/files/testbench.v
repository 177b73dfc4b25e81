// Checks the core's outputs, in every cycle of every input, against those of the network in software.
`include "sbox_parameters.vh"

module testbench;
    `include "harness.vh"

    initial begin
        check_every_input;
        $finish;
    end
endmodule
