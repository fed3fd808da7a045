//! Writes solutions as a table, a chapter at a time.

use std::io::{self, Write};
use std::sync::Arc;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::block::Encoder;
use super::feed::Merged;
use super::header::BLOCKS_IN_A_CHAPTER;
use super::rows::{compare_keys, join_words};
use super::weave::Weave;
use super::{Destination, Entry, Feed, Header, Holds, SavedGame};
use crate::game::{Budget, Error, ErrorKind, Goal, Result, Worth};
use crate::partisan::StoredForm;
use crate::solve::Solution;

/// So many blocks of the first chapter decide whether to weave.
const BLOCKS_TRIED: usize = 16;

/// How a solve's keys become a table's.
pub(crate) struct Plan<'a> {
    pub words: usize,
    /// Overwrites a table's key with the one for this key of the solve.
    pub spell: &'a mut dyn FnMut(u128, &mut [u64]) -> Result<()>,
    /// Whether that keeps their order. If it does not, every key is sorted in memory.
    pub keeps_order: bool,
    /// A [`Header::weave`], which is used if it makes the table smaller.
    pub weave: Vec<u8>,
    pub game: SavedGame,
    /// If there are any, the second solution holds places in this list, and not Grundy values.
    pub forms: Vec<StoredForm>,
    /// As [`Header::assumed`].
    pub assumed: Vec<String>,
}

/// Writes one feed, or those for distances and Grundy values in that order. Distances are kept if
/// they are wanted, and where play cycles, since best moves need them there.
pub(crate) fn write(
    destination: &Destination,
    solutions: &[Arc<dyn Solution<u128>>],
    wants_distance: bool,
    plan: Plan,
    budget: &Budget,
) -> Result<()> {
    let feeds = solutions.iter().map(|solution| Feed::of(&**solution, budget));
    write_feeds(destination, feeds.collect::<Result<_>>()?, wants_distance, plan, budget)
}

pub(super) fn write_feeds(
    destination: &Destination,
    mut feeds: Vec<Feed>,
    wants_distance: bool,
    plan: Plan,
    budget: &Budget,
) -> Result<()> {
    let Plan { words, spell, keeps_order, weave, game, forms, assumed } = plan;
    let Feed { goal, positions, ends, cyclic, .. } = feeds[0];
    let holds = match goal {
        _ if !forms.is_empty() => Holds::Values,
        Goal::Score => Holds::Scores,
        Goal::Cost => Holds::Costs,
        _ => Holds::Outcomes {
            distance: goal == Goal::Distance && (wants_distance || cyclic),
            grundy: feeds.iter().any(|feed| feed.goal == Goal::Grundy),
        },
    };
    let header = Header {
        holds,
        positions,
        ends,
        cyclic,
        words,
        weave,
        game,
        forms,
        assumed,
        format: super::header::FORMAT,
    };
    let (draft, file) = destination.begin()?;
    let mut writer = Writer::new(destination, &file, header, budget)?;

    let stride = words + Entry::WORDS;
    let (mut row, mut unsorted) = (vec![0; stride], Vec::new());
    if !keeps_order {
        budget.admit(positions.saturating_mul(8 * stride as u64 + 16))?;
        unsorted.reserve_exact(positions as usize * stride);
    }
    let mut worths = feeds.remove(0).merged();
    let mut grundies = feeds.pop().map(Feed::merged);
    for count in 0u64.. {
        let Some((key, worth)) = worths.next() else { break };
        if count.is_multiple_of(1024) {
            budget.poll()?;
        }
        let grundy = match grundies.as_mut().map(Merged::next) {
            None => (goal == Goal::Grundy).then_some(worth),
            Some(Some((same, grundy))) if same == key => Some(grundy),
            Some(_) => break,
        };
        spell(key, &mut row[..words])?;
        row[words..].copy_from_slice(&entry(holds, goal, worth, grundy)?.to_words());
        if keeps_order { writer.push(&row)? } else { unsorted.extend_from_slice(&row) }
    }
    writer.push_in_order(&unsorted)?;
    writer.finish()?;
    Destination::commit(&draft, &file).map_err(|error| destination.failure(error))
}

/// Writes a table of expected values.
pub(crate) fn write_expectations(
    destination: &Destination,
    entries: &[(u128, Entry)],
    (ends, cyclic): (u64, bool),
    Plan { words, spell, weave, game, forms, assumed, .. }: Plan,
    budget: &Budget,
) -> Result<()> {
    let (holds, positions, format) =
        (Holds::Expectations, entries.len() as u64, super::header::FORMAT);
    let header =
        Header { holds, positions, ends, cyclic, words, weave, game, forms, assumed, format };
    let (draft, file) = destination.begin()?;
    let mut writer = Writer::new(destination, &file, header, budget)?;
    let stride = words + Entry::WORDS;
    let mut rows = crate::solve::memory::table(entries.len() * stride, 0, budget)?;
    for (row, (key, entry)) in rows.chunks_exact_mut(stride).zip(entries) {
        spell(*key, &mut row[..words])?;
        row[words..].copy_from_slice(&entry.to_words());
    }
    writer.push_in_order(&rows)?;
    writer.finish()?;
    Destination::commit(&draft, &file).map_err(|error| destination.failure(error))
}

fn entry(holds: Holds, goal: Goal, worth: Worth, grundy: Option<Worth>) -> Result<Entry> {
    let too_large = |_| Error::new(ErrorKind::Limit, "a table's Grundy values must be below 2^32");
    let worth = match goal {
        Goal::Grundy => worth.outcome_of_grundy(),
        _ if goal == holds.goal() => worth,
        _ => Worth::plain(worth.value),
    };
    Ok(Entry { worth, grundy: grundy.map_or(0, |it| it.value).try_into().map_err(too_large)? })
}

/// Takes rows, each a key and then an entry, in increasing order of key.
struct Writer<'a> {
    destination: &'a Destination,
    file: &'a std::fs::File,
    budget: &'a Budget,
    header: Header,
    weave: Option<Weave>,
    chapter: Vec<u64>,
    chapter_words: usize,
    latest_key: Vec<u64>,
    entries: u64,
    bytes: u64,
    /// The three parts of the index.
    chapter_keys: Vec<u64>,
    block_keys: Vec<u64>,
    ends_and_checksums: Vec<u64>,
}

impl<'a> Writer<'a> {
    fn new(
        destination: &'a Destination,
        file: &'a std::fs::File,
        header: Header,
        budget: &'a Budget,
    ) -> Result<Self> {
        let rows = header.positions.min((BLOCKS_IN_A_CHAPTER * header.block_len()) as u64);
        let chapter_words = rows as usize * (header.words + Entry::WORDS);
        budget.admit(8 * chapter_words as u64)?;
        Ok(Self {
            destination,
            file,
            budget,
            weave: Weave::new(&header.weave, header.words),
            chapter: Vec::with_capacity(chapter_words),
            chapter_words,
            latest_key: vec![0; header.words],
            header,
            entries: 0,
            bytes: 0,
            chapter_keys: Vec::new(),
            block_keys: Vec::new(),
            ends_and_checksums: Vec::new(),
        })
    }

    #[inline]
    fn push(&mut self, row: &[u64]) -> Result<()> {
        let key = &row[..self.header.words];
        if self.entries > 0 && compare_keys(&self.latest_key, key).is_ge() {
            return Err(self.destination.failure("two different positions are encoded alike"));
        }
        self.latest_key.copy_from_slice(key);
        self.chapter.extend_from_slice(row);
        self.entries += 1;
        if self.chapter.len() == self.chapter_words || self.entries == self.header.positions {
            self.budget.poll()?;
            self.write_chapter().map_err(|error| self.destination.failure(error))?;
        }
        Ok(())
    }

    fn push_in_order(&mut self, unsorted: &[u64]) -> Result<()> {
        let words = self.header.words;
        let mut rows: Vec<_> = unsorted.chunks_exact(words + Entry::WORDS).collect();
        rows.sort_unstable_by(|a, b| compare_keys(&a[..words], &b[..words]));
        rows.into_iter().try_for_each(|row| self.push(row))
    }

    fn write_chapter(&mut self) -> io::Result<()> {
        let (words, is_first) = (self.header.words, self.bytes == 0);
        self.chapter_keys.extend_from_slice(&self.chapter[..words]);
        let plain_size =
            (is_first && self.weave.is_some()).then(|| self.trial_size()).transpose()?;
        if let Some(weave) = &self.weave {
            reorder(&mut self.chapter, words, weave);
        }
        if let Some(plain_size) = plain_size
            && plain_size <= self.trial_size()?
            && let Some(back) = Weave::inverse(&std::mem::take(&mut self.header.weave), words)
        {
            reorder(&mut self.chapter, words, &back);
            self.weave = None;
        }
        if is_first {
            let too_large = || io::Error::other("its rules and params take over 1 GB");
            self.send(&self.header.encode().ok_or_else(too_large)?)?;
        }

        let blocks: Vec<_> = self.blocks().collect();
        let encoded = encode_all(&blocks, words, self.budget.threads())?;
        let keys: Vec<_> = blocks.iter().flat_map(|rows| &rows[..words]).copied().collect();
        self.block_keys.extend(keys);
        let mut end = self.bytes;
        for bytes in &encoded {
            let number = self.ends_and_checksums.len() as u64 / 2;
            end += bytes.len() as u64;
            self.ends_and_checksums.extend([end, xxh3_64_with_seed(bytes, number)]);
        }
        self.chapter.clear();
        self.send(&encoded.concat())
    }

    fn blocks(&self) -> std::slice::Chunks<'_, u64> {
        self.chapter.chunks(self.header.block_len() * (self.header.words + Entry::WORDS))
    }

    /// The bytes that a sample of the chapter takes as it is now.
    fn trial_size(&self) -> io::Result<usize> {
        let step = self.blocks().len().div_ceil(BLOCKS_TRIED);
        let sample: Vec<_> = self.blocks().step_by(step).collect();
        Ok(encode_all(&sample, self.header.words, self.budget.threads())?.concat().len())
    }

    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.bytes += bytes.len() as u64;
        self.file.write_all(bytes)
    }

    fn finish(mut self) -> Result<()> {
        let (got, wanted) = (self.entries, self.header.positions);
        if got != wanted {
            let why = format_args!("{got} positions came from a solution of {wanted}");
            return Err(self.destination.failure(why));
        }
        let parts = [&self.chapter_keys, &self.block_keys, &self.ends_and_checksums];
        let mut index: Vec<_> = parts.into_iter().flatten().flat_map(|w| w.to_le_bytes()).collect();
        index.extend(xxh3_64(&index).to_le_bytes());
        self.send(&index).map_err(|error| self.destination.failure(error))
    }
}

/// Weaves each row's key, and sorts the rows again.
fn reorder(rows: &mut [u64], words: usize, weave: &Weave) {
    rows.chunks_exact_mut(words + Entry::WORDS).for_each(|row| weave.apply(&mut row[..words]));
    if words == 1 {
        rows.as_chunks_mut::<{ 1 + Entry::WORDS }>().0.sort_unstable_by_key(|row| row[0]);
    } else {
        let rows = rows.as_chunks_mut::<{ 2 + Entry::WORDS }>().0;
        rows.sort_unstable_by_key(|row| join_words(&row[..2]));
    }
}

fn encode_all(blocks: &[&[u64]], words: usize, threads: usize) -> io::Result<Vec<Vec<u8>>> {
    /// Fewer blocks are not worth a thread.
    const LEAST_SHARE: usize = 8;
    let encode = |share: &[&[u64]]| -> io::Result<Vec<_>> {
        let mut encoder = Encoder::new()?;
        share.iter().map(|rows| encoder.encode(rows, words)).collect()
    };
    let shares = blocks.chunks(blocks.len().div_ceil(threads).max(LEAST_SHARE));
    let encoded = crate::game::pool::map(&mut vec![(); threads], shares, |(), share| encode(share));
    Ok(encoded?.concat())
}
