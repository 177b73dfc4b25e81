//! The baselines' Verilog.

use nn_sbox::{
    Table,
    baseline::{Baseline, Scheme},
    rtl::TableCore,
};

use crate::rtl_tools::{make, outcomes, shell};

#[test]
#[ignore = "needs iverilog and verilator"]
fn each_table_equals_its_function_and_withstands_what_it_claims() {
    for (table, scheme, faults) in [
        (Table::aes(), Scheme::Plain, 1),
        (Table::aes(), Scheme::Copies, 1),
        (Table::aes(), Scheme::Coded, 1),
        (Table::aes(), Scheme::Coded, 7),
        (Table::present(), Scheme::Copies, 7),
        (Table::present(), Scheme::Coded, 2),
        ("1,0".parse().unwrap(), Scheme::Coded, 1),
    ] {
        let folder = tempfile::tempdir().unwrap();
        TableCore::new(&Baseline::new(&table, scheme, faults).unwrap()).save(&folder).unwrap();
        assert_eq!(make(&folder, "lint"), "");
        assert!(make(&folder, "test").contains("PASS"));

        let campaign = "iverilog -g2012 -s campaign -o run campaign.v table_*.v sbox_memory.v && vvp -n run +samples=2";
        let report = shell(&folder, campaign).unwrap();
        let wrong = |row| outcomes::<2>(&report, &[row])[1];
        assert!(wrong("withstood") == 0 && wrong("too-many") > 0, "{report}");
        assert_eq!(wrong("flip") > 0, scheme == Scheme::Plain, "{report}");
    }
}
