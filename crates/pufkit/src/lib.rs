#![doc = include_str!("../README.md")]

mod attack;
mod audit;
mod bitstream;
mod campaign;
mod causes;
mod challenges;
mod convert;
mod demo;
mod design;
mod error;
mod figures;
mod input;
mod inspect;
mod measure;
mod model;
mod model_values;
mod predict;
mod sbox_jobs;
mod score;
mod sensitivity;
mod simulate;
mod text;
mod weights;

pub use attack::{
    AttackOptions, AttackReport, BitReport, BitsReport, Found, QueryOptions, RealReport, attack, attack_device, fit,
};
pub use audit::{AuditOptions, AuditReport, audit};
pub use bitstream::{BuildReport, DeviceFiles, RoutedReport, build_bitstream, predict_routed, read_routed};
pub use campaign::{Selection, open, read_device};
pub use causes::{Cause, causes, remedies};
pub use challenges::{ChallengeOptions, ChallengeReport, challenges};
pub use convert::{ConvertOptions, ConvertReport, convert};
pub use demo::{DemoReport, demo};
pub use design::{DesignList, DesignReport, list_designs, read_design, read_wiring, show_design};
pub use error::{Error, Result};
pub use input::{Input, read, read_challenges, read_crps};
pub use inspect::{InspectReport, inspect, inspect_with};
pub use measure::{MeasureOptions, MeasureReport, measure};
pub use model::Model;
pub use predict::{Prediction, predict};
pub use puf_attacks::{Budget, Cancel, Control, Method, MethodSpec, Progress, Scope, Verdict};
pub use puf_audit::Source;
pub use puf_campaign::{Campaign, Grouping, Metrics};
pub use puf_core::{
    Challenges, Circuit, CircuitBuilder, Coding, CrpSet, Design, DesignSpec, DeviceSpec, Puf, QueryError, Queryable,
    Responses, Signal, Structure, ndarray,
};
pub use puf_io::ReadOptions;
pub use puf_save::Guard;
pub use sbox_jobs::{SboxFaultOptions, SboxFaultReport, SboxSummary, sbox_attack, sbox_faults, sbox_summary};
pub use score::{DeviceScore, ScoreReport, Scored, score, score_with};
pub use sensitivity::{SensitivityOptions, SensitivityReport, sensitivity};
pub use simulate::{SimulatedDevice, Simulation, SimulationFiles, SimulationReport, simulate, simulate_to_files};
#[doc(hidden)]
pub use text::percent;
pub use weights::{WeightsReport, weights};
pub use {
    fpga_link as fpga, nn_sbox as sbox, puf_attacks as attacks, puf_audit as audits, puf_campaign as campaigns,
    puf_core as core, puf_io as io, puf_learn as learn, puf_metrics as metrics, puf_report as plots, puf_save as save,
    puf_study as studies,
};
