
# Icarus Verilog takes several seconds for a block, so the test stops after this many. The campaign checks them all.
VECTORS := 5
TEST_OPTIONS = +vectors=$(VECTORS)
# The core has more ports than the chip has pins.
ECP5_OPTIONS := --out-of-context

.PHONY: proof

# $(call prove,FAULTY,SOUND) replaces one engine by free outputs, and proves the assertions of proof.v by induction.
prove = yosys -q -l build/proof$(1).log \
    -p 'read_verilog aes_core.v aes_engine.v; expose aes_core/w:registers$(2)' \
    -p 'read_verilog -formal -DSOUND_REGISTERS=registers$(2) proof.v; hierarchy -top proof; proc' \
    -p 'cutpoint aes_core/c:engine$(1); setattr -mod -unset keep_hierarchy; flatten; memory -nordff; opt -fast -keepdc' \
    -p 'sat -tempinduct -prove-asserts -maxsteps 1 -verify'

proof: | build
	$(call prove,0,1)
	$(call prove,1,0)
	@echo 'PROVED: whatever the network and one engine do, no wrong ciphertext leaves the core'
