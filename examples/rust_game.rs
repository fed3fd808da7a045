//! A game written in Rust: solve it, check a closed form, and save and probe its table.

use mexer::{Claims, Detail, Game, Moves, Result, Solver, Theory};

/// Take from 1 to `most` stones.
#[derive(Clone, Copy)]
struct Bachet {
    most: u64,
}

impl Game for Bachet {
    type Position = u64;

    fn expand(&self, &pile: &u64, moves: &mut Moves<u64>) -> Result<()> {
        (1..=self.most.min(pile)).try_for_each(|taken| moves.push(pile - taken).map(drop))
    }
}

struct Remainder;

impl Theory<Bachet> for Remainder {
    fn name(&self) -> &str {
        "remainder"
    }

    fn starts(&self, _: &Bachet) -> Vec<u64> {
        vec![200]
    }

    fn claim(&self, game: &Bachet, &pile: &u64, claims: &mut Claims<u64>) -> Result<()> {
        let spare = pile % (game.most + 1);
        claims.win(spare > 0);
        if spare > 0 {
            claims.best_move(pile - spare);
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let game = Bachet { most: 3 };
    let mut solver = Solver::new(game);
    println!("21 stones: {:?}", solver.solve(&21)?);

    println!("{:?}", solver.check(Remainder)?);
    solver.add_theory(Remainder);
    println!("10^18 + 1 stones: {:?}", solver.solve(&(10u64.pow(18) + 1))?);

    let path = std::env::temp_dir().join("bachet.table");
    println!("saved {} positions", solver.save(&10_000, Detail::DISTANCE, &path)?);
    let mut reader = Solver::new(game);
    reader.open(&path)?;
    println!("9,999 stones end in {:?} moves", reader.distance(&9_999)?);
    Ok(())
}
