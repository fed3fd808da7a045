#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| mexer::fuzz::native(bytes));

// Few changed files still type-check, so fresh ones are mixed in.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, room: usize, seed: u32| {
    let fresh = seed.is_multiple_of(16).then(|| mexer::fuzz::random_rules(seed.into()));
    match fresh.filter(|rules| rules.len() <= room) {
        Some(rules) => {
            data[..rules.len()].copy_from_slice(rules.as_bytes());
            rules.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, room),
    }
});
