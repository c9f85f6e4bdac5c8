//! Finding what holds the loop. It reads the same tables that decide whether the loop is alive.

use super::{Holder, HolderKind, Holders, Site};
use crate::error::loop_is_gone;
use crate::run::current;
use crate::run::state::Core;
use crate::scheduler::{IoId, Op};
use crate::threads::mailbox::Mailbox;
use crate::time::Instant;
use crossbeam_channel::{Receiver, RecvTimeoutError};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

/// Lists what holds the current loop. From another thread, use [`Remote::holders`](crate::Remote::holders).
#[track_caller]
pub fn holders() -> Holders {
    current::get("holders").holders()
}

/// Asks a loop from another thread, and does not hold it.
#[derive(Clone)]
pub struct Inspector(pub(crate) Arc<Mailbox>);

impl Inspector {
    /// The answer comes when the loop's current callback has returned.
    pub fn ask(&self) -> Receiver<Holders> {
        let (sender, answer) = crossbeam_channel::bounded(1);
        self.0.ask(sender);
        answer
    }

    pub(crate) fn holders(&self, limit: Duration) -> io::Result<Holders> {
        self.ask().recv_timeout(limit).map_err(|error| match error {
            RecvTimeoutError::Disconnected => loop_is_gone(),
            RecvTimeoutError::Timeout => {
                io::Error::new(io::ErrorKind::TimedOut, "the event loop does not answer: it is blocked, or not running")
            }
        })
    }
}

impl fmt::Debug for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspector").finish_non_exhaustive()
    }
}

/// On whose behalf an operation or a hold keeps the loop.
#[derive(Clone, Copy)]
pub(crate) enum Subject {
    /// A resource, which describes itself.
    Io(IoId),
    Other(&'static (HolderKind, &'static str)),
}

impl Subject {
    pub(crate) const KEEP_ALIVE: Self = Self::Other(&(HolderKind::KeepAlive, "a keep_alive()"));
    pub(crate) const MAIN_FUTURE: Self = Self::Other(&(HolderKind::KeepAlive, "the future of block_on"));
    pub(crate) const PORT: Self = Self::Other(&(HolderKind::Port, "a port that is listened to"));
    pub(crate) const FULL_PORT: Self = Self::Other(&(HolderKind::Port, "a full port that a sender waits for"));
    pub(crate) const SIGNALS: Self = Self::Other(&(HolderKind::Signals, "a signal listener"));

    #[inline]
    pub(crate) fn of(op: &Op) -> Self {
        match *op {
            Op::Accept { io, .. } | Op::Receive { io, .. } | Op::ReceiveFrom { io, .. } => Self::Io(io),
            Op::Send { io, .. } | Op::Ready(io, _) => Self::Io(io),
            Op::Connect { .. } => Self::Other(&(HolderKind::Request, "a connect")),
            Op::File(_) => Self::Other(&(HolderKind::Request, "a file call")),
            Op::Lookup(_) => Self::Other(&(HolderKind::Request, "a lookup")),
            Op::Job(_) => Self::Other(&(HolderKind::Request, "a job")),
            Op::Worker(_) => Self::Other(&(HolderKind::Worker, "a worker")),
        }
    }
}

/// A slot of one of the loop's tables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Born {
    Timer(u32),
    Operation(u32),
    Resource(u32),
}

impl Core {
    /// Answers the threads that have asked. No table may be borrowed.
    #[cold]
    pub(crate) fn answer_questions(&self) {
        let askers = self.mailbox.take_questions();
        if !askers.is_empty() {
            let holders = self.holders();
            askers.into_iter().for_each(|asker| _ = asker.send(holders.clone()));
        }
    }

    pub(crate) fn holders(&self) -> Holders {
        let now = self.birth_time();
        let holder = |kind, details, born: Option<Instant>, site: Site| Holder {
            kind,
            details,
            age: now.zip(born).map(|(now, born)| now - born),
            site,
        };
        let birth =
            |born| self.watched.as_ref().and_then(|watched| watched.births.borrow().get(&born).cloned()).unzip();

        // Reading a simulator's own clock would move it.
        let clock = self.scheduler().virtual_clock();
        let (clock, mut holders) = (clock.map_or_else(|| self.now(), |clock| clock()), Vec::new());
        for (slot, site, details) in self.timers.borrow().holders(clock) {
            holders.push(holder(HolderKind::Timer, details, birth(Born::Timer(slot)).0, site));
        }
        for site in self.immediates.borrow().holders() {
            holders.push(holder(HolderKind::Immediate, "an immediate".into(), None, site));
        }
        for (site, born) in self.mailbox.remotes() {
            holders.push(holder(HolderKind::Remote, "a Remote".into(), born, site));
        }

        let (resources, operations, holds) = (self.resources.borrow(), self.operations.borrow(), self.holds.borrow());
        let mut unlisted = FxHashMap::from_iter(resources.slots().map(|(slot, it)| (it.registration().io, (slot, it))));
        let operations =
            operations.holders().map(|(slot, subject, site)| (subject, site, birth(Born::Operation(slot))));
        let holds = holds.values().map(|hold| (hold.subject, hold.site, (hold.born, None)));
        for (subject, site, (born, details)) in operations.chain(holds) {
            holders.extend(match subject {
                Subject::Other(&(kind, name)) => Some(holder(kind, details.unwrap_or(name.into()), born, site)),
                Subject::Io(io) => unlisted.remove(&io).map(|(slot, resource)| {
                    let (kind, details) = resource.describe();
                    holder(kind, details, birth(Born::Resource(slot)).0, resource.registration().site)
                }),
            });
        }
        Holders::new(holders)
    }
}
