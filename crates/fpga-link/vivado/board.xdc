# The pins of @BOARD@, and the timing.
@PINS@set_property CONFIG_VOLTAGE 3.3 [current_design]
set_property CFGBVS VCCO [current_design]
create_clock -name clk -period @PERIOD_NS@ [get_ports clk]
set_false_path -from [get_ports {@INPUTS@}]
set_false_path -to [get_ports tx]

# A race takes many cycles, and puf_rounds waits for it. Each arbiter is a loop on purpose.
set_false_path -to [get_cells {puf/chain*/*.arbiter/sample}]
set_property ALLOW_COMBINATORIAL_LOOPS true [get_nets {puf/chain*/*.arbiter/top_lost puf/chain*/*.arbiter/bottom_lost}]

# Both gates of an arbiter take their racing edge on the same pin.
set_property LOCK_PINS {I0:A6 I1:A5} [get_cells {puf/chain*/*.arbiter/top_gate puf/chain*/*.arbiter/bottom_gate}]
