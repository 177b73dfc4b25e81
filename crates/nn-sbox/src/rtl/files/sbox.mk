# make -f sbox.mk [test | campaign | lint | resources]

CORE := sbox_core.v sbox_adders.v sbox_argmax.v sbox_checksum.v sbox_control.v sbox_hidden.v sbox_memory.v
BENCH := $(CORE) sbox_parameters.vh harness.vh
SAMPLES := 4
SEED := 0
# More options for synth_xilinx.
SYNTH :=

.PHONY: test campaign lint resources

test: | build
	iverilog -g2012 -s testbench -o build/testbench.vvp testbench.v $(CORE)
	vvp -n build/testbench.vvp

campaign: build/Vcampaign
	build/Vcampaign +samples=$(SAMPLES) +seed=$(SEED)

build/Vcampaign: campaign.v $(BENCH) | build
	verilator --binary --timing -Wno-MULTIDRIVEN --Mdir build --top-module campaign campaign.v $(CORE) \
	    -MAKEFLAGS 'OPT_FAST=-O1 OPT_GLOBAL=-O1' > build/verilator.log

lint:
	verilator --lint-only -Wall --top-module sbox_core $(CORE)

# The last section of the statistics covers the whole design. Inverters and shift registers take a LUT each.
resources: | build
	yosys -q -w 'Resizing cell port' -p 'read_verilog -defer $(CORE); synth_xilinx -family xc7 -flatten -top sbox_core $(SYNTH)' \
	    -p 'tee -q -o build/cells.txt stat; write_json build/netlist.json'
	@awk '/^===/ { luts = flops = dsps = rams = 0 } \
	    $$1 ~ /^(LUT[1-6]|INV|SRL.*)$$/ { luts += $$2 } $$1 ~ /^FD/ { flops += $$2 } $$1 == "DSP48E1" { dsps += $$2 } \
	    $$1 == "RAMB36E1" { rams += $$2 } $$1 == "RAMB18E1" { rams += $$2 / 2 } \
	    END { print luts " LUTs, " flops " flip-flops, " dsps " DSPs, " rams " block RAMs" }' build/cells.txt

# The netlist holds the key.
build:
	mkdir -m 700 build
