//! Facts about the machine, for `os` and `process`.

use super::Exports;
use crate::engine;
use nix::ifaddrs::{InterfaceAddress, getifaddrs};
use nix::libc;
use nix::net::if_::InterfaceFlags;
use nix::sys::socket::SockaddrStorage;
use nix::sys::utsname::uname;
use nix::unistd::{User, geteuid};
use rquickjs::Result;
use rquickjs::convert::List;
use std::net::IpAddr;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, ProcessesToUpdate, RefreshKind, System};

macro_rules! constants {
    ($($name:ident)*) => { vec![$(List((stringify!($name), libc::$name))),*] };
}

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("openFlags", || {
        constants![O_RDONLY O_WRONLY O_RDWR O_CREAT O_EXCL O_NOCTTY O_TRUNC O_APPEND O_DIRECTORY O_NOFOLLOW O_SYNC O_DSYNC O_NONBLOCK]
    })?;
    exports.add("uname", || {
        let names = uname().ok()?;
        let names = [names.sysname(), names.nodename(), names.release(), names.version(), names.machine()];
        Some(Vec::from(names.map(|name| name.to_string_lossy().into_owned())))
    })?;
    exports.add("user", || {
        let User { name, uid, gid, dir, shell, .. } = User::from_uid(geteuid()).ok()??;
        Some(List((uid.as_raw(), gid.as_raw(), name, dir.display().to_string(), shell.display().to_string())))
    })?;
    exports.add("parallelism", || std::thread::available_parallelism().map_or(1, usize::from))?;
    exports.add("cpus", || {
        let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::everything()));
        Vec::from_iter(system.cpus().iter().map(|cpu| List((cpu.brand().to_owned(), cpu.frequency() as f64))))
    })?;
    exports.add("cpuTimes", cpu_times)?;
    exports.add("interfaceAddresses", interface_addresses)?;
    exports.add("memory", || {
        let system = System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::everything()));
        vec![system.total_memory() as f64, system.available_memory() as f64]
    })?;
    exports.add("residentBytes", || {
        let (mut system, pid) = (System::new(), sysinfo::get_current_pid().ok()?);
        system.refresh_processes(ProcessesToUpdate::Some(&[pid]), false);
        Some(system.process(pid)?.memory() as f64)
    })?;
    exports.add("heapBytes", engine::heap_bytes)?;
    exports.add("uptime", || System::uptime() as f64)?;
    exports.add("loadAverage", || {
        let load = System::load_average();
        vec![load.one, load.five, load.fifteen]
    })
}

/// For each processor, the milliseconds that it has spent in each mode. Only Linux tells.
fn cpu_times() -> Vec<Vec<f64>> {
    const MILLIS_PER_TICK: f64 = 10.0;
    let table = std::fs::read_to_string("/proc/stat").unwrap_or_default();
    let rows = table.lines().filter(|row| row.starts_with("cpu") && !row.starts_with("cpu "));
    let millis = |ticks: &str| Some(ticks.parse::<f64>().ok()? * MILLIS_PER_TICK);
    rows.map(|row| row.split_whitespace().filter_map(millis).collect()).collect()
}

/// The interface, the address, the mask, its length, the hardware address, whether it is loopback, and an IPv6 scope.
type Assignment = List<(String, String, String, u32, String, bool, Option<u32>)>;

fn interface_addresses() -> Vec<Assignment> {
    let is_running =
        |entry: &InterfaceAddress| entry.flags.contains(InterfaceFlags::IFF_UP | InterfaceFlags::IFF_RUNNING);
    let entries = Vec::from_iter(getifaddrs().into_iter().flatten().filter(is_running));
    let hardware_address = |name: &str| {
        let mut own = entries.iter().filter(|entry| entry.interface_name == name);
        let bytes = own.find_map(|entry| entry.address?.as_link_addr()?.addr()).unwrap_or_default();
        bytes.map(|byte| format!("{byte:02x}")).join(":")
    };
    let describe = |entry: &InterfaceAddress| {
        let (name, address, mask) = (&entry.interface_name, ip(entry.address?)?, ip(entry.netmask?)?);
        let prefix = match mask {
            IpAddr::V4(mask) => mask.to_bits().count_ones(),
            IpAddr::V6(mask) => mask.to_bits().count_ones(),
        };
        let is_loopback = entry.flags.contains(InterfaceFlags::IFF_LOOPBACK);
        let scope = entry.address?.as_sockaddr_in6().map(|address| address.scope_id());
        Some(List((
            name.clone(),
            address.to_string(),
            mask.to_string(),
            prefix,
            hardware_address(name),
            is_loopback,
            scope,
        )))
    };
    entries.iter().filter_map(describe).collect()
}

fn ip(address: SockaddrStorage) -> Option<IpAddr> {
    let v4 = address.as_sockaddr_in().map(|address| address.ip().into());
    v4.or_else(|| address.as_sockaddr_in6().map(|address| address.ip().into()))
}
