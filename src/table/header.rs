//! What a table says about itself. Changing any type here changes the format.

use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::game::{Goal, Kind, Worth};
use crate::partisan::StoredForm;

/// The high byte and the line end show up a transfer that took the file for text.
pub(super) const MAGIC: [u8; 8] = *b"\x89mexer\r\n";
/// The one that is written.
pub(super) const FORMAT: u32 = 3;
/// The magic, the format, the header's length and its checksum.
pub(super) const PRELUDE_BYTES: usize = 24;
/// A bound on the header as it is in memory.
const LARGEST_HEADER: usize = 1 << 30;
const WORDS_IN_A_BLOCK: usize = 8192;
pub(super) const BLOCKS_IN_A_CHAPTER: usize = 128;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    pub holds: Holds,
    pub positions: u64,
    pub ends: u64,
    pub cyclic: bool,
    /// The length of a key.
    pub words: usize,
    /// For each bit of a stored key, the bit of the plain key that it is. Empty if they are the same.
    pub weave: Vec<u8>,
    pub game: SavedGame,
    /// Under [`Holds::Values`], they follow the rest.
    #[serde(skip)]
    pub forms: Vec<StoredForm>,
    /// The symmetries that its entries assume; any others were proved, or tested in full. They come
    /// last, from format 3 on.
    #[serde(skip)]
    pub assumed: Vec<String>,
    #[serde(skip)]
    pub format: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum SavedGame {
    Rust(RustGame),
    Rules(SavedRules),
}

/// All that is known of a game written in Rust.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RustGame {
    pub label: String,
    pub misere: bool,
    pub symmetric: bool,
}

/// The values that each entry has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Holds {
    Outcomes {
        distance: bool,
        grundy: bool,
    },
    Scores,
    Costs,
    /// Outcomes, with the place of a canonical form where a Grundy value would be. Format 2.
    Values,
    /// Bounds on the expected values of a game of chance. Format 3.
    Expectations,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedRules {
    pub name: String,
    pub text: String,
    /// Settings such as `f(q)=q*q`.
    pub functions: Vec<String>,
    /// A param, or a field of the start, that the rules derive from the earlier ones is `None`.
    pub params: Vec<Option<Vec<Piece>>>,
    pub fields: Vec<Option<Vec<Piece>>>,
    pub second_player_starts: bool,
    pub misere: bool,
    pub symmetric: bool,
    /// Format 1 has this byte, which may be either value.
    pub unused: bool,
    /// For each field, what its slots in a key can hold.
    pub ranges: Vec<Ranges>,
    pub graph: Option<SavedGraph>,
}

/// A value of the rule language is a run of these, outermost first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Piece {
    /// An integer or a vast range, as source text.
    Text(String),
    Ints(Vec<i64>),
    /// This many values follow.
    List(usize),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ranges {
    /// The least and the greatest length of its lists, outermost first.
    pub lengths: Vec<(u64, u64)>,
    /// None if the innermost lists are always empty.
    pub ints: Option<(i128, i128)>,
}

/// What the rules made from a graph file need besides their text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedGraph {
    pub names: Vec<Option<String>>,
    pub consts: Vec<Vec<Piece>>,
}

/// One position's values. Those that the table does not hold are blank: no distance, and Grundy 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub worth: Worth,
    pub grundy: u32,
}

impl Entry {
    pub(super) const WORDS: usize = 2;

    #[inline]
    pub(super) fn to_words(self) -> [u64; Self::WORDS] {
        let distance = self.worth.distance.wrapping_add(1);
        [self.worth.value as u64, u64::from(distance) | u64::from(self.grundy) << 32]
    }

    #[inline]
    pub(super) fn from_words([value, rest]: [u64; Self::WORDS]) -> Self {
        let worth = Worth { value: value as i64, distance: (rest as u32).wrapping_sub(1) };
        Self { worth, grundy: (rest >> 32) as u32 }
    }

    /// Bounds on an expected value, and whether a move that keeps it may lead nowhere. That takes the
    /// last bit of the upper bound, which only rises for it.
    pub fn of_bounds([low, high]: [f64; 2], has_rank: bool) -> Self {
        let high = match high {
            f64::INFINITY => high.to_bits(),
            _ if high.to_bits() & 1 == 0 => high.to_bits(),
            _ => high.next_up().to_bits(),
        };
        Self::from_words([low.to_bits(), high | u64::from(has_rank)])
    }

    pub fn bounds(self) -> ([f64; 2], bool) {
        let [low, high] = self.to_words();
        ([low, high & !1].map(f64::from_bits), high & 1 == 1)
    }

    /// For a goal that the table [answers](Holds::answers).
    pub fn worth(self, goal: Goal) -> Worth {
        match goal {
            Goal::Outcome => Worth::plain(self.worth.value),
            Goal::Grundy => Worth::plain(self.grundy.into()),
            Goal::Distance | Goal::Score | Goal::Cost => self.worth,
        }
    }
}

impl Holds {
    /// Expected values go with any kind.
    pub fn kind(self) -> Kind {
        match self {
            Self::Outcomes { .. } | Self::Values | Self::Expectations => Kind::Outcome,
            Self::Scores => Kind::Score,
            Self::Costs => Kind::Cost,
        }
    }

    pub fn answers(self, goal: Goal) -> bool {
        match (self, goal) {
            (Self::Outcomes { distance, .. }, Goal::Distance) => distance,
            (Self::Outcomes { grundy, .. }, Goal::Grundy) => grundy,
            (Self::Expectations, _) => false,
            _ => goal == Goal::of(self.kind()),
        }
    }

    /// What an entry's `worth` is a worth under.
    pub fn goal(self) -> Goal {
        if self.answers(Goal::Distance) { Goal::Distance } else { Goal::of(self.kind()) }
    }
}

impl Header {
    /// How many entries each block but the last has.
    pub(super) fn block_len(&self) -> usize {
        (WORDS_IN_A_BLOCK / self.words).max(1)
    }

    /// The bytes of the index's parts: chapters' keys, blocks' keys, and blocks' ends and checksums.
    pub(super) fn index_sizes(&self) -> [u64; 3] {
        let (blocks, words) = (self.positions.div_ceil(self.block_len() as u64), self.words as u64);
        let chapters = blocks.div_ceil(BLOCKS_IN_A_CHAPTER as u64);
        let sizes = [(chapters, words), (blocks, words), (blocks, 2)];
        sizes.map(|(count, words)| count.saturating_mul(words).saturating_mul(8))
    }

    /// With the prelude, whose magic is left blank. `None` if the header is too large to read back.
    pub(super) fn encode(&self) -> Option<Vec<u8>> {
        let mut body = bincode::serde::encode_to_vec(self, bincode::config::standard()).ok()?;
        if self.holds == Holds::Values {
            body.extend(
                bincode::serde::encode_to_vec(&self.forms, bincode::config::standard()).ok()?,
            );
        }
        body.extend(
            bincode::serde::encode_to_vec(&self.assumed, bincode::config::standard()).ok()?,
        );
        Self::decode(&body, FORMAT)?;
        let length = u32::try_from(body.len()).ok()?.to_le_bytes();
        let checksum = xxh3_64(&body).to_le_bytes();
        Some([&[0; MAGIC.len()][..], &FORMAT.to_le_bytes(), &length, &checksum, &body].concat())
    }

    pub(super) fn decode(body: &[u8], format: u32) -> Option<Self> {
        let config = bincode::config::standard().with_limit::<LARGEST_HEADER>();
        let (mut header, mut read) =
            bincode::serde::decode_from_slice::<Self, _>(body, config).ok()?;
        if header.holds == Holds::Values {
            let (forms, more) = bincode::serde::decode_from_slice(&body[read..], config).ok()?;
            (header.forms, read) = (forms, read + more);
        }
        if format >= 3 {
            let (assumed, more) = bincode::serde::decode_from_slice(&body[read..], config).ok()?;
            (header.assumed, read) = (assumed, read + more);
        }
        header.format = format;
        (read == body.len() && header.words > 0 && header.positions > 0).then_some(header)
    }
}

/// Whether this is a regular file with a table's magic.
pub(crate) fn starts_like_a_table(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == MAGIC
}
