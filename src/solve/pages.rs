//! A direct index that holds only the runs of keys that are in use.

use super::memory;
use crate::game::{Budget, Result};

const PAGE_LEN: usize = 256;
/// An odd number of cache lines, or the same cell of every page would compete for a few cache sets.
const PAGE_STRIDE: usize = PAGE_LEN + 16;

/// Cells that start at zero. Neighbouring keys share cache lines, as they do not in a hash table.
#[derive(Default)]
pub(super) struct Pages {
    /// The number of each run's page. Page 0 is never written, and stands for all that are unused.
    directory: Vec<u32>,
    cells: Vec<u32>,
    last_page: u32,
}

impl Pages {
    /// Room for `bytes` of cells, if these indices, none above `largest`, would fill at most half.
    pub fn if_roomy(
        indices: impl Iterator<Item = usize>,
        largest: usize,
        bytes: usize,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let runs = (largest / PAGE_LEN + 1).next_power_of_two();
        let pages = (bytes / (4 * PAGE_STRIDE)).min(u32::MAX as usize);
        // The directory may add half as much again.
        if 8 * runs > bytes {
            return Ok(None);
        }
        let (mut is_used, mut used) = (memory::table(runs, false, budget)?, 1);
        for index in indices {
            used += usize::from(!std::mem::replace(&mut is_used[index / PAGE_LEN], true));
            if 2 * used > pages {
                return Ok(None);
            }
        }
        drop(is_used);
        memory::admit::<u32>(runs + pages * PAGE_STRIDE, budget)?;
        let directory = memory::table(runs, 0, budget)?;
        let cells = memory::table(pages * PAGE_STRIDE, 0, budget)?;
        Ok(Some(Self { directory, cells, last_page: 0 }))
    }

    #[inline]
    pub fn is_in_use(&self) -> bool {
        !self.directory.is_empty()
    }

    #[inline]
    pub fn get(&self, index: usize) -> u32 {
        let page = self.directory.get(index / PAGE_LEN);
        page.map_or(0, |&page| self.cells[page as usize * PAGE_STRIDE + index % PAGE_LEN])
    }

    #[inline]
    pub fn prefetch(&self, index: usize) {
        if let Some(&page) = self.directory.get(index / PAGE_LEN) {
            memory::prefetch(&self.cells, page as usize * PAGE_STRIDE + index % PAGE_LEN);
        }
    }

    #[inline]
    pub fn has_room_for(&self, index: usize) -> bool {
        let has_spare = (self.last_page as usize + 1) * PAGE_STRIDE < self.cells.len();
        self.directory.get(index / PAGE_LEN).is_some_and(|&page| page != 0 || has_spare)
    }

    /// There must be room for it.
    #[inline]
    pub fn cell(&mut self, index: usize) -> &mut u32 {
        let page = &mut self.directory[index / PAGE_LEN];
        if *page == 0 {
            self.last_page += 1;
            *page = self.last_page;
        }
        &mut self.cells[*page as usize * PAGE_STRIDE + index % PAGE_LEN]
    }

    /// The index and value of each cell of the pages in use.
    pub fn iter(&self) -> impl Iterator<Item = (usize, u32)> {
        let used = self.directory.iter().enumerate().filter(|(_, page)| **page != 0);
        used.flat_map(|(run, &page)| {
            let cells = &self.cells[page as usize * PAGE_STRIDE..][..PAGE_LEN];
            (run * PAGE_LEN..).zip(cells.iter().copied())
        })
    }
}
