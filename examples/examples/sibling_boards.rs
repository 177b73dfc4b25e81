//! Boards with one bitstream share their routing. What does a model of one board say about the others?

use puf_attacks::{Attack, Control, Modelling, Score, evaluate};
use puf_core::{Blueprint, Challenges, Measurement, Preset};

fn main() -> anyhow::Result<()> {
    let blueprint = Blueprint { routing: 0.98, ..Preset::RAND1.blueprint() };
    let challenges = Challenges::random(64, 100_000, 1)?;
    let mut boards = Vec::new();
    for (seed, board) in (0..).zip(blueprint.population(2, 4)?) {
        boards.push(board.measure(&challenges, Measurement::once(seed))?);
    }

    let first = Modelling::lr(blueprint.design).run(&boards[0], &Control::default())?.model;
    for (index, board) in boards.iter().enumerate().skip(1) {
        let as_it_is = Score::of(&first, board)?.accuracy;
        let warm = Modelling { start: Some(first.clone()), ..Modelling::lr(blueprint.design) };
        let refitted = evaluate(&warm, board.select(0..10_000)?, &Control::default())?.score.accuracy;
        println!("simulated board {index}: {as_it_is} from board 0's model, {refitted} after 10,000 of its own CRPs");
    }
    Ok(())
}
