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
    fn add_pipe(&mut self, pipe: OwnedFd, purpose: Option<Purpose>) -> io::Result<IoId> {
        rustix::io::ioctl_fionbio(&pipe, true)?;
        self.add(pipe, Medium::OWN_PIPE, purpose)
    }
}

impl<P: Poller> Processes for Handles<P> {
    fn spawn(&mut self, program: &Program) -> io::Result<Spawned> {
        let (pid, ends) = spawn::spawn(program)?;
        let (child, mut pipes) = (Child::new(pid), [None; 3]);
        let add_all = || {
            for (pipe, end) in pipes.iter_mut().zip(ends) {
                *pipe = end.map(|end| self.add_pipe(end, None)).transpose()?;
            }
            self.add(child.exit_descriptor()?, Medium::OWN_PIPE, None)
        };
        match add_all() {
            Ok(io) => {
                self.polled(io)?.purpose = Some(Purpose::Child(child).into());
                Ok(Spawned { io, pid: pid.as_raw_nonzero().get() as u32, pipes })
            }
            // The caller learns that it did not start, so it must not run on.
            Err(error) => {
                pipes.into_iter().flatten().for_each(|pipe| drop(self.remove(pipe)));
                _ = rustix::process::kill_process(pid, rustix::process::Signal::KILL);
                Err(error)
            }
        }
    }

    fn reap(&mut self, child: IoId) -> io::Result<ExitStatus> {
        if let Some(Purpose::Child(child)) = self.purpose(child) { child.reap() } else { Err(bad_id()) }
    }

    fn kill(&mut self, pid: u32, signal: Signal) -> io::Result<()> {
        child::kill(pid, signal)
    }

    fn kill_group(&mut self, id: u32, signal: Signal) -> io::Result<bool> {
        child::kill_group(id, signal)
    }

    fn open_signals(&mut self) -> io::Result<IoId> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&writer, true)?;
        self.add_pipe(reader.into(), Some(Purpose::Catcher(Catcher::new(writer.into()))))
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
