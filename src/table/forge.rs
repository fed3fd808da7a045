//! Mends the checksums of a changed table, so that the fuzzer's changes get past them.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Header;
use super::header::PRELUDE_BYTES;

/// Goes as far as the bytes make sense.
pub(crate) fn mend_checksums(file: &mut [u8]) -> Option<()> {
    let length = u32::from_le_bytes(*file.get(12..)?.first_chunk()?) as usize;
    let body = file.get(PRELUDE_BYTES..PRELUDE_BYTES + length)?;
    let format = u32::from_le_bytes(*file[8..].first_chunk()?);
    let (checksum, header) = (xxh3_64(body), Header::decode(body, format));
    file[16..PRELUDE_BYTES].copy_from_slice(&checksum.to_le_bytes());

    let sizes = header?.index_sizes();
    let (file, checksum) = file.split_last_chunk_mut::<8>()?;
    let index_bytes = sizes.into_iter().fold(0, u64::saturating_add) as usize;
    let (blocks, index) = file.split_at_mut(file.len().checked_sub(index_bytes)?);
    let entries = index[index_bytes - sizes[2] as usize..].as_chunks_mut::<8>().0.as_chunks_mut().0;
    let (mut start, last) = (PRELUDE_BYTES + length, entries.len() - 1);
    entries[last][0] = (blocks.len() as u64).to_le_bytes();
    for ([end, checksum], number) in entries.iter_mut().zip(0..) {
        let end = u64::from_le_bytes(*end) as usize;
        *checksum = xxh3_64_with_seed(blocks.get(start..end)?, number).to_le_bytes();
        start = end;
    }
    *checksum = xxh3_64(index).to_le_bytes();
    Some(())
}
