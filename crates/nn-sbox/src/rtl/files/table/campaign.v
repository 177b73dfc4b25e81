// A fault campaign on a table: each trial looks up one random input with a fault in its row. A table detects nothing.
//
//   +samples=N  trials for each register bit. There are 256 N with as many bad words as the table withstands, and as
//               many with one more.
//   +seed=N
`include "sbox_parameters.vh"

module campaign;
    /* verilator lint_off WIDTH */
    `include "harness.vh"
    `include "draw.vh"

    localparam WORDS = `SBOX_WORDS, ENTRY_BITS = $clog2(`SBOX_ENTRIES), BITS = 8 * WORDS + 3 * ENTRY_BITS;

    // Registers are overwritten from outside, so the table under test is the one that is synthesised.
    reg strike = 0;
    reg [BITS-1:0] flips;
    always @(posedge strike) core.memory.port[0].row <= core.memory.port[0].row ^ flips;
    genvar i;
    generate
        for (i = 0; i < (ENTRY_BITS > 0 ? 3 : 0); i = i + 1) begin : copy
            always @(posedge strike)
                core.coded.copy[i].register.q <= core.coded.copy[i].register.q ^ flips >> 8 * WORDS + ENTRY_BITS * i;
        end
    endgenerate

    integer samples, seed, value, wrong, n;

    task word_trials(input integer count, input [8*10-1:0] name);
        integer trial, hit, word, change;
        reg [8*WORDS-1:0] changes;
        begin
            wrong = 0;
            for (trial = 0; trial < 256 * samples; trial = trial + 1) begin
                draw(VALUES, value);
                {changes, hit} = 0;
                while (hit < count) begin
                    draw(WORDS, word);
                    draw(255, change);
                    hit = hit + (changes[8*word+:8] == 0);
                    changes[8*word+:8] = change + 1;
                end
                core.memory.words[value>>ENTRY_BITS] = core.memory.words[value>>ENTRY_BITS] ^ changes;
                look_up(value);
                wrong = wrong + (y !== expected[value]);
                core.memory.words[value>>ENTRY_BITS] = core.memory.words[value>>ENTRY_BITS] ^ changes;
            end
            $display("word   %s %9d %9d", name, 256 * samples - wrong, wrong);
        end
    endtask

    initial begin
        if (!$value$plusargs("samples=%d", samples)) samples = 4;
        if (!$value$plusargs("seed=%d", seed)) seed = 0;
        state = seed;
        check_every_input;

        $display("%0d register bits", BITS);
        $display("fault       block  harmless     wrong");
        if (`SBOX_TOLERATES > 0) word_trials(`SBOX_TOLERATES, " withstood");
        word_trials(`SBOX_TOLERATES + 1, "  too-many");

        wrong = 0;
        for (n = 0; n < BITS * samples; n = n + 1) begin
            draw(VALUES, value);
            look_up(value);
            flips = 0;
            flips[n%BITS] = 1;
            strike = 1;
            #1 strike = 0;
            wrong = wrong + (y !== expected[value]);
        end
        $display("flip    registers %9d %9d", BITS * samples - wrong, wrong);
        $finish;
    end
endmodule
