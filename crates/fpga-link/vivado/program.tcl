# Loads a bitstream into the first board that is plugged in:
#   vivado -mode batch -source program.tcl -tclargs bitstreams/ab.bit
if {$argc != 1} {error "give one bitstream after -tclargs"}
open_hw_manager
connect_hw_server
open_hw_target
set device [lindex [get_hw_devices @DEVICE@*] 0]
set_property PROGRAM.FILE [lindex $argv 0] $device
program_hw_devices $device
close_hw_manager
