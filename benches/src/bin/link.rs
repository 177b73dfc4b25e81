//! The bytes that a CRP takes on the wire, the rates that follow, and the rate that the host could sustain.
//!
//! The board is an emulated 64-stage (1,5) Interpose PUF on a pseudo-terminal, and every capture is checked against it.

#[cfg(unix)]
fn main() -> anyhow::Result<()> {
    use cpu_time::ThreadTime;
    use fpga_link::{Capture, Emulator, Link, Protocol, RawFormat, Source, Wire};
    use puf_core::{Blueprint, Challenges, Puf};

    let device = Blueprint::new("ipuf:1,5".parse()?, 64).device(11)?;
    let (chains, last) = (Protocol::Pufkit { final_only: false }, Protocol::Pufkit { final_only: true });
    let listed = |crps| -> anyhow::Result<_> {
        Ok(Capture { source: Source::List(Challenges::random(64, crps, 12)?), ..Capture::seeded(0, crps) })
    };
    let seeded = |crps| Capture::seeded(12, crps);
    // The rate is that of a wire with the baud rate; `None` leaves the machine as the only limit.
    let cases = [
        ("seeded", chains, Some(115_200), seeded(50_000)),
        ("seeded", chains, Some(3_000_000), seeded(1_500_000)),
        ("seeded", chains, None, seeded(20_000_000)),
        ("seeded, final only", last, Some(115_200), seeded(300_000)),
        ("listed", chains, None, listed(1_000_000)?),
        ("raw", Protocol::Raw(RawFormat::new(64, 1)), None, seeded(10_000)),
        ("da", Protocol::Da { chains: 6 }, None, seeded(3000)),
    ];

    println!("mode                     baud      CRPs  bytes a CRP  CRPs a second  CRPs a second of host CPU");
    for (name, protocol, baud, capture) in cases {
        let (folder, wire) = (tempfile::tempdir()?, Wire { baud, ..Wire::default() });
        let (emulator, path) = (Emulator::of_device(device.clone(), protocol, wire)?, folder.path().join("a.crp"));
        let mut board = protocol.connect(Link::new(emulator.path(), baud.unwrap_or(3_000_000)))?;
        let began = ThreadTime::now();
        let captured = capture.run(&mut *board, &path, |_| {})?;
        let (cpu, crps) = (began.elapsed().as_secs_f64(), capture.crps as f64);

        let set = puf_io::read_crps(&path)?;
        anyhow::ensure!(
            set.responses().bits()?.last() == Some(&device.eval_bits(set.challenges())?),
            "{name} is wrong"
        );
        let bytes = (captured.traffic.bytes_sent + captured.traffic.bytes_received) as f64 / crps;
        let baud = baud.map_or("unpaced".into(), |baud| baud.to_string());
        println!("{name:19} {baud:>9} {crps:9} {bytes:12.3} {:14.0} {:26.0}", crps / captured.seconds, crps / cpu);
    }
    Ok(())
}

#[cfg(not(unix))]
fn main() -> anyhow::Result<()> {
    anyhow::bail!("the emulated board needs a pseudo-terminal")
}
