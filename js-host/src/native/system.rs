//! Facts about the machine, for `os` and `process`.

use super::Exports;
use crate::engine;
use nix::libc;
use nix::sys::utsname::uname;
use nix::unistd::{User, geteuid};
use rquickjs::Result;
use rquickjs::convert::List;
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
