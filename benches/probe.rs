//! Times probes of a table of 7·10^7 positions: `cargo bench --bench probe`.

use std::time::Instant;

use mexer::{Detail, Options, Position, Result, Rules, Source};

const PROBES: usize = 1000;

/// The end of a random game of 14 to 21 moves, since most positions are at those depths.
fn random_position(game: &mut Rules, seed: &mut u64) -> Result<Position> {
    let mut below = |limit: usize| {
        *seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (*seed >> 33) as usize % limit
    };
    let mut position = game.position(&[])?;
    for _ in 0..14 + below(8) {
        let mut moves = game.moves(&position)?;
        if !moves.is_empty() {
            position = moves.swap_remove(below(moves.len())).1;
        }
    }
    Ok(position)
}

fn main() -> Result<()> {
    let (path, mut options) = (std::env::temp_dir().join("mexer-probe.table"), Options::default());
    options.no_symmetry = true;
    let rules = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/games/connect4-bits.game");
    let mut game = Rules::open(rules, &["width=5", "height=5"], &options)?;
    let start = game.position(&[])?;
    println!("{} positions", game.save(&start, Detail::DISTANCE, &path)?);

    let (mut table, mut seed) = (Rules::open(&path, &[], &options)?, 1);
    let positions = (0..PROBES).map(|_| random_position(&mut table, &mut seed));
    let positions = positions.collect::<Result<Vec<_>>>()?;
    for (what, rounds) in [("cold", 1), ("cached", 1000)] {
        let began = Instant::now();
        for position in positions.iter().cycle().take(rounds * PROBES) {
            std::hint::black_box(table.distance(position)?);
        }
        println!("{what} probe: {:.2?}", began.elapsed() / (rounds * PROBES) as u32);
    }
    assert_eq!(table.solve(&positions[0])?.source, Source::Table);
    _ = std::fs::remove_file(path);
    Ok(())
}
