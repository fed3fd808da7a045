//! Opens a table and finds entries in it. Nothing is used before its checksum has been compared.

use std::collections::VecDeque;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::block::{Block, Decoder};
use super::header::{BLOCKS_IN_A_CHAPTER, FORMAT, MAGIC, PRELUDE_BYTES};
use super::rows::last_up_to;
use super::weave::Weave;
use super::{Entry, Header};
use crate::game::{Error, ErrorKind, Result};
use crate::partisan::{Form, Forms};

/// An open file, of which only the header and the index have been read.
///
/// It is read and not mapped: a map takes address space, and faults if the file is truncated.
pub(crate) struct Table {
    /// The path, as the user wrote it.
    pub name: String,
    pub header: Header,
    file: Mutex<File>,
    bytes: u64,
    blocks_start: u64,
    weave: Option<Weave>,
    /// The least plain key of each chapter.
    chapter_keys: Vec<u64>,
    /// The least stored key of each block.
    block_keys: Vec<u64>,
    ends_and_checksums: Vec<u64>,
}

fn damage(name: &str, why: impl Display) -> Error {
    Error::new(ErrorKind::File, format!("the table `{name}` is damaged: {why}"))
        .help("copy it or save it again")
}

fn refusal(name: &str, why: impl Display) -> Error {
    Error::new(ErrorKind::File, format!("cannot read the table `{name}`: {why}"))
}

/// `range` must have been checked against the size that the file had when it was opened.
fn read(name: &str, mut file: &File, range: Range<u64>) -> Result<Vec<u8>> {
    let (mut bytes, len) = (Vec::new(), (range.end - range.start) as usize);
    bytes.try_reserve_exact(len).map_err(|_| refusal(name, "there is too little memory"))?;
    bytes.resize(len, 0);
    match file.seek(SeekFrom::Start(range.start)).and_then(|_| file.read_exact(&mut bytes)) {
        Ok(()) => Ok(bytes),
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            Err(damage(name, "it was cut short while in use"))
        }
        Err(error) => Err(refusal(name, error)),
    }
}

impl Table {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let refusal = |why: &dyn Display| refusal(&name, why);
        if !path.metadata().map_err(|error| refusal(&error))?.is_file() {
            return Err(refusal(&"it is not a regular file"));
        }
        let file = File::open(path).map_err(|error| refusal(&error))?;
        let bytes = file.metadata().map_err(|error| refusal(&error))?.len();
        let prelude = read(&name, &file, 0..bytes.min(PRELUDE_BYTES as u64))?;
        if prelude.is_empty() {
            return Err(refusal(&"the file is empty"));
        } else if !prelude.iter().zip(MAGIC).all(|(&byte, magic)| byte == magic) {
            return Err(refusal(&"it is some other kind of file").help("`--save` writes tables"));
        }

        let cut_short = || damage(&name, "it is cut short");
        if prelude.len() < PRELUDE_BYTES {
            return Err(cut_short());
        }
        let number = |at: Range<usize>| {
            prelude[at].iter().rev().fold(0, |all, &byte| all << 8 | u64::from(byte))
        };
        let (format, length, checksum) = (number(8..12), number(12..16), number(16..24));
        if !(1..=FORMAT.into()).contains(&format) {
            let why =
                format!("it is in format {format}, and this version of mexer reads 1 to {FORMAT}");
            return Err(refusal(&why).help("a newer version may have written it"));
        }
        let blocks_start = PRELUDE_BYTES as u64 + length;
        let rest = bytes.checked_sub(blocks_start).ok_or_else(cut_short)?;
        let body = read(&name, &file, PRELUDE_BYTES as u64..blocks_start)?;
        if xxh3_64(&body) != checksum {
            return Err(damage(&name, "its header fails its checksum"));
        }
        let malformed = || damage(&name, "its header is malformed");
        let header = Header::decode(&body, format as u32).ok_or_else(malformed)?;
        let weave = match &header.weave[..] {
            [] => None,
            sources => Some(Weave::new(sources, header.words).ok_or_else(malformed)?),
        };

        let sizes = header.index_sizes();
        let index_bytes = sizes.into_iter().fold(8, u64::saturating_add);
        let index_start = blocks_start + rest.checked_sub(index_bytes).ok_or_else(cut_short)?;
        let tail = read(&name, &file, index_start..bytes)?;
        let (mut index, checksum) = tail.split_at(tail.len() - 8);
        if xxh3_64(index).to_le_bytes() != checksum {
            return Err(damage(&name, "it is cut short, or its index fails its checksum"));
        }
        let [chapter_keys, block_keys, ends_and_checksums] = sizes.map(|size| {
            let part = index.split_off(..size as usize).unwrap_or_default();
            part.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect::<Vec<_>>()
        });
        if ends_and_checksums[ends_and_checksums.len() - 2] != index_start {
            return Err(damage(&name, "bytes were added to it or taken out"));
        }
        Ok(Self {
            name,
            header,
            file: Mutex::new(file),
            bytes,
            blocks_start,
            weave,
            chapter_keys,
            block_keys,
            ends_and_checksums,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The error for something in the file that no writer would have put there.
    pub fn damage(&self, why: impl Display) -> Error {
        damage(&self.name, why)
    }

    /// The canonical form of an entry. `restored` holds those that have been read into `forms`.
    pub fn form(
        &self,
        entry: Entry,
        forms: &mut Forms,
        restored: &mut HashMap<u32, Form>,
    ) -> Result<Form> {
        let form = forms.restore(entry.grundy, &self.header.forms, restored)?;
        form.ok_or_else(|| self.damage("its list of values is malformed"))
    }

    pub(super) fn blocks(&self) -> usize {
        self.ends_and_checksums.len() / 2
    }

    /// A block's bytes, if they pass their checksum.
    pub(super) fn checked_block(&self, number: usize) -> Result<Vec<u8>> {
        let index = self.ends_and_checksums.as_chunks().0;
        let start = number.checked_sub(1).map_or(self.blocks_start, |before| index[before][0]);
        let [end, checksum] = index[number];
        if start <= end && end <= self.bytes {
            let file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
            let bytes = read(&self.name, &file, start..end)?;
            drop(file);
            if xxh3_64_with_seed(&bytes, number as u64) == checksum {
                return Ok(bytes);
            }
        }
        Err(self.damage(format_args!("block {number}, at byte {start}, fails its checksum")))
    }

    fn decode(&self, number: usize, decoder: &mut Decoder, block: &mut Block) -> Result<()> {
        let (words, full) = (self.header.words, self.header.block_len() as u64);
        let len = full.min(self.header.positions - number as u64 * full) as usize;
        let first = &self.block_keys[number * words..][..words];
        let decoded = decoder.decode(&self.checked_block(number)?, first, len, block);
        decoded.ok_or_else(|| self.damage(format_args!("block {number} is malformed")))
    }
}

/// One thread's way into a table. It keeps the blocks that it decoded last.
pub(crate) struct Reader {
    pub table: Arc<Table>,
    decoder: Decoder,
    blocks: Vec<Option<Box<Block>>>,
    /// The blocks that are kept, oldest first.
    kept: VecDeque<usize>,
    kept_bytes: usize,
    room: usize,
    stored_key: Vec<u64>,
    unweave: Option<Weave>,
}

impl Reader {
    /// `room` is the memory for decoded blocks.
    pub fn new(table: Arc<Table>, room: u64) -> Self {
        Self {
            decoder: Decoder::default(),
            blocks: std::iter::repeat_with(|| None).take(table.blocks()).collect(),
            kept: VecDeque::new(),
            kept_bytes: 0,
            room: room.try_into().unwrap_or(usize::MAX),
            stored_key: vec![0; table.header.words],
            unweave: None,
            table,
        }
    }

    /// The entry for a key, and its place among all entries.
    #[inline]
    pub fn find(&mut self, key: &[u64]) -> Result<Option<(u64, Entry)>> {
        let (table, words) = (&*self.table, key.len());
        let Some(chapter) = last_up_to(&table.chapter_keys, key) else { return Ok(None) };
        self.stored_key.copy_from_slice(key);
        if let Some(weave) = &table.weave {
            weave.apply(&mut self.stored_key);
        }
        let first = chapter * BLOCKS_IN_A_CHAPTER;
        let end = table.blocks().min(first + BLOCKS_IN_A_CHAPTER);
        let keys = &table.block_keys[first * words..end * words];
        let Some(number) = last_up_to(keys, &self.stored_key) else { return Ok(None) };
        let number = first + number;
        let before = number as u64 * table.header.block_len() as u64;
        let (block, key) = self.block(number)?;
        let index = last_up_to(&block.keys, key);
        let index = index.filter(|index| block.keys[index * words..][..words].iter().eq(key));
        Ok(index.map(|index| (before + index as u64, block.entry(index))))
    }

    /// The entry at a place, whose key overwrites `key`.
    pub fn at(&mut self, place: u64, key: &mut [u64]) -> Result<Entry> {
        let len = self.table.header.block_len() as u64;
        let ((block, _), index) = (self.block((place / len) as usize)?, (place % len) as usize);
        key.copy_from_slice(&block.keys[index * key.len()..][..key.len()]);
        let entry = block.entry(index);
        if self.table.weave.is_some() && self.unweave.is_none() {
            self.unweave = Weave::inverse(&self.table.header.weave, key.len());
        }
        self.unweave.iter().for_each(|unweave| unweave.apply(key));
        Ok(entry)
    }

    /// A decoded block, beside the stored key that is being looked for.
    #[inline]
    fn block(&mut self, number: usize) -> Result<(&Block, &[u64])> {
        let block = match self.blocks[number].take() {
            Some(block) => block,
            None => self.decode(number)?,
        };
        Ok((self.blocks[number].insert(block), &self.stored_key))
    }

    fn decode(&mut self, number: usize) -> Result<Box<Block>> {
        // The memory of a block that has to go is used again, which saves faulting pages in.
        let mut spare = None;
        while self.kept_bytes > self.room
            && let Some(oldest) = self.kept.pop_front()
        {
            spare = self.blocks[oldest].take();
            self.kept_bytes -= spare.as_ref().map_or(0, |block| block.bytes());
        }
        let mut block = spare.unwrap_or_default();
        self.table.decode(number, &mut self.decoder, &mut block)?;
        self.kept.push_back(number);
        self.kept_bytes += block.bytes();
        Ok(block)
    }
}
