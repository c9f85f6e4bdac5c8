//! Children and signals.

use super::table::{Entry, Handles, bad_id};
use crate::child::{Child, OurEnd};
use crate::control::{self, Catcher};
use crate::groups;
use crate::pipe::Pipe;
use phaseloop_scheduler::{ExitStatus, IoId, Processes, Program, Signal, Spawned};
use std::io;
use std::os::windows::io::AsRawHandle;

impl Handles {
    fn add_end(&mut self, end: OurEnd) -> io::Result<IoId> {
        self.add(|bell| match end {
            OurEnd::Overlapped(pipe) => {
                bell.attach(pipe.as_raw_handle()).map(|()| Entry::Pipe(Pipe::new(pipe, "".into(), bell).into()))
            }
            OurEnd::ForNextChild(pipe) => Ok(Entry::ForNextChild(pipe)),
        })
    }

    fn catcher(&mut self, queue: IoId) -> io::Result<&Catcher> {
        if let Entry::Signals(catcher) = self.get(queue)? { Ok(catcher) } else { bad_id() }
    }
}

impl Processes for Handles {
    fn spawn(&mut self, program: &Program) -> io::Result<Spawned> {
        let input = match program.input.map(|io| self.get(io)).transpose()? {
            Some(Entry::ForNextChild(pipe)) => Some(pipe.try_clone()?),
            Some(_) => return bad_id(),
            None => None,
        };
        let (mut pid, mut ends, mut pipes) = (0, [None, None, None], [None; 3]);
        let io = self.add(|bell| {
            let child;
            (child, ends) = Child::start(program, input, bell)?;
            pid = child.id();
            Ok(Entry::Child(child.into()))
        })?;
        let added = pipes
            .iter_mut()
            .zip(ends)
            .try_for_each(|(pipe, end)| end.map(|end| self.add_end(end)).transpose().map(|io| *pipe = io));
        if let Err(error) = added {
            // The caller learns that it did not start, so it must not run on.
            _ = groups::kill(pid, Signal::Kill);
            pipes.into_iter().flatten().chain([io]).for_each(|io| drop(self.table.remove(io.0)));
            return Err(error);
        }
        Ok(Spawned { io, pid, pipes, channel: None })
    }

    fn reap(&mut self, child: IoId) -> io::Result<ExitStatus> {
        if let Entry::Child(child) = self.get(child)? { child.reap() } else { bad_id() }
    }

    fn kill(&mut self, pid: u32, signal: Signal) -> io::Result<()> {
        if pid == std::process::id() && control::deliver(signal) { Ok(()) } else { groups::kill(pid, signal) }
    }

    fn kill_group(&mut self, id: u32, signal: Signal) -> io::Result<bool> {
        groups::kill_group(id, signal)
    }

    fn exists(&mut self, pid: u32) -> io::Result<bool> {
        groups::exists(pid)
    }

    fn group_exists(&mut self, id: u32) -> io::Result<bool> {
        Ok(groups::group_exists(id))
    }

    fn open_signals(&mut self) -> io::Result<IoId> {
        self.add(|bell| Catcher::new(bell).map(Entry::Signals))
    }

    fn catch(&mut self, queue: IoId, signal: Signal) -> io::Result<()> {
        self.catcher(queue)?.start(signal)
    }

    fn stop_catching(&mut self, queue: IoId, signal: Signal) {
        _ = self.catcher(queue).map(|catcher| catcher.stop(signal));
    }

    fn take_signals(&mut self, queue: IoId) -> io::Result<Vec<Signal>> {
        self.catcher(queue)?.take()
    }
}
