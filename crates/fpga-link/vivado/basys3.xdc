# The Basys 3's clock, centre button and USB UART.
set_property -dict {PACKAGE_PIN W5 IOSTANDARD LVCMOS33} [get_ports clk]
set_property -dict {PACKAGE_PIN U18 IOSTANDARD LVCMOS33} [get_ports reset_button]
set_property -dict {PACKAGE_PIN B18 IOSTANDARD LVCMOS33} [get_ports rx]
set_property -dict {PACKAGE_PIN A18 IOSTANDARD LVCMOS33} [get_ports tx]
set_property CONFIG_VOLTAGE 3.3 [current_design]
set_property CFGBVS VCCO [current_design]
create_clock -name clk -period 10.000 [get_ports clk]
set_false_path -from [get_ports {reset_button rx}]
set_false_path -to [get_ports tx]

# A race takes many cycles, and puf_core waits for it. Each arbiter is a loop on purpose.
set_false_path -to [get_cells {puf/chain*.path/sample}]
set_property ALLOW_COMBINATORIAL_LOOPS true [get_nets {puf/chain*.path/top_lost puf/chain*.path/bottom_lost}]

# Both gates of an arbiter take their racing edge on the same pin.
set_property LOCK_PINS {I0:A6 I1:A5} [get_cells {puf/chain*.path/arbiter_top puf/chain*.path/arbiter_bottom}]
