//! Child processes. Each is waited for by its own id, so `SIGCHLD` and the host's children are left alone.

use crate::fork::Process;
use crate::{invalid, signals, uninterrupted};
use phaseloop_scheduler::{ExitStatus, Program, Signal};
use rustix::process::{Pid, WaitOptions, kill_process, kill_process_group, waitpid};
use std::os::fd::OwnedFd;
use std::{io, thread};

/// If it is dropped before it has been reaped, a thread waits for it.
pub(crate) struct Child {
    pid: Pid,
    is_reaped: bool,
    parent: Process,
    is_killed_on_drop: bool,
    leads_group: bool,
}

impl Child {
    pub(crate) fn new(pid: Pid, program: &Program) -> Self {
        let (is_killed_on_drop, leads_group) = (program.is_killed_on_drop, program.leads_group());
        Self { pid, is_reaped: false, parent: Process::current(), is_killed_on_drop, leads_group }
    }

    /// A descriptor that becomes readable when the child has exited. It does not reap the child.
    pub(crate) fn exit_descriptor(&self) -> io::Result<OwnedFd> {
        let pid = self.pid;
        #[cfg(target_os = "linux")]
        if let Ok(pidfd) = rustix::process::pidfd_open(pid, rustix::process::PidfdFlags::empty()) {
            return Ok(pidfd);
        }
        let (exited, is_running) = io::pipe()?;
        in_background(move || {
            // macOS also returns for a child that has only stopped, and goes on doing so.
            while exit_status(pid, libc::WNOWAIT).is_ok_and(|status| status.is_none()) {
                thread::sleep(std::time::Duration::from_millis(50));
            }
            drop(is_running);
        })?;
        Ok(exited.into())
    }

    /// A child whose group is yet to be killed stays a zombie, which keeps the group's id from being used again.
    pub(crate) fn reap(&mut self) -> io::Result<ExitStatus> {
        let stays = self.is_killed_on_drop && self.leads_group;
        let status = exit_status(self.pid, libc::WNOHANG | if stays { libc::WNOWAIT } else { 0 })
            .inspect_err(|_| self.is_reaped = true)?;
        self.is_reaped = status.is_some() && !stays;
        status.ok_or(io::ErrorKind::WouldBlock.into())
    }
}

/// `None` if the child has not ended. rustix does not give the status on NetBSD.
#[expect(unsafe_code)]
fn exit_status(pid: Pid, options: i32) -> io::Result<Option<ExitStatus>> {
    let (pid, options) = (pid.as_raw_pid() as libc::id_t, options | libc::WEXITED);
    // SAFETY: zeroes are a valid `siginfo_t`, and the call fills in the fields that are read.
    let (how, number) = unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        uninterrupted(|| nix::errno::Errno::result(libc::waitid(libc::P_PID, pid, &mut info, options)))?;
        (info.si_code, info.si_status())
    };
    Ok(match how {
        libc::CLD_EXITED => Some(ExitStatus::Code(number)),
        libc::CLD_KILLED | libc::CLD_DUMPED => {
            Some(signals::by_number(number).map_or(ExitStatus::OtherSignal(number), ExitStatus::Signal))
        }
        _ => None,
    })
}

impl Drop for Child {
    fn drop(&mut self) {
        if self.is_reaped || !self.parent.is_current() {
            return;
        }
        let pid = self.pid;
        if std::mem::take(&mut self.is_killed_on_drop) {
            let kill = if self.leads_group { kill_process_group } else { kill_process };
            _ = kill(pid, rustix::process::Signal::KILL);
        }
        if self.reap().is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock) {
            // Without a thread, the zombie stays until this process ends.
            _ = in_background(move || drop(uninterrupted(|| waitpid(Some(pid), WaitOptions::empty()))));
        }
    }
}

pub(crate) fn kill(pid: u32, signal: Option<Signal>) -> io::Result<()> {
    let pid = nix::unistd::Pid::from_raw(checked_pid(pid)?.as_raw_nonzero().get());
    Ok(nix::sys::signal::kill(pid, signal.map(signals::native).transpose()?)?)
}

pub(crate) fn kill_group(id: u32, signal: Option<Signal>) -> io::Result<bool> {
    // To the kernel, group 1 is every process.
    let id = i32::try_from(id).ok().filter(|&id| id > 1).ok_or_else(|| invalid("that is not the id of a group"))?;
    match nix::sys::signal::killpg(nix::unistd::Pid::from_raw(id), signal.map(signals::native).transpose()?) {
        Err(nix::errno::Errno::ESRCH) => Ok(false),
        // macOS says this of a group that has only zombies.
        Err(nix::errno::Errno::EPERM) if cfg!(target_vendor = "apple") => Ok(false),
        sent => Ok(sent.map(|()| true)?),
    }
}

/// What the outcome of signal 0 says about its target.
pub(crate) fn found(sent: io::Result<bool>) -> io::Result<bool> {
    sent.or_else(|error| match error.raw_os_error() {
        Some(libc::EPERM) => Ok(true),
        Some(libc::ESRCH) => Ok(false),
        _ => Err(error),
    })
}

/// To the kernel, zero and the negative numbers are whole groups of processes.
fn checked_pid(pid: u32) -> io::Result<Pid> {
    i32::try_from(pid).ok().and_then(Pid::from_raw).ok_or_else(|| invalid("that is not a process id"))
}

fn in_background(wait: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name("phaseloop-child".into()).stack_size(64 * 1024).spawn(wait).map(drop)
}
