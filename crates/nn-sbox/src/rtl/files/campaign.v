// A fault campaign: each trial computes one random byte with one fault, and the outcomes are counted by block.
//
//   +samples=N  trials for each register bit, spread over the cycles of a byte; at most one a cycle. A register
//               gets 8 N glitches, and a memory 256 N faulty words.
//   +seed=N
//
// A register is overwritten at a falling edge, from outside, so the core under test is the one that is synthesised.
`include "sbox_parameters.vh"

module campaign;
    /* verilator lint_off WIDTH */
    `include "harness.vh"
    `include "draw.vh"

    localparam INPUTS = `SBOX_INPUTS, HIDDEN = `SBOX_HIDDEN, LANES = `SBOX_LANES, WORD_BITS = `SBOX_WORD_BITS;
    // A trial runs from the idle cycle that takes x to the cycle that gives y.
    localparam SPAN = `SBOX_CYCLES + 1;
    localparam LAYER1 = 0, LAYER2 = 1, READ = 2, NEURONS = 3, SUMS = 4, ARGMAX = 5, CONTROL = 6, CHECKS = 7, BLOCKS = 8;
    localparam WORD = 0, FLIP = 1, GLITCH = 2;
    localparam HARMLESS = 0, DETECTED = 1, WRONG = 2, SILENT = 3;
    // Registers are numbered: 32 places for each copy, 8 for each lane, and 8 for the rest.
    localparam LANE_IDS = 64, OTHER_IDS = LANE_IDS + 8 * LANES, IDS = OTHER_IDS + 8;
    localparam WIDEST = 64 + (LANES + INPUTS) * WORD_BITS;

    integer bits[0:IDS-1], block_of[0:IDS-1], counts[0:3*BLOCKS*4-1];
    integer target = -1, kind = WORD, samples, seed;
    reg strike = 0;
    reg [WIDEST-1:0] mask, previous;

    `define REGISTER(ID, BLOCK, NAME) \
        initial #1 {bits[ID], block_of[ID]} = {32'd0 + $bits(NAME), 32'd0 + BLOCK}; \
        always @(negedge clk) if (target == ID) begin \
            if (strike) NAME <= kind == FLIP ? NAME ^ mask : previous; \
            previous <= NAME; \
        end

    genvar i, j;
    generate
        for (i = 0; i <= `SBOX_PROTECTED; i = i + 1) begin : copy
            `REGISTER(32 * i, READ, core.layer1.port[i].row)
            `REGISTER(32 * i + 1, READ, core.layer2.port[i].row)
            `REGISTER(32 * i + 2, CONTROL, core.copy[i].control.busy)
            `REGISTER(32 * i + 3, CONTROL, core.copy[i].control.done)
            `REGISTER(32 * i + 4, CONTROL, core.copy[i].control.step)
            `REGISTER(32 * i + 5, CONTROL, core.copy[i].control.tick)
            `REGISTER(32 * i + 6, CONTROL, core.copy[i].control.scored)
            `REGISTER(32 * i + 7, ARGMAX, core.copy[i].argmax.index)
            `REGISTER(32 * i + 8, ARGMAX, core.copy[i].argmax.best)
            `REGISTER(32 * i + 9, ARGMAX, core.copy[i].argmax.winner)
            `REGISTER(32 * i + 10, NEURONS, core.copy[i].hidden.held)
            for (j = 0; j <= INPUTS; j = j + 1) begin : stage
                `REGISTER(32 * i + 11 + j, NEURONS, core.copy[i].hidden.adders.stage[j].sum)
            end
        end
        for (i = 0; i < LANES; i = i + 1) begin : lane
            `REGISTER(LANE_IDS + 8 * i, CONTROL, core.lanes.lane[i].bias)
            `REGISTER(LANE_IDS + 8 * i + 1, NEURONS, core.lanes.lane[i].h)
            `REGISTER(LANE_IDS + 8 * i + 2, SUMS, core.lanes.lane[i].sum)
        end
        `REGISTER(OTHER_IDS, ARGMAX, core.lanes.score)
        for (i = 0; i < LANES * `SBOX_PROTECTED; i = i + 1) begin : checksum
            `REGISTER(LANE_IDS + 8 * i + 3, CHECKS, core.guard.checksum.delay[i].held)
            `REGISTER(LANE_IDS + 8 * i + 4, CHECKS, core.guard.checksum.adders.stage[i].sum)
        end
        if (`SBOX_PROTECTED) begin : guard
            `REGISTER(OTHER_IDS + 1, CHECKS, core.guard.alarm)
            `REGISTER(OTHER_IDS + 2, CHECKS, core.guard.checksum.summed)
            `REGISTER(OTHER_IDS + 3, CHECKS, core.guard.checksum.h)
            `REGISTER(OTHER_IDS + 4, CHECKS, core.guard.checksum.predicted)
            `REGISTER(OTHER_IDS + 5, CHECKS, core.guard.checksum.actual)
        end
    endgenerate

    // Strikes in cycle `moment`, where 0 is the one that takes x.
    task trial(input integer block, input integer moment);
        integer value, now, outcome, place;
        reg right, wrong;
        begin
            draw(VALUES, value);
            strike = 0;
            restart;
            {right, wrong} = 0;
            // A fault in a counter can make the answer late.
            for (now = 0; now < SPAN + 2 || !ready && now < 4 * SPAN; now = now + 1) begin
                {strike, start, x} = {now == moment, now == 1, value[INPUTS-1:0]};
                #1 cycle;
                if (valid !== 0 && y === expected[value]) right = 1;
                if (valid !== 0 && y !== expected[value]) wrong = 1;
            end
            outcome = wrong ? WRONG : fault === 1 ? DETECTED : right ? HARMLESS : SILENT;
            place = (kind * BLOCKS + block) * 4 + outcome;
            counts[place] = counts[place] + 1;
        end
    endtask

    // One trial in each of `wanted` equal parts of the span.
    task trials(input integer wanted);
        integer parts, part, first, offset;
        begin
            parts = wanted < SPAN ? wanted : SPAN;
            for (part = 0; part < parts; part = part + 1) begin
                first = 64'd1 * part * SPAN / parts;
                draw(64'd1 * (part + 1) * SPAN / parts - first, offset);
                trial(block_of[target], first + offset);
            end
        end
    endtask

    // Gives one parameter any other value for a whole trial. Padding is never chosen.
    task word_trial(input integer layer);
        integer step, column, address, change;
        begin
            draw((1 << WORD_BITS) - 1, change);
            draw(layer == LAYER1 ? HIDDEN : HIDDEN + 1, step);
            draw(layer == LAYER1 ? INPUTS + 1 : `SBOX_CLASSES, column);
            if (layer == LAYER1) address = (step + 1 + column + HIDDEN * (INPUTS + 3)) % (HIDDEN + 1);
            else address = INPUTS + 2 + column / LANES * (HIDDEN + 1) + step + column % LANES;
            mask = change + 1;
            mask = mask << WORD_BITS * (layer == LAYER1 ? column : column % LANES);
            toggle(layer, address);
            trial(layer, -1);
            toggle(layer, address);
        end
    endtask

    task toggle(input integer layer, input integer address);
        if (layer == LAYER1) core.layer1.words[address] = core.layer1.words[address] ^ mask;
        else core.layer2.words[address] = core.layer2.words[address] ^ mask;
    endtask

    task report(input integer block, input [8*12-1:0] name);
        integer at;
        begin
            at = (kind * BLOCKS + block) * 4;
            if (counts[at] + counts[at+1] + counts[at+2] + counts[at+3] != 0)
                $display("%s %s %9d %9d %9d %9d", kind == WORD ? "word  " : kind == FLIP ? "flip  " : "glitch", name,
                         counts[at+HARMLESS], counts[at+DETECTED], counts[at+WRONG], counts[at+SILENT]);
        end
    endtask

    integer n, all_bits = 0;
    initial begin
        if (!$value$plusargs("samples=%d", samples)) samples = 4;
        if (!$value$plusargs("seed=%d", seed)) seed = 0;
        state = seed;
        for (n = 0; n < IDS; n = n + 1) bits[n] = 0;
        for (n = 0; n < 3 * BLOCKS * 4; n = n + 1) counts[n] = 0;
        check_every_input;

        for (n = 0; n < 2 * 256 * samples; n = n + 1) word_trial(n % 2);
        for (target = 0; target < IDS; target = target + 1) begin
            all_bits = all_bits + bits[target];
            kind = FLIP;
            for (n = 0; n < bits[target]; n = n + 1) begin
                mask = 0;
                mask[n] = 1;
                trials(samples);
            end
            kind = GLITCH;
            if (bits[target] != 0) trials(8 * samples);
        end

        $display("%0d register bits", all_bits);
        $display("fault         block  harmless  detected     wrong    silent");
        for (kind = WORD; kind <= GLITCH; kind = kind + 1) begin
            report(LAYER1, "      layer1");
            report(LAYER2, "      layer2");
            report(READ, "  read-ports");
            report(NEURONS, "      hidden");
            report(SUMS, "accumulators");
            report(ARGMAX, "     arg-max");
            report(CONTROL, "     control");
            report(CHECKS, "      checks");
        end
        $finish;
    end
endmodule
