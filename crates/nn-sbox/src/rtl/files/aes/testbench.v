// Checks the core's outputs, in every cycle, against the first +vectors=N test vectors.
`include "sbox_parameters.vh"

module testbench;
    /* verilator lint_off WIDTH */
    `include "harness.vh"

    integer count;
    initial begin
        if (!$value$plusargs("vectors=%d", count)) count = `SBOX_VECTORS;
        #1 check_vectors(count);
        $finish;
    end
endmodule
