//! Settings for the whole process, which are the program's to make and not a library's.

/// Keeps the allocator from reserving what `ulimit -v` or `-d` would count.
/// To be called before any thread starts.
#[cfg(target_os = "linux")]
pub(super) fn save_address_space() {
    let limit = [libc::RLIMIT_AS, libc::RLIMIT_DATA].map(|resource| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: the call only fills in the limit.
        unsafe { libc::getrlimit(resource, &mut limit) };
        limit.rlim_cur
    });
    let bytes = limit[0].min(limit[1]);
    if bytes == libc::RLIM_INFINITY {
        return;
    }
    // Each arena after the first reserves 64 MB, and by default each thread gets one.
    #[cfg(target_env = "gnu")]
    // SAFETY: the call only sets a number in the allocator.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1 + (bytes >> 30).min(1024) as i32)
    };
}

#[cfg(not(target_os = "linux"))]
pub(super) fn save_address_space() {}
