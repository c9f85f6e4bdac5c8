//! A process from its start to its close.

use crate::handle::{Counted, Handle, Registration};
#[cfg(unix)]
use crate::os::unix::{Channel, UnixStream};
use crate::stream::{PipeStream, Sides};
use phaseloop_core::Request;
use phaseloop_core::diagnostics::HolderKind;
use phaseloop_core::internal::{Core, Local, Outcome, Resource, Visit, during};
use phaseloop_scheduler::{ExitStatus, Program, Readiness, Signal, Site, Spawned};
use std::cell::Cell;
use std::ffi::OsString;
use std::rc::Rc;
use std::{fmt, io};

/// A process that has been started. It holds the loop until it exits.
///
/// Clones share the process. Dropping the last, or the loop, leaves the process running unless
/// [`kill_on_drop`](super::Command::kill_on_drop) is set, and it is still reaped when it exits. Dropping also closes those of its
/// pipes that have neither another handle nor a data callback.
#[derive(Clone)]
pub struct Child {
    /// Its standard input, if that is piped. [`end`](PipeStream::end) it, or drop it, to end the input.
    pub stdin: Option<PipeStream>,
    /// Its standard output, if that is piped. A child whose output is not read comes to a halt.
    pub stdout: Option<PipeStream>,
    /// Its standard error, if that is piped.
    pub stderr: Option<PipeStream>,
    /// The channel to it, if [it has one](super::Command::channel).
    #[cfg(unix)]
    pub channel: Option<Channel>,
    process: Local<Handle<Process>>,
}

struct Process {
    registration: Registration,
    pid: u32,
    name: OsString,
    leads_group: bool,
    /// Until the kill has been sent.
    is_killed_on_drop: Cell<bool>,
    is_referenced: Cell<bool>,
    open_outputs: Cell<u8>,
    exited: Outcome<ExitStatus>,
    closed: Outcome<ExitStatus>,
}

impl Child {
    #[track_caller]
    pub(super) fn open(core: &Core, spawned: Spawned, program: &Program) -> io::Result<Self> {
        let (&Spawned { io, pid, pipes, .. }, site) = (&spawned, Site::caller());
        let (open_outputs, exited, closed) = Default::default();
        let process = Handle::register(core, io, site, |registration| Process {
            registration,
            pid,
            name: program.name.clone(),
            leads_group: program.leads_group(),
            is_killed_on_drop: program.is_killed_on_drop.into(),
            is_referenced: true.into(),
            open_outputs,
            exited,
            closed,
        });
        process.registration.hold_loop(core, true);
        let open_output = |io| {
            let (pipe, process) = (PipeStream::open_sides(core, io, site, Sides::Read), process.uncounted());
            process.open_outputs.update(|open| open + 1);
            pipe.after_close(Core::callback(site, move |core| {
                process.open_outputs.update(|open| open - 1);
                process.close_if_done(core);
            }));
            pipe
        };
        let stdin = pipes[0].map(|io| PipeStream::open_sides(core, io, site, Sides::Write));
        Ok(Self {
            stdin,
            stdout: pipes[1].map(open_output),
            stderr: pipes[2].map(open_output),
            #[cfg(unix)]
            channel: match spawned.channel {
                Some(io) => Some(Channel::new(UnixStream::open(core, io, site))?),
                None => None,
            },
            process: Local::new(core.id(), process),
        })
    }

    /// Does what dropping the last handle does.
    pub(super) fn let_go(&self, core: &Core) {
        self.process.uncounted().on_release(core);
    }

    /// Its process id.
    pub fn id(&self) -> u32 {
        self.process.pid
    }

    /// Sends it a signal. Once it has exited this does nothing, so it never reaches a process that has reused the id.
    pub fn kill(&self, signal: Signal) -> io::Result<()> {
        if self.status().is_some()
            || (self.process.exited.get().is_some() && self.process.registration.owner.get().is_some())
        {
            return Ok(());
        }
        let sent = self.process.registration.ask(|scheduler, _| scheduler.processes()?.kill(self.id(), signal));
        sent.map_err(|error| during(format_args!("send {signal} to process {}", self.id()), error))
    }

    /// Ends in the poll phase when it has exited, like Node's `exit` event. Some of its output may be still to come.
    ///
    /// Cancelling this, or [`closed`](Self::closed), leaves the process running.
    pub fn wait(&self) -> Request<ExitStatus> {
        self.process.exited.request(self.process.registration.owner)
    }

    /// Ends when it has exited, and its piped output and error have each been read to the end or closed, like Node's
    /// `close` event.
    pub fn closed(&self) -> Request<ExitStatus> {
        self.process.closed.request(self.process.registration.owner)
    }

    /// How it ended, if that has been reported.
    pub fn status(&self) -> Option<ExitStatus> {
        self.process.exited.get()?.ok()
    }

    /// Sets whether the process holds the loop, as it does at first. Its pipes have settings of their own.
    pub fn set_ref(&self, referenced: bool) {
        self.process.is_referenced.set(referenced);
        if let Some(core) = self.process.registration.core() {
            self.process.registration.hold_loop(&core, self.has_ref());
        }
    }

    /// Whether the process holds the loop.
    pub fn has_ref(&self) -> bool {
        self.process.is_referenced.get() && self.process.exited.get().is_none()
    }
}

impl Process {
    fn close_if_done(&self, core: &Core) {
        if let (0, Some(status)) = (self.open_outputs.get(), self.exited.get()) {
            // The id of a group is ours only until then.
            if !(self.leads_group && self.is_killed_on_drop.get()) {
                self.registration.close(core);
            }
            self.closed.settle(status);
        }
    }
}

impl Counted for Process {
    fn registration(&self) -> &Registration {
        &self.registration
    }

    fn on_release(self: Rc<Self>, core: &Core) {
        if self.is_killed_on_drop.take() {
            // Nothing more can be done about one that has become another user.
            _ = self.registration.ask(|scheduler, _| match (self.leads_group, self.exited.get()) {
                (true, _) => scheduler.processes()?.kill_group(self.pid, Signal::Kill).map(drop),
                (false, None) => scheduler.processes()?.kill(self.pid, Signal::Kill),
                (false, Some(_)) => Ok(()),
            });
            self.close_if_done(core);
        }
    }
}

impl Resource for Process {
    fn describe(&self) -> (HolderKind, String) {
        (HolderKind::Child, format!("the child {:?}, process {}", self.name, self.pid))
    }

    fn visit(self: Rc<Self>, core: &Core, news: Readiness) -> Visit {
        if !news.readable || self.exited.get().is_some() {
            return Visit::Over;
        }
        let status = self.registration.ask(|scheduler, io| scheduler.processes()?.reap(io));
        if status.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock) {
            return Visit::Over;
        }
        self.registration.hold_loop(core, false);
        self.exited.settle(status.map_err(|error| during(format_args!("wait for process {}", self.pid), error)));
        self.close_if_done(core);
        Visit::Delivered
    }

    fn abandon(&self) {
        self.registration.abandon();
        self.exited.abandon();
        self.closed.abandon();
    }
}

impl fmt::Debug for Child {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Child").field("id", &self.id()).field("status", &self.status()).finish_non_exhaustive()
    }
}
