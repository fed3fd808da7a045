//! Allocation within the memory cap, hashing, and hints to the hardware.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, Ordering::Relaxed};

use crate::game::{Budget, Error, ErrorKind, Key, Result, pool};

const HUGE_PAGE: usize = 2 << 20;

#[cfg(target_os = "linux")]
unsafe extern "C" {
    fn madvise(
        address: *mut std::ffi::c_void,
        len: usize,
        advice: std::ffi::c_int,
    ) -> std::ffi::c_int;
}

/// `len` copies of `value`, for a table that is read at random.
pub(crate) fn table<T: Clone>(len: usize, value: T, budget: &Budget) -> Result<Vec<T>> {
    admit::<T>(len, budget)?;
    let table = vec![value; len];
    prefer_huge_pages(&table);
    Ok(table)
}

/// Like [`table`], for items that the allocator cannot hand out ready zeroed.
pub(super) fn default_table<T: Default>(len: usize, budget: &Budget) -> Result<Vec<T>> {
    admit::<T>(len, budget)?;
    let mut table = Vec::with_capacity(len);
    prefer_huge_pages(&table);
    table.resize_with(len, T::default);
    Ok(table)
}

/// # Safety
/// Bytes that are all zero are a value of the type.
pub(super) unsafe trait Zeroable {}

// SAFETY: that is `false`.
unsafe impl Zeroable for AtomicBool {}
// SAFETY: that is 0.
unsafe impl Zeroable for AtomicU8 {}
// SAFETY: that is 0.
unsafe impl Zeroable for AtomicU64 {}

/// A table of zeros, of which only the pages that are written take memory.
pub(super) fn zeroed<T: Zeroable>(len: usize, budget: &Budget) -> Result<Box<[T]>> {
    /// Above this, a sparse table would take too much in huge pages.
    const MOST_IN_HUGE_PAGES: usize = 64 << 20;
    admit::<T>(len, budget)?;
    // SAFETY: as the trait promises.
    let table = unsafe { Box::<[T]>::new_zeroed_slice(len).assume_init() }.into_vec();
    if size_of_val(&table[..]) <= MOST_IN_HUGE_PAGES {
        prefer_huge_pages(&table);
    }
    Ok(table.into_boxed_slice())
}

/// Makes room for `more` items.
#[inline]
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize, budget: &Budget) -> Result<()> {
    if items.capacity() - items.len() < more {
        admit::<T>(more.max(items.len()), budget)?;
        items.reserve(more);
    }
    Ok(())
}

#[inline]
pub(crate) fn push<T>(items: &mut Vec<T>, item: T, budget: &Budget) -> Result<()> {
    reserve(items, 1, budget)?;
    items.push(item);
    Ok(())
}

pub(super) fn admit<T>(len: usize, budget: &Budget) -> Result<()> {
    budget.admit((len as u64).saturating_mul(size_of::<T>() as u64))
}

/// A hash whose high bits depend on the whole key.
#[inline]
pub(super) fn hash<K: Key>(key: K) -> u64 {
    let wide = key.widen();
    let word = wide as u64 ^ ((wide >> 64) as u64).wrapping_mul(0xd6e8_feb8_6659_fd93);
    let mixed = word.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

/// Where `key` belongs in a table of `len` slots.
#[inline]
pub(super) fn home<K: Key>(key: K, len: usize) -> usize {
    ((u128::from(hash(key)) * len as u128) >> 64) as usize
}

/// Starts to load `items[index]` into the cache. An index out of range is harmless.
#[inline]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults and changes nothing, and every x86-64 has the instruction.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the same, for every AArch64.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

/// With small pages, nearly every read of a large table misses the address cache.
#[cfg(target_os = "linux")]
pub(crate) fn prefer_huge_pages<T>(table: &Vec<T>) {
    const MADV_HUGEPAGE: std::ffi::c_int = 14;

    let start = table.as_ptr().cast::<u8>();
    let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
    let len = (table.capacity() * size_of::<T>()).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if len > 0 {
        // SAFETY: the range lies inside the allocation, and this advice leaves its contents alone.
        unsafe { madvise(start.wrapping_add(skipped).cast_mut().cast(), len, MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn prefer_huge_pages<T>(_table: &[T]) {}

/// Runs work that writes a new table from its start, while another thread has the system clear its pages.
pub(crate) fn while_paging_in<T: Send>(
    addresses: Range<usize>,
    budget: &Budget,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    if budget.threads() == 1 || addresses.len() < 8 * HUGE_PAGE {
        return work();
    }
    let is_done = AtomicBool::new(false);
    let results = pool::map(&mut [(); 2], [Some(work), None].into_iter(), |(), work| match work {
        Some(work) => {
            let result = work();
            is_done.store(true, Relaxed);
            result.map(Some)
        }
        None => {
            let pages = addresses.start.div_ceil(HUGE_PAGE)..addresses.end / HUGE_PAGE;
            pages.take_while(|_| !is_done.load(Relaxed)).for_each(|page| page_in(page * HUGE_PAGE));
            Ok(None)
        }
    });
    Ok(results?.swap_remove(0).expect("the first task is the work"))
}

#[cfg(target_os = "linux")]
fn page_in(address: usize) {
    const MADV_POPULATE_WRITE: std::ffi::c_int = 23;
    // SAFETY: this advice changes no contents, and fails for a range that is not mapped.
    unsafe { madvise(std::ptr::without_provenance_mut(address), HUGE_PAGE, MADV_POPULATE_WRITE) };
}

#[cfg(not(target_os = "linux"))]
fn page_in(_address: usize) {}

/// Hands freed memory back to the system, where the allocator would keep it resident and so
/// counted against the cap.
pub(super) fn release_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

#[cold]
pub(crate) fn too_many_positions() -> Error {
    Error::new(ErrorKind::Limit, "there are over 2^32 positions to number")
}
