//! A game written as rules: play it out, save its table, and look at its graph.

use mexer::{Detail, Extent, Options, Result, Rules};

const RULES: &str = "
param takes = [1, 3, 4]
state pile = 20

move take(t in takes) if t <= pile:
    pile -= t
";

fn main() -> Result<()> {
    let options = Options::default();
    let mut game = Rules::parse("subtraction", RULES, &["takes=2,5,6"], &options)?;
    let start = game.position(&["pile=30"])?;
    let answer = game.solve(&start)?;
    println!("{start}: {}, by {:?}", answer.value, answer.best_move);
    for (label, next) in game.moves(&start)? {
        println!("  {label} leaves {next}, with Grundy value {}", game.grundy(&next)?);
    }

    let graph = game.graph(&start, Detail::NONE, Extent::default())?;
    println!("{} positions and {} moves", graph.node_count(), graph.edge_count());

    let path = std::env::temp_dir().join("subtraction.table");
    game.save(&start, Detail::DISTANCE, &path)?;
    let mut table = Rules::open(&path, &[], &options)?;
    let later = table.position(&["pile=17"])?;
    println!("{} entries verified; {later}: {:?}", table.verify()?, table.solve(&later)?);
    Ok(())
}
