# Builds bitstreams/NAME.bit, and its delays in bitstreams/NAME.sdf, for each placement, or for those named:
#   vivado -mode batch -source build.tcl
#   vivado -mode batch -source build.tcl -tclargs ab random-7
cd [file dirname [file normalize [info script]]]
source placements.tcl
file mkdir bitstreams

set names [dict keys $placements]
if {$argc > 0} {set names $argv}

foreach name $names {
    lassign [dict get $placements $name] code seed
    create_project -in_memory -part @PART@
    read_verilog [glob rtl/*.v]
    synth_design -top puf_board -generic PLACEMENT=$code -generic PLACEMENT_SEED=32'd$seed

    # With read_xdc, a constraint that finds no cell would only be a warning.
    source @PINS@
    source placements/$name.xdc

    opt_design
    place_design
    route_design
    report_timing_summary -file bitstreams/$name.timing.txt
    if {[get_property SLACK [get_timing_paths -setup]] < 0} {
        error "placement $name misses timing; see bitstreams/$name.timing.txt"
    }
    write_sdf -force -mode timesim -process_corner slow bitstreams/$name.sdf
    write_bitstream -force bitstreams/$name.bit
    close_project
}
