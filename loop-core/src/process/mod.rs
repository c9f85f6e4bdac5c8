//! Child processes.
//!
//! No `SIGCHLD` handler is installed, and no child but the loop's own is waited for.

mod child;
mod command;
mod status;

pub use child::Child;
pub use command::{Command, Output, Stdio};
pub use status::ExitStatus;

use crate::error::during;
use crate::run::current;
use crate::scheduler::Control;
use crate::signal::Signal;
use std::io;

/// Sends a signal to any one process, this one included. A listener gets it in a poll phase, never inside this call.
#[track_caller]
pub fn kill(pid: u32, signal: Signal) -> io::Result<()> {
    let sent = current::get("process::kill").scheduler().control(Control::KillProcess(pid, signal));
    sent.map_err(|error| during(format_args!("send {signal} to process {pid}"), error))?.into_done()
}

/// Sends a signal to each process of a group, and says whether there was one.
///
/// A child that has [its own group](Command::own_process_group) gives it its [id](Child::id), which is not reused while
/// any member is left.
#[track_caller]
pub fn kill_group(id: u32, signal: Signal) -> io::Result<bool> {
    let sent = current::get("process::kill_group").scheduler().control(Control::KillGroup(id, signal));
    sent.map_err(|error| during(format_args!("send {signal} to process group {id}"), error))?.into_bool()
}
