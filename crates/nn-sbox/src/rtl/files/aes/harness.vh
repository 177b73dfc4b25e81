// What the test bench and the fault campaign share: a core, its clock, and the check of the test vectors.
// Inputs change, and outputs are read, just after a falling edge.
localparam BYTES = `SBOX_BYTES, WORD_BITS = `SBOX_WORD_BITS, BLOCK_CYCLES = `SBOX_BLOCK_CYCLES;
localparam ROUND_CYCLES = (BLOCK_CYCLES - 2) / 10, QUEUE_BITS = (20 + BYTES - 1) / BYTES * BYTES * 8;

reg clk = 0, reset = 0, load = 0, start = 0;
reg [127:0] key = 0, plaintext = 0;
wire ready, valid, alarm, fault;
wire [127:0] ciphertext;
aes_core core (
    .clk(clk), .reset(reset), .load(load), .key(key), .start(start), .plaintext(plaintext),
    .ready(ready), .valid(valid), .ciphertext(ciphertext), .alarm(alarm), .fault(fault));

// A vector has a block, a fault in the state (in round 0 for none), and what the Rust model of the core makes of them.
reg [415:0] vectors[0:`SBOX_VECTORS-1];
initial $readmemh("vectors.mem", vectors);
reg [127:0] vector_key, vector_plaintext, expected;
reg [3:0] expect_valid, expect_alarm, hit_round, hit_byte;
reg [7:0] hit_clear, hit_flip;

task select(input integer number);
    {vector_key, vector_plaintext, expected, expect_valid, expect_alarm, hit_round, hit_byte, hit_clear, hit_flip} =
        vectors[number];
endtask

// The faults in stored words that go with the vectors: {vector, layer, row, column, bits to invert}.
reg [71:0] word_faults[0:`SBOX_WORD_FAULTS-1];
initial $readmemh("word_faults.mem", word_faults);

// Layers 3 and 4 are the inverted copies of 1 and 2.
task toggle(input integer layer, input integer row, input integer column, input [15:0] change);
    reg [(`SBOX_LANES+9)*WORD_BITS-1:0] wide;
    begin
        wide = change;
        wide = wide << WORD_BITS * column;
        case (layer)
            1: core.network.layer1.main.words[row] = core.network.layer1.main.words[row] ^ wide;
            2: core.network.layer2.main.words[row] = core.network.layer2.main.words[row] ^ wide;
            3: core.network.layer1.copy.words[row] = core.network.layer1.copy.words[row] ^ wide;
            4: core.network.layer2.copy.words[row] = core.network.layer2.copy.words[row] ^ wide;
        endcase
    end
endtask

task toggle_faults_of(input integer number);
    integer n;
    for (n = 0; n < `SBOX_WORD_FAULTS; n = n + 1)
        if (word_faults[n][71:60] == number)
            toggle(word_faults[n][59:56], word_faults[n][55:32], word_faults[n][31:16], word_faults[n][15:0]);
endtask

// Registers are overwritten from outside, so the core under test is the one that is synthesised.
reg [1:0] hit_engine = 0;
wire [QUEUE_BITS-1:0] clears = {hit_clear, {QUEUE_BITS-8{1'b0}}} >> 8 * hit_byte;
wire [QUEUE_BITS-1:0] flips = {hit_flip, {QUEUE_BITS-8{1'b0}}} >> 8 * hit_byte;
always @(posedge hit_engine[0]) core.engine0.queue <= core.engine0.queue & ~clears ^ flips;
always @(posedge hit_engine[1]) core.engine1.queue <= core.engine1.queue & ~clears ^ flips;

task cycle;
    begin
        #1 clk = 1;
        #1 clk = 0;
    end
endtask

task restart;
    begin
        {reset, load, start} = 3'b100;
        cycle;
        reset = 0;
    end
endtask

// Blocks follow one another with no reset, unless one has left an alarm or a fault. Each takes its key as it starts.
// While the core is busy, start and load stay high and the inputs are wrong, and the block must not change.
task check_vectors(input integer count);
    integer number, waited, failures;
    reg right;
    begin
        failures = 0;
        if (count < 1 || count > `SBOX_VECTORS) $fatal(1, "FAIL: there are vectors 1 to %0d", `SBOX_VECTORS);
        for (number = 0; number < count; number = number + 1) begin
            select(number);
            toggle_faults_of(number);
            right = ^vectors[number] !== 1'bx && vectors[number] != 0;
            if (number == 0 || alarm || fault) begin
                restart;
                start = 1;
                cycle;
                if (ready !== 0) right = 0;
                {load, start} = 2'b10;
                cycle;
            end
            if (ready !== 1) right = 0;
            {load, key, start, plaintext} = {1'b1, vector_key, 1'b1, vector_plaintext};
            for (waited = 1; waited <= BLOCK_CYCLES && (waited == 1 || fault !== 1); waited = waited + 1) begin
                cycle;
                if (waited == 1) {key, plaintext} = ~{vector_key, vector_plaintext};
                if (hit_round != 0 && waited == 2 + (hit_round - 1) * ROUND_CYCLES) begin
                    hit_engine = 1 << number % 2;
                    #1 hit_engine = 0;
                end
                if (waited < BLOCK_CYCLES && {ready, valid, ciphertext} !== 0) right = 0;
            end
            if ({ready, valid, !fault} !== {3{expect_valid[0]}}) right = 0;
            if ({alarm, ciphertext} !== {expect_alarm[0], expected}) right = 0;
            if (!right) $display("vector %0d is wrong", number);
            failures = failures + !right;
            toggle_faults_of(number);
        end
        if (failures != 0) $fatal(1, "FAIL: %0d of %0d vectors", failures, count);
        $display("PASS: %0d vectors, %0d cycles a block", count, BLOCK_CYCLES);
    end
endtask
