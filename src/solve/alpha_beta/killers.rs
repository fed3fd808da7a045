//! The move that cut off last at each depth, which is likely to do so again.
//!
//! Where each move only takes itself off the list, as placing a stone does, a move is known for both
//! players and at any depth by its *spot*: its place in the root's list. Elsewhere it is known only
//! by its place in its own list, which says little unless it ended the game.

use super::DEEPEST;

#[derive(Clone, Copy, Default)]
struct Ply {
    /// A bit for the spot of each move of the position, or 0 if moves have no spots.
    spots: u64,
    /// Those that the move being searched should leave.
    left: u64,
    /// The killer's spot as a bit, or 0.
    killer: u64,
    /// The killer's place, if it ended the game.
    finisher: Option<u8>,
}

impl Ply {
    #[inline]
    fn spot(&self, place: u8) -> u64 {
        if self.spots == 0 {
            return 0;
        }
        let rest = (0..place).fold(self.spots, |spots, _| spots & (spots - 1));
        rest & rest.wrapping_neg()
    }

    #[inline]
    fn place(&self, spot: u64) -> Option<u8> {
        (self.spots & spot != 0).then(|| (self.spots & (spot - 1)).count_ones() as u8)
    }
}

#[derive(Clone)]
pub(super) struct Killers(Vec<Ply>);

impl Killers {
    pub fn new() -> Self {
        Self(vec![Ply::default(); DEEPEST + 1])
    }

    /// Takes up a position with so many moves. Gives the place of one that may end the game.
    #[inline]
    pub fn enter(&mut self, depth: usize, moves: usize) -> Option<usize> {
        let spots = match depth.checked_sub(1) {
            Some(above) => self.0[above].left,
            None => 1u64.checked_shl(moves as u32).map_or(0, |bit| bit - 1),
        };
        let ply = &mut self.0[depth];
        ply.spots = if spots != 0 && spots.count_ones() as usize == moves { spots } else { 0 };
        let finisher = ply.finisher.take().map(|place| ply.place(ply.killer).unwrap_or(place));
        finisher.map(usize::from).filter(|&place| place < moves)
    }

    pub fn have_spots(&self, depth: usize) -> bool {
        depth > 0 && self.0[depth].spots != 0
    }

    #[inline]
    pub fn play(&mut self, depth: usize, place: u8) {
        let ply = &mut self.0[depth];
        ply.left = ply.spots & !ply.spot(place);
    }

    #[inline]
    pub fn note(&mut self, depth: usize, place: u8, has_ended: bool) {
        let ply = &mut self.0[depth];
        (ply.killer, ply.finisher) = (ply.spot(place), has_ended.then_some(place));
    }

    /// The place, among the moves at one depth, of the killer at another.
    #[inline]
    pub fn place(&self, depth: usize, of_depth: usize) -> Option<u8> {
        self.0[depth].place(self.0[of_depth].killer)
    }
}

#[cfg(test)]
mod tests {
    use super::Killers;

    #[test]
    fn a_spot_is_known_at_other_depths_until_the_count_of_moves_is_off() {
        let mut killers = Killers::new();
        killers.enter(0, 5);
        killers.play(0, 1);
        killers.enter(1, 4);
        killers.note(1, 2, true);
        assert_eq!(killers.place(0, 1), Some(3));
        killers.play(0, 4);
        assert_eq!(killers.enter(1, 4), Some(3));
        killers.play(0, 3);
        killers.enter(1, 4);
        assert_eq!(killers.place(1, 1), None);
        killers.play(0, 0);
        killers.enter(1, 3);
        assert_eq!(killers.place(1, 1), None);
    }
}
