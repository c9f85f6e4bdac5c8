//! Child processes. Each is waited for by its own id, so `SIGCHLD` and the host's children are left alone.

use crate::{invalid, signals, uninterrupted};
use command_fds::{CommandFdExt, FdMapping};
use nix::sys::signal::{SIGPIPE, SigHandler, SigSet};
use phaseloop_core::process::{ExitStatus, Stdio};
use phaseloop_core::scheduler::Program;
use phaseloop_core::signal::Signal;
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::{io, process, thread};

/// A child that has not been reaped. If it is dropped, a thread waits for it.
pub(crate) struct Child {
    pid: u32,
    process: Option<process::Child>,
}

impl Child {
    /// Also gives our ends of its pipes.
    pub(crate) fn spawn(program: &Program) -> io::Result<(Self, [Option<OwnedFd>; 3])> {
        let mut process = command(program)?.spawn()?;
        let process::Child { stdin, stdout, stderr, .. } = &mut process;
        let pipes = [stdin.take().map(Into::into), stdout.take().map(Into::into), stderr.take().map(Into::into)];
        Ok((Self { pid: process.id(), process: Some(process) }, pipes))
    }

    pub(crate) fn pid(&self) -> u32 {
        self.pid
    }

    /// A descriptor that becomes readable when the child has exited. It does not reap the child.
    pub(crate) fn exit_descriptor(&self) -> io::Result<OwnedFd> {
        let pid = checked_pid(self.pid)?;
        #[cfg(target_os = "linux")]
        if let Ok(pidfd) = rustix::process::pidfd_open(pid, rustix::process::PidfdFlags::empty()) {
            return Ok(pidfd);
        }
        let (exited, is_running) = io::pipe()?;
        in_background(move || {
            _ = uninterrupted(|| waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT));
            drop(is_running);
        })?;
        Ok(exited.into())
    }

    pub(crate) fn kill(&self, signal: Signal) -> io::Result<()> {
        if self.process.is_some() { kill(self.pid, signal) } else { Ok(()) }
    }

    pub(crate) fn reap(&mut self) -> io::Result<ExitStatus> {
        let status = self.process.take().ok_or(rustix::io::Errno::CHILD)?.wait()?;
        let by_signal = |number| signals::by_number(number).map_or(ExitStatus::OtherSignal(number), ExitStatus::Signal);
        Ok(status.signal().map_or(ExitStatus::Code(status.code().unwrap_or_default()), by_signal))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if let Some(mut process) = self.process.take()
            && let Ok(None) = process.try_wait()
        {
            // Without a thread, the zombie stays until this process ends.
            _ = in_background(move || drop(process.wait()));
        }
    }
}

pub(crate) fn kill(pid: u32, signal: Signal) -> io::Result<()> {
    let pid = nix::unistd::Pid::from_raw(checked_pid(pid)?.as_raw_nonzero().get());
    Ok(nix::sys::signal::kill(pid, signals::native(signal)?)?)
}

pub(crate) fn kill_group(id: u32, signal: Signal) -> io::Result<bool> {
    // To the kernel, group 1 is every process.
    let id = i32::try_from(id).ok().filter(|&id| id > 1).ok_or_else(|| invalid("that is not the id of a group"))?;
    match nix::sys::signal::killpg(nix::unistd::Pid::from_raw(id), signals::native(signal)?) {
        Err(nix::errno::Errno::ESRCH) => Ok(false),
        sent => Ok(sent.map(|()| true)?),
    }
}

/// To the kernel, zero and the negative numbers are whole groups of processes.
fn checked_pid(pid: u32) -> io::Result<Pid> {
    i32::try_from(pid).ok().and_then(Pid::from_raw).ok_or_else(|| invalid("that is not a process id"))
}

fn in_background(wait: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name("phaseloop-child".into()).stack_size(64 * 1024).spawn(wait).map(drop)
}

fn command(program: &Program) -> io::Result<process::Command> {
    let mut command = process::Command::new(&program.name);
    command.args(&program.args);
    if program.clears_env {
        command.env_clear();
    }
    for (name, value) in &program.env {
        if name.is_empty() || name.as_bytes().contains(&b'=') {
            return Err(invalid(format!("{name:?} is not the name of an environment variable")));
        }
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    let standard = |number: u16| match (program.descriptors.get(&number), program.stdio[usize::from(number)]) {
        (Some(fd), _) => fd.try_clone().map(process::Stdio::from),
        (None, Some(Stdio::Piped)) => Ok(process::Stdio::piped()),
        (None, Some(Stdio::Null)) => Ok(process::Stdio::null()),
        (None, _) => Ok(process::Stdio::inherit()),
    };
    command.stdin(standard(0)?).stdout(standard(1)?).stderr(standard(2)?);
    let further = program
        .descriptors
        .range(3..)
        .map(|(&number, fd)| fd.try_clone().map(|parent_fd| FdMapping { parent_fd, child_fd: number.into() }));
    let further = further.collect::<io::Result<Vec<_>>>()?;
    // Even an empty mapping would make std fork, which is slower.
    if !further.is_empty() {
        command.fd_mappings(further).map_err(io::Error::other)?;
    }
    if let Some(name) = &program.arg0 {
        command.arg0(name);
    }
    if let Some(dir) = &program.dir {
        command.current_dir(dir);
    }
    if program.has_own_group {
        command.process_group(0);
    }
    if let Some(uid) = program.uid {
        command.uid(uid);
    }
    if let Some(gid) = program.gid {
        command.gid(gid);
    }
    clear_signals(&mut command)?;
    Ok(command)
}

/// A signal that is ignored or blocked stays so across `exec`, and `kill` could not end the child with it.
#[expect(unsafe_code)]
fn clear_signals(command: &mut process::Command) -> io::Result<()> {
    let is_ignored = |signal| signals::disposition(signal as i32).is_ok_and(|handler| handler == libc::SIG_IGN);
    // std sees to `SIGPIPE`, which it ignores itself.
    let ignored: SigSet = SigSet::all().iter().filter(|&signal| signal != SIGPIPE && is_ignored(signal)).collect();
    // A hook makes std fork, which is slower.
    if ignored.iter().chain(&SigSet::thread_get_mask()?).next().is_none() {
        return Ok(());
    }
    // SAFETY: the hook installs no handler, allocates nothing, and makes only async-signal-safe calls.
    unsafe {
        command.pre_exec(move || {
            ignored.iter().try_for_each(|ignored| nix::sys::signal::signal(ignored, SigHandler::SigDfl).map(drop))?;
            Ok(SigSet::empty().thread_set_mask()?)
        });
    }
    Ok(())
}
