//! What the system grants this process: cores, memory and address space.

use std::fs::read_to_string;
use std::path::Path;

use sysinfo::{MemoryRefreshKind, System};

/// The size of this process, in bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Footprint {
    pub resident: u64,
    /// All that is mapped, touched or not: thread stacks, the allocator's arenas, room for code.
    pub address_space: u64,
}

pub(super) fn footprint() -> Footprint {
    memory_stats::memory_stats().map_or_else(Footprint::default, |stats| Footprint {
        resident: stats.physical_mem as u64,
        address_space: stats.virtual_mem as u64,
    })
}

pub(super) fn cores() -> usize {
    let usable = std::thread::available_parallelism().map_or(1, usize::from);
    usable.min(slurm_cpus(|name| std::env::var(name).ok()).unwrap_or(usize::MAX))
}

/// Slurm does not always hold a job to its CPUs by affinity or a cgroup, but it always says so.
fn slurm_cpus(variable: impl Fn(&str) -> Option<String>) -> Option<usize> {
    ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"]
        .into_iter()
        .find_map(|name| variable(name)?.parse().ok().filter(|&cpus| cpus > 0))
}

/// The bytes that are free on the machine, within the limits of this process's cgroup and those
/// above it.
pub fn free_memory() -> u64 {
    /// For systems that do not say.
    const FALLBACK: u64 = 4 << 30;
    let Ok(mut system) = System::new() else { return FALLBACK };
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let on_machine = match system.available_memory() {
        0 => FALLBACK,
        free => free,
    };
    let groups = read_to_string("/proc/self/cgroup").unwrap_or_default();
    on_machine.min(free_in_cgroups(Path::new("/sys/fs/cgroup"), &groups).unwrap_or(u64::MAX))
}

/// The least that is left in any cgroup from this process's own upwards. Each one's use counts all
/// its descendants, and leaves out the file cache, which is reclaimed. (`sysinfo` gives the least
/// limit, and the use of only the innermost.)
fn free_in_cgroups(mount: &Path, groups: &str) -> Option<u64> {
    let free_in = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (mount, limit_file, used_key) = match controllers {
            "" => (mount.to_owned(), "memory.max", "anon "),
            "memory" => (mount.join("memory"), "memory.limit_in_bytes", "total_rss "),
            _ => return None,
        };
        let free = Path::new(group.trim_start_matches('/')).ancestors().filter_map(|group| {
            let read = |file| read_to_string(mount.join(group).join(file)).ok();
            let limit: u64 = read(limit_file)?.trim().parse().ok()?;
            let stats = read("memory.stat")?;
            let used = stats.lines().find_map(|line| line.strip_prefix(used_key))?;
            Some(limit.saturating_sub(used.parse().ok()?))
        });
        free.min()
    };
    groups.lines().filter_map(free_in).min()
}

/// A limit past which the system refuses to map memory, however little of it is resident.
#[derive(Clone, Copy, Debug)]
pub(super) struct AddressLimit {
    pub bytes: u64,
    /// The shell command that sets it.
    pub command: &'static str,
}

impl AddressLimit {
    /// `ulimit -d` leaves out code and read-only maps; counting them errs on the safe side.
    #[cfg(target_os = "linux")]
    pub fn current() -> Option<Self> {
        use rustix::process::{Resource, getrlimit};

        [(Resource::As, "ulimit -v"), (Resource::Data, "ulimit -d")]
            .into_iter()
            .filter_map(|(kind, command)| Some(Self { bytes: getrlimit(kind).current?, command }))
            .min_by_key(|limit| limit.bytes)
    }

    #[cfg(not(target_os = "linux"))]
    pub fn current() -> Option<Self> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn siblings_count_against_the_limit_of_a_shared_cgroup() {
        let mount = tempfile::tempdir().unwrap();
        let write = |group: &str, file: &str, limit: &str, stats: &str| {
            let folder = mount.path().join(group);
            std::fs::create_dir_all(&folder).unwrap();
            std::fs::write(folder.join(file), limit).unwrap();
            std::fs::write(folder.join("memory.stat"), stats).unwrap();
        };
        write("job", "memory.max", "1000\n", "anon 900\nfile 50\nanon_thp 0\n");
        write("job/own", "memory.max", "max\n", "anon 10\n");
        write("memory/job", "memory.limit_in_bytes", "1000\n", "rss 0\ntotal_rss 700\n");
        write("memory/job/own", "memory.limit_in_bytes", "500\n", "rss 10\ntotal_rss 10\n");
        assert_eq!(free_in_cgroups(mount.path(), "0::/job/own\n"), Some(100));
        assert_eq!(free_in_cgroups(mount.path(), "4:cpu:/\n3:memory:/job/own\n"), Some(300));
        assert_eq!(free_in_cgroups(mount.path(), "0::/\n"), None);
    }

    #[test]
    fn slurm_grants_cpus_to_the_task_or_else_to_the_node() {
        let cpus = |task: Option<&str>, node: Option<&str>| {
            slurm_cpus(|name| if name.ends_with("TASK") { task } else { node }.map(String::from))
        };
        assert_eq!(cpus(Some("4"), Some("16")), Some(4));
        assert_eq!(cpus(None, Some("16")), Some(16));
        assert_eq!(cpus(Some("0"), Some("many")), None);
        assert_eq!(cpus(None, None), None);
    }
}
