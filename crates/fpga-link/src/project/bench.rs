//! Writes the test bench, with the delays of a simulated chip and the replies that pufkit's model of it gives.

use puf_core::{Bias, Blueprint, DelayPuf};

use super::Project;
use crate::{
    Batch, Result, Seeded,
    bits::pack_rows,
    framed::{Frame, Identity, Request, VERSION},
    text::{fill, hex_number},
};

const CRPS: u16 = 32;
/// The device DNA in the model of `DNA_PORT`.
const SIMULATED_SERIAL: u64 = 0x0123_4567_89AB_CDEF;
/// The delay of a stage, and what a weight of 1 adds to a delay difference, in femtoseconds.
const STAGE_FS: f64 = 1e6;
const WEIGHT_FS: f64 = 64e3;
/// The cycles that the controller takes for a challenge, and the generator for each 64 bits of it.
const CONTROL_CYCLES: usize = 32;

impl Project {
    /// The chip whose delays the test bench has.
    ///
    /// # Errors
    /// If no such device can be simulated.
    pub fn bench_chip(&self) -> Result<DelayPuf> {
        // In pufkit's model an arbiter within a chain has no bias. So without one, all arbiters of a chain agree.
        let blueprint = Blueprint { bias: Bias::Weights(vec![0.0]), ..Blueprint::of(self.circuit.clone()) };
        Ok(blueprint.device(0)?.puf().clone())
    }

    /// `bench.v` and `delays.v`. The races of one challenge take `race_cycles`.
    pub(super) fn bench(&self, race_cycles: usize) -> Result<[String; 2]> {
        let (chip, stages) = (self.bench_chip()?, self.circuit.challenge_bits());
        let from = Seeded { seed: 0, first: 0 };
        let responses = chip.chain_responses(Batch::seeded(from, stages, CRPS.into())?.challenges())?;
        let identity = self.identity();
        let identity = Identity { serial: identity.serial.map(|_| SIMULATED_SERIAL), ..identity };

        let (mut request, mut reply) = (Vec::new(), Vec::new());
        for (asked, body) in [
            (Request::Identify, identity.to_bytes()),
            (Request::Seeded { from, count: CRPS, final_only: false }, pack_rows(responses.bits()?)),
        ] {
            let asked = asked.into_frame(1);
            asked.encode(&mut request);
            Frame { version: VERSION, kind: asked.kind | Frame::REPLY, tag: asked.tag, body }.encode(&mut reply);
        }
        let reset_pin = match &self.board.file.reset {
            Some(reset) if reset.active_low => ".reset_button(!pressed), ",
            Some(_) => ".reset_button(pressed), ",
            None => "",
        };
        let bench = fill(
            include_str!("../../sim/bench.v"),
            &[
                ("CYCLE_NS", &format!("{:.3}", self.board.cycle_ns())),
                ("CHALLENGE_CYCLES", &(race_cycles + CONTROL_CYCLES * (1 + stages.div_ceil(64)))),
                ("REQUEST_BYTES", &request.len()),
                ("REPLY_BYTES", &reply.len()),
                ("REQUEST", &literal(&request)),
                ("REPLY", &literal(&reply)),
                ("RESET_PIN", &reset_pin),
            ],
        );
        Ok([bench, self.delays(&chip)])
    }

    /// A switch turns the lag `d` of the top path into `d + s` when straight, and `-d + x` when crossed. With `s = w` and
    /// `x = -w` at each stage, the lag is the sum of the weights times the parity features.
    fn delays(&self, chip: &DelayPuf) -> String {
        let mut lines = String::new();
        for (chain, weights) in chip.chains().iter().enumerate() {
            for (stage, weight) in weights[..weights.len() - 1].iter().enumerate() {
                let lags = [*weight, -weight, -weight, *weight];
                for (register, lag) in self.board.family().facts().delay_registers.iter().zip(lags) {
                    let delay = (STAGE_FS + WEIGHT_FS * lag / 2.0).round();
                    lines +=
                        &format!("        bench.board.puf.chain{chain}.stage[{stage}].mux.{register} = {delay};\n");
                }
            }
        }
        format!(
            "// The delays of one simulated chip, in femtoseconds.\n`timescale 1fs / 1fs\n\n\
             module delays;\n    initial #1 begin\n{lines}    end\nendmodule\n"
        )
    }
}

/// Bytes as a Verilog constant, in pieces that keep the lines short.
fn literal(bytes: &[u8]) -> String {
    let piece = |piece: &[u8]| format!("        {}'h{}", 8 * piece.len(), hex_number(piece));
    format!("{{\n{}\n    }}", bytes.chunks(48).rev().map(piece).collect::<Vec<_>>().join(",\n"))
}
