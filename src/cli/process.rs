//! Settings for the whole process, which are the program's to make and not a library's.

use crate::game::AddressLimit;

/// Keeps the allocator and the diagram library from reserving what `ulimit -v` would count.
/// To be called before any thread starts.
pub(super) fn save_address_space() {
    let Some(limit) = AddressLimit::current() else { return };
    // The diagram library gives a gigabyte of stack to a thread that we leave idle.
    // SAFETY: there is no other thread to read the environment.
    unsafe { std::env::set_var("OXIDD_STACK_SIZE", (2 << 20).to_string()) };
    // Each arena after the first reserves 64 MB, and by default each thread gets one.
    limit_arenas(1 + (limit.bytes >> 30).min(1024) as i32);
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn limit_arenas(most: i32) {
    // SAFETY: the call only sets a number in the allocator.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, most) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn limit_arenas(_most: i32) {}
