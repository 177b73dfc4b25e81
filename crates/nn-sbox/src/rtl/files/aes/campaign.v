// A fault campaign on the AES core. At each of a few moments in a block, every register bit is flipped in turn, every
// register misses a clock edge, and a sample of stored words goes bad.
//
//   +samples=N  moments, spread over the cycles of a block. The cycles that take the key, take the plaintext and give
//               the ciphertext are always added. With 0, only the test vectors are checked.
//   +seed=N
//
// A block is long, so each trial starts from a snapshot of all registers. It ends early if the core stops, or if after
// one more batch of S-boxes the registers are those of the run without a fault.
`include "sbox_parameters.vh"

module campaign;
    /* verilator lint_off WIDTH */
    `include "harness.vh"
    `include "draw.vh"

    localparam LANES = `SBOX_LANES, TOLERATES = `SBOX_TOLERATES;
    localparam KEYS = 0, STATE = 1, CONTROL = 2, NETWORK = 3, SWEEP = 4, WITHSTOOD = 5, TOO_MANY = 6, BLOCKS = 7;
    localparam WORD = 0, FLIP = 1, GLITCH = 2;
    localparam HARMLESS = 0, ALARMED = 1, WITHHELD = 2, WRONG = 3, SILENT = 4, OUTCOMES = 5;
    localparam WORD_TRIALS = 8;
    // By then the next batch has overwritten whatever the struck one left in the network.
    localparam WINDOW = `SBOX_CYCLES + 2 * `SBOX_HIDDEN + 32;
    // Registers are numbered: 16 places for each engine, 32 for the shared parts, and the rest for the bytes.
    localparam BYTE_IDS = 16 + 3 * LANES, IDS = 64 + BYTES * BYTE_IDS;
    localparam WIDEST = 168 + (LANES + 9) * WORD_BITS;

    localparam SAVE = 0, RESTORE = 1, STRIKE = 2, SAVE_SOUND = 3, COMPARE = 4;
    integer bits[0:IDS-1], block_of[0:IDS-1], counts[0:3*BLOCKS*OUTCOMES-1];
    integer action, target, kind, samples, seed;
    reg acting = 0, differs;
    reg [WIDEST-1:0] mask, saved[0:IDS-1], sound[0:IDS-1];

    // The sweep's registers can stop the core, but take no part in a block, and need not return to their sound values.
    `define REGISTER(ID, BLOCK, NAME) \
        initial #1 {bits[ID], block_of[ID]} = {32'd0 + $bits(NAME), 32'd0 + BLOCK}; \
        always @(posedge acting) \
            if (action == SAVE) saved[ID] = NAME; \
            else if (action == SAVE_SOUND) sound[ID] = $unsigned(NAME); \
            else if (action == COMPARE) differs = differs || BLOCK != SWEEP && sound[ID] != $unsigned(NAME); \
            else if (action == RESTORE || target == ID) \
                NAME <= action == STRIKE && kind == FLIP ? NAME ^ mask : saved[ID];

    `define ENGINE(ID, NAME) \
        `REGISTER(ID, KEYS, NAME.key) \
        `REGISTER(ID + 1, KEYS, NAME.round_key) \
        `REGISTER(ID + 2, STATE, NAME.queue) \
        `REGISTER(ID + 3, CONTROL, NAME.round) \
        `REGISTER(ID + 4, CONTROL, NAME.batches_left) \
        `REGISTER(ID + 5, CONTROL, NAME.tick) \
        `REGISTER(ID + 6, CONTROL, NAME.keyed) \
        `REGISTER(ID + 7, CONTROL, NAME.busy) \
        `REGISTER(ID + 8, CONTROL, NAME.done) \
        `REGISTER(ID + 9, CONTROL, NAME.stopped)

    `define MEMORY(ID, NAME) \
        `REGISTER(ID, NETWORK, NAME.main.port[0].row) \
        `REGISTER(ID + 1, SWEEP, NAME.main.port[1].row) \
        `REGISTER(ID + 2, SWEEP, NAME.copy.port[0].row) \
        `REGISTER(ID + 3, SWEEP, NAME.sweep) \
        `REGISTER(ID + 4, SWEEP, NAME.rows_read) \
        `REGISTER(ID + 5, SWEEP, NAME.found) \
        `REGISTER(ID + 6, SWEEP, NAME.bad_words)

    `ENGINE(0, core.engine0)
    `ENGINE(16, core.engine1)
    `MEMORY(32, core.network.layer1)
    `MEMORY(40, core.network.layer2)
    `REGISTER(48, NETWORK, core.network.control.busy)
    `REGISTER(49, NETWORK, core.network.control.done)
    `REGISTER(50, NETWORK, core.network.control.step)
    `REGISTER(51, NETWORK, core.network.control.tick)
    `REGISTER(52, NETWORK, core.network.control.scored)

    genvar i, j;
    generate
        for (i = 0; i < BYTES; i = i + 1) begin : each
            localparam FIRST = 64 + i * BYTE_IDS;
            `REGISTER(FIRST, NETWORK, core.network.each[i].path.argmax.index)
            `REGISTER(FIRST + 1, NETWORK, core.network.each[i].path.argmax.best)
            `REGISTER(FIRST + 2, NETWORK, core.network.each[i].path.argmax.winner)
            `REGISTER(FIRST + 3, NETWORK, core.network.each[i].path.lanes.score)
            `REGISTER(FIRST + 4, NETWORK, core.network.each[i].path.hidden.held)
            for (j = 0; j < 9; j = j + 1) begin : stage
                `REGISTER(FIRST + 5 + j, NETWORK, core.network.each[i].path.hidden.adders.stage[j].sum)
            end
            for (j = 0; j < LANES; j = j + 1) begin : lane
                `REGISTER(FIRST + 16 + 3 * j, NETWORK, core.network.each[i].path.lanes.lane[j].bias)
                `REGISTER(FIRST + 17 + 3 * j, NETWORK, core.network.each[i].path.lanes.lane[j].h)
                `REGISTER(FIRST + 18 + 3 * j, NETWORK, core.network.each[i].path.lanes.lane[j].sum)
            end
        end
    endgenerate

    task act(input integer what);
        begin
            {action, acting} = {what, 1'b1};
            #1 acting = 0;
            #1;
        end
    endtask

    // Edge 0 takes the key, edge 1 takes the plaintext, and the ciphertext follows edge BLOCK_CYCLES.
    integer now, moment;
    task advance;
        begin
            {load, start} = {now == 0, now == 1};
            cycle;
            now = now + 1;
        end
    endtask

    // Strikes just after edge `moment`, and counts what follows.
    task trial(input integer block);
        integer outcome, place;
        reg right, wrong, over;
        begin
            act(RESTORE);
            now = moment;
            advance;
            if (kind != WORD) act(STRIKE);
            {right, wrong, over} = 0;
            while (!over) begin
                if (valid && ciphertext == expected) right = 1;
                else if (valid || ciphertext != 0) wrong = 1;
                if (kind != WORD && now == moment + WINDOW && now <= BLOCK_CYCLES) begin
                    differs = 0;
                    act(COMPARE);
                    right = !differs;
                end
                over = fault || right || now > BLOCK_CYCLES + 2;
                if (!over) advance;
            end
            outcome = wrong ? WRONG : fault ? WITHHELD : !right ? SILENT : alarm ? ALARMED : HARMLESS;
            place = (kind * BLOCKS + block) * OUTCOMES + outcome;
            counts[place] = counts[place] + 1;
        end
    endtask

    // Gives `count` different words any other values, in either layer or its inverted copy.
    integer layers[0:TOLERATES], rows[0:TOLERATES], columns[0:TOLERATES], changes[0:TOLERATES];
    task word_trial(input integer count, input integer block);
        integer n, earlier, layer, row, column, change;
        reg fresh;
        begin
            n = 0;
            while (n < count) begin
                draw(4, layer);
                draw(layer % 2 == 0 ? `SBOX_HIDDEN + 1 : `SBOX_CYCLES - 1, row);
                draw(layer % 2 == 0 ? 9 : LANES, column);
                draw((1 << WORD_BITS) - 1, change);
                {layers[n], rows[n], columns[n], changes[n]} = {layer + 32'd1, row, column, change + 32'd1};
                fresh = 1;
                for (earlier = 0; earlier < n; earlier = earlier + 1)
                    if (rows[earlier] == row && columns[earlier] == column) fresh = 0;
                n = n + fresh;
            end
            for (n = 0; n < count; n = n + 1) toggle(layers[n], rows[n], columns[n], changes[n]);
            trial(block);
            for (n = 0; n < count; n = n + 1) toggle(layers[n], rows[n], columns[n], changes[n]);
        end
    endtask

    task trials_at_moment;
        integer n;
        begin
            // A random block. What it must give comes from a run without a fault.
            for (n = 0; n < 16; n = n + 1) begin
                draw(1 << 16, target);
                {key, plaintext} = {key[111:0], plaintext, target[15:0]};
            end
            restart;
            now = 0;
            while (now <= BLOCK_CYCLES) begin
                if (now == moment) act(SAVE);
                advance;
                if (now == moment + WINDOW) act(SAVE_SOUND);
            end
            if (!valid) $fatal(1, "FAIL: no ciphertext without a fault");
            expected = ciphertext;

            kind = WORD;
            for (n = 0; n < WORD_TRIALS; n = n + 1) begin
                if (TOLERATES > 0) word_trial(TOLERATES, WITHSTOOD);
                word_trial(TOLERATES + 1, TOO_MANY);
            end
            for (target = 0; target < IDS; target = target + 1) begin
                kind = FLIP;
                for (n = 0; n < bits[target]; n = n + 1) begin
                    mask = 0;
                    mask[n] = 1;
                    trial(block_of[target]);
                end
                kind = GLITCH;
                if (bits[target] != 0) trial(block_of[target]);
            end
        end
    endtask

    task report(input integer block, input [8*10-1:0] name);
        integer at;
        begin
            at = (kind * BLOCKS + block) * OUTCOMES;
            if (counts[at] + counts[at+1] + counts[at+2] + counts[at+3] + counts[at+4] != 0)
                $display("%s %s %9d %9d %9d %9d %9d", kind == WORD ? "word  " : kind == FLIP ? "flip  " : "glitch", name,
                         counts[at+HARMLESS], counts[at+ALARMED], counts[at+WITHHELD], counts[at+WRONG],
                         counts[at+SILENT]);
            escapes = escapes + counts[at+WRONG] + counts[at+SILENT];
        end
    endtask

    integer n, all_bits = 0, escapes = 0, offset;
    initial begin
        if (!$value$plusargs("samples=%d", samples)) samples = 4;
        if (!$value$plusargs("seed=%d", seed)) seed = 0;
        if (samples > BLOCK_CYCLES) samples = BLOCK_CYCLES;
        state = seed;
        for (n = 0; n < IDS; n = n + 1) bits[n] = 0;
        for (n = 0; n < 3 * BLOCKS * OUTCOMES; n = n + 1) counts[n] = 0;
        #2 check_vectors(`SBOX_VECTORS);

        for (n = 0; samples > 0 && n < samples + 3; n = n + 1) begin
            draw(BLOCK_CYCLES / samples, offset);
            moment = n < 2 ? n : n == 2 ? BLOCK_CYCLES : (n - 3) * (BLOCK_CYCLES / samples) + offset;
            trials_at_moment;
        end

        for (n = 0; n < IDS; n = n + 1) all_bits = all_bits + bits[n];
        $display("%0d register bits", all_bits);
        $display("fault       block  harmless   alarmed  withheld     wrong    silent");
        for (kind = WORD; kind <= GLITCH; kind = kind + 1) begin
            report(WITHSTOOD, " withstood");
            report(TOO_MANY, "  too-many");
            report(KEYS, "      keys");
            report(STATE, "     state");
            report(CONTROL, "   control");
            report(NETWORK, "   network");
            report(SWEEP, "     sweep");
        end
        if (escapes != 0) $fatal(1, "FAIL: %0d trials were wrong or silent", escapes);
        $finish;
    end
endmodule
