//! What the system grants this process: cores, memory and address space.

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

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
    let own_group = sysinfo::get_current_pid().ok().and_then(|pid| {
        let only = ProcessesToUpdate::Some(&[pid]);
        let nothing = ProcessRefreshKind::nothing().without_tasks();
        _ = system.refresh_processes_specifics(only, false, nothing);
        system.process(pid)?.cgroup_limits()
    });
    let on_machine = match system.available_memory() {
        0 => FALLBACK,
        free => free,
    };
    match own_group.or_else(|| system.cgroup_limits()) {
        // A cgroup's own "free" figure counts its reclaimable file cache as used.
        Some(group) => on_machine.min(group.total_memory.saturating_sub(group.rss)),
        None => on_machine,
    }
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
