//! How much more memory the process can have.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Headroom {
    pub(super) bytes: u64,
    /// What sets it, for a message.
    pub(super) bound: &'static str,
}

impl Headroom {
    /// The tightest bound, or `None` on a system that tells of none.
    pub(super) fn measure() -> Option<Self> {
        let bounds = System::new().map(|mut it| [machine(&mut it), control_group(&mut it)]);
        bounds.into_iter().flatten().flatten().chain(resource_limits()).min()
    }
}

fn machine(system: &mut System) -> Option<Headroom> {
    system.refresh_memory();
    let bytes = match cfg!(target_os = "macos") {
        // It compresses memory and adds swap as needed, so what is free now says little.
        true => system.total_memory(),
        false => system.available_memory().saturating_add(system.free_swap()),
    };
    (system.total_memory() > 0).then_some(Headroom { bytes, bound: "the machine" })
}

fn control_group(system: &mut System) -> Option<Headroom> {
    let pid = sysinfo::get_current_pid().ok().filter(|_| cfg!(target_os = "linux"))?;
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, nothing);
    let limits = system.process(pid)?.cgroup_limits()?;
    // Its `free_memory` would leave out the page cache, which gives way.
    let bytes = limits.total_memory.saturating_sub(limits.rss);
    Some(Headroom { bytes, bound: "the memory limit of the container or cgroup" })
}

#[cfg(target_os = "linux")]
fn resource_limits() -> impl Iterator<Item = Headroom> {
    use rlimit::Resource;
    let limits = [
        (Resource::DATA, "VmData:", "the process's limit on data (ulimit -d)"),
        (Resource::AS, "VmSize:", "the process's limit on address space (ulimit -v)"),
    ];
    limits.into_iter().filter_map(|(resource, key, bound)| {
        let limit = resource.get_soft().ok().filter(|&limit| limit != rlimit::INFINITY)?;
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let field = status.lines().find_map(|line| line.strip_prefix(key)?.strip_suffix("kB"));
        let used = 1024 * field.and_then(|kib| kib.trim().parse::<u64>().ok()).unwrap_or(0);
        Some(Headroom { bytes: limit.saturating_sub(used), bound })
    })
}

#[cfg(not(target_os = "linux"))]
fn resource_limits() -> impl Iterator<Item = Headroom> {
    std::iter::empty()
}
