//! A process from its start to its close.

use super::ExitStatus;
use crate::diagnostics::{HolderKind, Site};
use crate::error::during;
use crate::request::Request;
use crate::request::operations::Recipient;
use crate::request::outcome::Outcome;
use crate::resource::{Handle, Registration, Resource};
use crate::run::state::Core;
use crate::scheduler::{Control, Direction, Event, Op, OpId, Spawned};
use crate::signal::Signal;
use crate::stream::{PipeStream, Sides};
use std::cell::Cell;
use std::ffi::OsString;
use std::rc::Rc;
use std::{fmt, io};

/// A process that has been started. It holds the loop until it exits.
///
/// Dropping this, or the loop, leaves the process running, and it is still reaped when it exits. Dropping this also
/// closes those of its pipes that have neither another handle nor a data callback.
pub struct Child {
    /// Its standard input, if that is piped. [`end`](PipeStream::end) it, or drop it, to end the input.
    pub stdin: Option<PipeStream>,
    /// Its standard output, if that is piped. A child whose output is not read comes to a halt.
    pub stdout: Option<PipeStream>,
    /// Its standard error, if that is piped.
    pub stderr: Option<PipeStream>,
    process: Handle<Process>,
}

struct Process {
    registration: Registration,
    pid: u32,
    name: OsString,
    /// `None` once it has exited.
    wait: Cell<Option<OpId>>,
    is_referenced: Cell<bool>,
    open_outputs: Cell<u8>,
    exited: Outcome<ExitStatus>,
    closed: Outcome<ExitStatus>,
}

impl Child {
    pub(super) fn open(core: &Core, Spawned { io, pid, pipes }: Spawned, name: OsString, site: Site) -> Self {
        let (wait, open_outputs, exited, closed) = Default::default();
        let process = Handle::register(core, io, site, |registration| Process {
            registration,
            pid,
            name,
            wait,
            is_referenced: true.into(),
            open_outputs,
            exited,
            closed,
        });
        let recipient = Recipient::Resource(process.uncounted());
        process.wait.set(Some(core.submit(site, Op::Ready(io, Direction::Read), recipient)));
        let open_output = |io| {
            let (pipe, process) = (PipeStream::open_sides(core, io, site, Sides::Read), process.uncounted());
            process.open_outputs.update(|open| open + 1);
            pipe.after_close(Core::callback_with(site, move |core| {
                process.open_outputs.update(|open| open - 1);
                process.close_if_done(core);
            }));
            pipe
        };
        let stdin = pipes[0].map(|io| PipeStream::open_sides(core, io, site, Sides::Write));
        Self { stdin, stdout: pipes[1].map(open_output), stderr: pipes[2].map(open_output), process }
    }

    /// Its process id.
    pub fn id(&self) -> u32 {
        self.process.pid
    }

    /// Sends it a signal. Once it has exited this does nothing, so it never reaches a process that has reused the id.
    pub fn kill(&self, signal: Signal) -> io::Result<()> {
        if let Some(Ok(_)) = self.process.exited.get() {
            return Ok(());
        }
        let sent = self.process.registration.control(|io| Control::Kill(io, signal));
        sent.map_err(|error| during(format_args!("send {signal} to process {}", self.id()), error))?.into_done()
    }

    /// Ends in the poll phase when it has exited, like Node's `exit` event. Some of its output may be still to come.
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
        if let (Some(wait), Some(core)) = (self.process.wait.get(), self.process.registration.core()) {
            core.set_op_ref(wait, referenced);
        }
    }

    /// Whether the process holds the loop.
    pub fn has_ref(&self) -> bool {
        self.process.is_referenced.get() && self.process.wait.get().is_some()
    }
}

impl Process {
    fn close_if_done(&self, core: &Core) {
        if let (0, Some(status)) = (self.open_outputs.get(), self.exited.get()) {
            self.registration.close(core);
            self.closed.settle(status);
        }
    }
}

impl Resource for Process {
    fn registration(&self) -> &Registration {
        &self.registration
    }

    fn describe(&self) -> (HolderKind, String) {
        (HolderKind::Child, format!("the child {:?}, process {}", self.name, self.pid))
    }

    fn on_event(self: Rc<Self>, core: &Core, event: Event) {
        self.wait.set(None);
        let status = event.result.and_then(|_| self.registration.control(Control::Reap)?.into_exited());
        self.exited.settle(status.map_err(|error| during(format_args!("wait for process {}", self.pid), error)));
        self.close_if_done(core);
    }

    fn on_release(self: Rc<Self>, _: &Core) {}

    fn abandon(&self) {
        self.registration.abandon();
        self.wait.set(None);
        self.exited.abandon();
        self.closed.abandon();
    }
}

impl fmt::Debug for Child {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Child").field("id", &self.id()).field("status", &self.status()).finish_non_exhaustive()
    }
}
