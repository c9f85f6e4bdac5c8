//! Children and signals.

use super::table::{Handles, Purpose, bad_id};
use crate::child::{self, Child};
use crate::medium::Medium;
use crate::poller::Poller;
use crate::signals::{self, Catcher};
use crate::spawn;
use phaseloop_scheduler::{ExitStatus, IoId, Processes, Program, Signal, Spawned};
use std::io;
use std::os::fd::OwnedFd;

impl<P: Poller> Handles<P> {
    fn add_own(&mut self, fd: OwnedFd, medium: Medium, purpose: Option<Purpose>) -> io::Result<IoId> {
        rustix::io::ioctl_fionbio(&fd, true)?;
        if medium == Medium::OWN_TERMINAL { self.add_foreign(fd, medium) } else { self.add(fd, medium, purpose) }
    }
}

impl<P: Poller> Processes for Handles<P> {
    fn spawn(&mut self, program: &Program) -> io::Result<Spawned> {
        let (pid, ends) = spawn::spawn(program, program.input.map(|io| self.fd(io)).transpose()?)?;
        let (child, mut ours) = (Child::new(pid, program), [None; 4]);
        let standard = if program.terminal.is_some() { Medium::OWN_TERMINAL } else { Medium::OWN_PIPE };
        let add_all = || {
            for ((io, end), medium) in ours.iter_mut().zip(ends).zip([standard, standard, standard, Medium::Socket]) {
                *io = end.map(|end| self.add_own(end, medium, None)).transpose()?;
            }
            self.add(child.exit_descriptor()?, Medium::OWN_PIPE, None)
        };
        match add_all() {
            Ok(io) => {
                self.polled(io)?.purpose = Some(Purpose::Child(child).into());
                let [pipes @ .., channel] = ours;
                Ok(Spawned { io, pid: pid.as_raw_nonzero().get() as u32, pipes, channel })
            }
            // The caller learns that it did not start, so it must not run on.
            Err(error) => {
                ours.into_iter().flatten().for_each(|io| drop(self.remove(io)));
                _ = rustix::process::kill_process(pid, rustix::process::Signal::KILL);
                Err(error)
            }
        }
    }

    fn reap(&mut self, child: IoId) -> io::Result<ExitStatus> {
        if let Some(Purpose::Child(child)) = self.purpose(child) { child.reap() } else { Err(bad_id()) }
    }

    fn kill(&mut self, pid: u32, signal: Signal) -> io::Result<()> {
        child::kill(pid, Some(signal))
    }

    fn kill_group(&mut self, id: u32, signal: Signal) -> io::Result<bool> {
        child::kill_group(id, Some(signal))
    }

    fn exists(&mut self, pid: u32) -> io::Result<bool> {
        child::found(child::kill(pid, None).map(|()| true))
    }

    fn group_exists(&mut self, id: u32) -> io::Result<bool> {
        child::found(child::kill_group(id, None))
    }

    fn open_signals(&mut self) -> io::Result<IoId> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&writer, true)?;
        self.add_own(reader.into(), Medium::OWN_PIPE, Some(Purpose::Catcher(Catcher::new(writer.into()))))
    }

    fn catch(&mut self, queue: IoId, signal: Signal) -> io::Result<()> {
        if let Some(Purpose::Catcher(catcher)) = self.purpose(queue) { catcher.start(signal) } else { Err(bad_id()) }
    }

    fn stop_catching(&mut self, queue: IoId, signal: Signal) {
        if let Some(Purpose::Catcher(catcher)) = self.purpose(queue) {
            catcher.stop(signal);
        }
    }

    fn take_signals(&mut self, queue: IoId) -> io::Result<Vec<Signal>> {
        signals::take(self.fd(queue)?)
    }
}
