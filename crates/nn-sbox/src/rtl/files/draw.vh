// Simulators differ in $random. This is Knuth's MMIX generator.
reg [63:0] state;
task draw(input integer below, output integer value);
    begin
        state = state * 64'd6364136223846793005 + 64'd1442695040888963407;
        value = state[63:33] % below;
    end
endtask
