//! Child processes.
//!
//! No `SIGCHLD` handler is installed, and no child but the loop's own is waited for. If `SIGCHLD` is ignored, the kernel
//! would throw the status of each child away, so starting one gives that signal its default action back.

mod child;
mod command;
mod pipeline;

pub use child::Child;
pub use command::{Command, Output};
pub use phaseloop_scheduler::{ExitStatus, Stdio};
pub use pipeline::pipeline;

use phaseloop_core::internal::{current, during};
use phaseloop_scheduler::Signal;
use std::io;

/// Sends a signal to any one process, this one included. A listener gets it in a poll phase, never inside this call.
#[track_caller]
pub fn kill(pid: u32, signal: Signal) -> io::Result<()> {
    let sent = current("process::kill").scheduler().processes().and_then(|processes| processes.kill(pid, signal));
    sent.map_err(|error| during(format_args!("send {signal} to process {pid}"), error))
}

/// Sends a signal to each process of a group, and says whether there was one.
///
/// A child that has [its own group](Command::own_process_group) gives it its [id](Child::id), which is not reused while
/// any member is left.
#[track_caller]
pub fn kill_group(id: u32, signal: Signal) -> io::Result<bool> {
    let sent =
        current("process::kill_group").scheduler().processes().and_then(|processes| processes.kill_group(id, signal));
    sent.map_err(|error| during(format_args!("send {signal} to process group {id}"), error))
}

/// Whether there is a process with this id, whoever owns it. It sends signal 0, which does nothing. A process that has
/// exited exists until it has been reaped.
#[track_caller]
pub fn exists(pid: u32) -> io::Result<bool> {
    let found = current("process::exists").scheduler().processes().and_then(|processes| processes.exists(pid));
    found.map_err(|error| during(format_args!("look for process {pid}"), error))
}

/// Whether a process group has any process, in the same way.
#[track_caller]
pub fn group_exists(id: u32) -> io::Result<bool> {
    let found = current("process::group_exists").scheduler().processes().and_then(|it| it.group_exists(id));
    found.map_err(|error| during(format_args!("look for process group {id}"), error))
}
