//! Lists for native code, in memory that is freed all at once.
//!
//! Lists are values, but copying is lazy: a list with more than one owner is marked *shared*, and
//! whoever changes a shared list copies it first.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::game::Budget;
use crate::lang::{List, Value};
use crate::solve::memory;

/// Nothing is freed during a call, so past this the interpreter, which does free, takes over.
const MOST_WORDS: usize = 32 << 20;
const FIRST_CHUNK_WORDS: usize = 1 << 10;
const AHEAD: usize = 16;
const HEADER_WORDS: usize = size_of::<Header>() / 8;

/// A list's items follow its header until it outgrows them.
#[repr(C)]
pub(crate) struct Header {
    pub len: usize,
    pub items: *mut i64,
    pub capacity: usize,
    pub shared: AtomicU64,
}

/// A list in some arena, for reading. An item is an integer or another handle.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub(crate) struct Handle(std::ptr::NonNull<Header>);

impl Handle {
    /// # Safety
    /// `word` came from [`Handle::word`], and its arena has not been reset since.
    pub unsafe fn from_word(word: i64) -> Self {
        // SAFETY: no handle is null.
        Self(unsafe { std::ptr::NonNull::new_unchecked(word as *mut Header) })
    }

    pub fn word(self) -> i64 {
        self.0.as_ptr() as i64
    }

    fn header(&self) -> &Header {
        // SAFETY: a handle is used only while its arena holds it.
        unsafe { self.0.as_ref() }
    }

    pub fn items(&self) -> &[i64] {
        // SAFETY: the first `len` items are initialized, in the same arena.
        unsafe { std::slice::from_raw_parts(self.header().items, self.header().len) }
    }

    pub fn share(self) {
        if self.header().shared.load(Relaxed) == 0 {
            self.header().shared.store(1, Relaxed);
        }
    }

    /// The value of a word that is a list `depth` deep, or for 0 an integer.
    ///
    /// # Safety
    /// A word that the depth makes a list is as [`from_word`](Self::from_word) needs, and not [`Owned`].
    pub(super) unsafe fn export(word: i64, depth: usize) -> Value {
        if depth == 0 {
            return Value::Int(word);
        }
        // SAFETY: the depth says that this word is a list.
        let list = unsafe { Self::from_word(word) };
        Value::List(match depth {
            1 => List::from_ints(list.items().to_vec()),
            _ => {
                // Lists that have grown, such as a graph's, lie all over the arena.
                let mut ahead = list.items().iter().skip(AHEAD);
                // SAFETY: the items of such a list are lists, one level less deep.
                let export = |&item| unsafe {
                    if let Some(&later) = ahead.next() {
                        memory::prefetch(Self::from_word(later).items(), 0);
                    }
                    Self::export(item, depth - 1)
                };
                List::from_values(list.items().iter().map(export).collect())
            }
        })
    }
}

/// The only reference to a list, and so the only way to change one. Safe code gets it for a new
/// list, and native code passes it for a list that is not shared.
#[repr(transparent)]
pub(crate) struct Owned(Handle);

impl Owned {
    pub fn word(&self) -> i64 {
        self.0.word()
    }

    pub fn items(&mut self) -> &mut [i64] {
        let Header { items, len, .. } = *self.0.header();
        // SAFETY: as `Handle::items`, and there is no other reference while this one lasts.
        unsafe { std::slice::from_raw_parts_mut(items, len) }
    }

    /// Gives up the right to change it.
    pub fn finish(self) -> Handle {
        self.0
    }
}

pub(crate) struct Arena {
    /// Only their spare capacity is used. The last is the largest, and the one being filled.
    chunks: Vec<Vec<i64>>,
    used: usize,
    most_words: usize,
}

impl Default for Arena {
    fn default() -> Self {
        Self::with_chunks_up_to(MOST_WORDS)
    }
}

impl Arena {
    pub fn with_chunks_up_to(most_words: usize) -> Self {
        Self { chunks: Vec::new(), used: 0, most_words }
    }

    /// # Safety
    /// No [`Handle`] or [`Owned`] from this arena is used again, since its words are given out anew.
    #[inline]
    pub unsafe fn reset(&mut self) {
        self.used = 0;
        if self.chunks.len() > 1 {
            self.chunks.drain(..self.chunks.len() - 1);
        }
    }

    #[inline]
    fn allocate(&mut self, words: usize, budget: &Budget) -> Option<*mut i64> {
        if self.chunks.last().is_none_or(|chunk| words > chunk.capacity() - self.used) {
            self.grow(words, budget)?;
        }
        let start = self.chunks.last_mut()?.as_mut_ptr().wrapping_add(self.used);
        self.used += words;
        Some(start)
    }

    #[cold]
    fn grow(&mut self, words: usize, budget: &Budget) -> Option<()> {
        let size =
            self.chunks.last().map_or(FIRST_CHUNK_WORDS, |last| 2 * last.capacity()).max(words);
        // Leaves room for other threads, and for the interpreter's second try.
        (size <= self.most_words && budget.admit(4 * 8 * size as u64).is_ok()).then_some(())?;
        let chunk = Vec::with_capacity(size);
        memory::prefer_huge_pages(&chunk);
        self.chunks.push(chunk);
        self.used = 0;
        Some(())
    }

    /// A list of zeros.
    #[inline]
    pub fn list(&mut self, len: usize, budget: &Budget) -> Option<Owned> {
        self.list_after(&[], len, budget)
    }

    /// A list of the items of these runs.
    #[inline]
    pub fn joined(&mut self, runs: &[&[i64]], budget: &Budget) -> Option<Owned> {
        let len = runs.iter().map(|run| run.len()).sum();
        let start = self.allocate(len + HEADER_WORDS, budget)?;
        // SAFETY: the header and `len` items were just allocated, and the runs fill them all.
        unsafe {
            let items = start.add(HEADER_WORDS);
            runs.iter().fold(items, |end, run| {
                end.copy_from_nonoverlapping(run.as_ptr(), run.len());
                end.add(run.len())
            });
            start.cast::<Header>().write(Header { len, items, capacity: len, shared: 0.into() });
            Some(Owned(Handle::from_word(start as i64)))
        }
    }

    /// A list of zeros, with some words just before its header.
    #[inline]
    fn list_after(&mut self, words: &[i64], len: usize, budget: &Budget) -> Option<Owned> {
        let first = self.allocate(len.checked_add(words.len() + HEADER_WORDS)?, budget)?;
        // SAFETY: those words, the header and `len` items were just allocated at `first`.
        unsafe {
            first.copy_from_nonoverlapping(words.as_ptr(), words.len());
            let start = first.add(words.len());
            let items = start.add(HEADER_WORDS);
            items.write_bytes(0, len);
            start.cast::<Header>().write(Header { len, items, capacity: len, shared: 0.into() });
            Some(Owned(Handle::from_word(start as i64)))
        }
    }

    /// Takes back a list's room, if it is the last that was given out.
    ///
    /// # Safety
    /// The list is not used again.
    #[inline]
    pub unsafe fn release(&mut self, list: Handle) {
        let words = HEADER_WORDS + list.items().len();
        let start = self.used.checked_sub(words).zip(self.chunks.last());
        if start.is_some_and(|(at, chunk)| chunk.as_ptr().wrapping_add(at) as i64 == list.word()) {
            self.used -= words;
        }
    }

    /// Changes the length of an owned list. The caller writes any new items.
    #[inline]
    pub fn resize(&mut self, list: &mut Owned, len: usize, budget: &Budget) -> Option<()> {
        // SAFETY: an owned list has no other reader, and new room comes from this arena.
        unsafe {
            let header = &mut *list.0.0.as_ptr();
            if len > header.capacity {
                // While there are few lists, room to spare costs less than growing twice.
                let least = if self.used < FIRST_CHUNK_WORDS { 16 } else { 8 };
                let capacity = len.max(2 * header.capacity).max(least);
                let items = self.allocate(capacity, budget)?;
                items.copy_from_nonoverlapping(header.items, header.len);
                items.add(header.len).write_bytes(0, capacity - header.len);
                (header.items, header.capacity) = (items, capacity);
            }
            header.len = len;
        }
        Some(())
    }

    /// A value as a word. `None` if it is too wide or too large.
    ///
    /// A constant's lists are shared, and the word before each has a bit for each item below 64.
    pub fn import(&mut self, value: &Value, is_constant: bool, budget: &Budget) -> Option<i64> {
        let Some(source) = value.as_list() else { return value.as_i64() };
        (source.len() <= self.most_words).then_some(())?;
        let members = is_constant.then(|| {
            let small = source.iter().filter_map(|it| it.as_i64().filter(|n| (0..64).contains(n)));
            small.fold(0, |members, item| members | 1 << item)
        });
        let mut list = self.list_after(members.as_slice(), source.len(), budget)?;
        // A copy of nothing from a dangling pointer can cost the processor hundreds of cycles.
        if let Some(ints) = source.as_ints().filter(|it| !it.is_empty()) {
            list.items().copy_from_slice(ints);
        } else {
            for (slot, item) in list.items().iter_mut().zip(source.iter()) {
                *slot = self.import(&item, is_constant, budget)?;
            }
        }
        let list = list.finish();
        if is_constant {
            list.share();
        }
        Some(list.word())
    }
}
