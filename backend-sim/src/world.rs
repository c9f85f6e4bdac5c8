//! The state that all loops of a simulation share, and the things that are yet to happen in it.

use crate::call::{Call, Finished, UserCode};
use crate::clock::Clock;
use crate::fs::{Disk, Watched};
use crate::net::{Datagram, Listener, Network, Packet, Stream, Udp};
use crate::schedule::{Chooser, Generator, Subject};
use crate::turns::Threads;
use crate::{Completion, NAME, Settings, codes, errno};
use phaseloop_scheduler::internal::{Key, Table};
use phaseloop_scheduler::{OpId, Readiness, Signal, unsupported};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::task::Wake;

pub(crate) struct World {
    pub(crate) clock: Arc<Clock>,
    pub(crate) chooser: Chooser,
    /// Apart from the chooser's, so that drawing a number changes no order.
    pub(crate) numbers: Generator,
    pub(crate) script: VecDeque<Completion>,
    /// By time, and then in the order of planning.
    agenda: BTreeMap<(u64, u64), Action>,
    planned: u64,
    pub(crate) loops: Table<Loop>,
    pub(crate) threads: Threads,
    pub(crate) objects: Table<Object>,
    pub(crate) network: Network,
    pub(crate) disk: Disk,
    pub(crate) steps_left: u64,
    /// Why the world has ended. Each loop then fails at its next step.
    pub(crate) failure: Option<(io::ErrorKind, String)>,
    /// What the program has asked for that cannot be simulated.
    pub(crate) refused: Option<String>,
    /// Another runtime that some loop has.
    pub(crate) guest: Option<&'static str>,
}

/// What the world knows about one event loop.
#[derive(Default)]
pub(crate) struct Loop {
    pub(crate) notified: Arc<Notified>,
    /// The events that it is owed.
    pub(crate) armed: FxHashMap<Key, Readiness>,
    pub(crate) calls: FxHashMap<OpId, Call>,
    /// For the next batch.
    pub(crate) finished: VecDeque<Finished>,
    /// Calls whose time has come, for the loop to run outside the lock.
    pub(crate) due: VecDeque<UserCode>,
    /// When each thread of each lane is next free.
    pub(crate) lanes: [Vec<u64>; 3],
    pub(crate) workers: usize,
}

#[derive(Default)]
pub(crate) struct Notified(pub(crate) AtomicBool);

impl Wake for Notified {
    fn wake(self: Arc<Self>) {
        self.0.store(true, SeqCst);
    }
}

/// What an `IoId` stands for.
pub(crate) struct Object {
    pub(crate) owner: Key,
    pub(crate) body: Body,
    /// Counts the things that have been planned, as of its latest news. Sockets are served in that order.
    pub(crate) news: u64,
}

pub(crate) enum Body {
    Stream(Box<Stream>),
    Listener(Box<Listener>),
    Udp(Box<Udp>),
    Signals(VecDeque<Signal>),
    Notices(Arc<Mutex<Watched>>, Subject),
    /// Standard input, which is empty, or standard output or error.
    Standard(u8),
}

pub(crate) enum Action {
    /// A call on the pool of a loop takes effect.
    CarryOut(Key, OpId),
    Report(Key, Finished),
    Packet(Packet),
    Datagram(Datagram),
}

macro_rules! accessors {
    ($($name:ident: $variant:ident -> $type:ty;)*) => {$(
        pub(crate) fn $name(&mut self, key: Key) -> io::Result<&mut $type> {
            match self.objects.get_mut(key).map(|object| &mut object.body) {
                Some(Body::$variant(body)) => Ok(body),
                other => Err(errno(if other.is_some() { codes::ENOTSOCK } else { codes::EBADF })),
            }
        }
    )*};
}

impl World {
    pub(crate) fn new(clock: Arc<Clock>, chooser: Chooser, seed: u64, settings: &Settings) -> Self {
        let (script, agenda, planned, loops, threads, objects, network, failure, refused) = Default::default();
        let (numbers, steps_left, disk) =
            (Generator(!seed), settings.budget, Disk::new(clock.clone(), settings.disk_space));
        Self {
            clock,
            chooser,
            numbers,
            script,
            agenda,
            planned,
            loops,
            threads,
            objects,
            network,
            disk,
            steps_left,
            failure,
            refused,
            guest: None,
        }
    }

    accessors! {
        stream: Stream -> Stream;
        listener: Listener -> Listener;
        udp: Udp -> Udp;
        signals: Signals -> VecDeque<Signal>;
    }

    pub(crate) fn add(&mut self, owner: Key, body: Body) -> Key {
        self.objects.insert(Object { owner, body, news: 0 })
    }

    pub(crate) fn has_news(&mut self, key: Key) {
        self.planned += 1;
        self.objects.get_mut(key).into_iter().for_each(|object| object.news = self.planned);
    }

    pub(crate) fn plan(&mut self, time: u64, action: Action) {
        self.planned += 1;
        self.agenda.insert((time, self.planned), action);
    }

    pub(crate) fn next_action(&self) -> Option<u64> {
        self.agenda.first_key_value().map(|(&(time, _), _)| time)
    }

    pub(crate) fn take_due_action(&mut self) -> Option<(u64, Action)> {
        let ((time, _), action) = self.has_due_action().then(|| self.agenda.pop_first())??;
        Some((time, action))
    }

    #[inline]
    pub(crate) fn has_due_action(&self) -> bool {
        self.agenda.first_key_value().is_some_and(|(&(time, _), _)| time <= self.clock.now())
    }

    pub(crate) fn close(&mut self, key: Key) {
        let Some(Object { owner, body, .. }) = self.objects.remove(key) else { return };
        self.loops[owner.slot()].armed.remove(&key);
        match body {
            Body::Stream(stream) => self.close_stream(key, *stream),
            Body::Listener(listener) => self.close_listener(key, *listener),
            _ => {}
        }
        self.network.forget(key);
    }

    pub(crate) fn remove_loop(&mut self, owner: Key) -> Option<Loop> {
        let owned = self.objects.slots().filter(|(_, object)| object.owner == owner);
        Vec::from_iter(owned.filter_map(|(slot, _)| self.objects.key_at(slot)))
            .into_iter()
            .for_each(|key| self.close(key));
        self.loops.remove(owner)
    }

    /// Spends the budget, and fails once the world has ended.
    pub(crate) fn step(&mut self) -> io::Result<()> {
        self.steps_left = self.steps_left.saturating_sub(1);
        if self.steps_left == 0 {
            self.fail(io::ErrorKind::TimedOut, "the program does not end: it has spent its budget of steps");
        }
        self.failure.as_ref().map_or(Ok(()), |(kind, message)| Err(io::Error::new(*kind, message.clone())))
    }

    /// All threads wait, and nothing is planned.
    pub(crate) fn fail_at_standstill(&mut self) {
        let Some(guest) = self.guest else {
            return self.fail(io::ErrorKind::Deadlock, "the program hangs: it waits, and nothing can happen any more");
        };
        let refusal = self.refuse(&format!("waiting for the sockets or timers of {guest}"));
        self.fail(refusal.kind(), &format!("the program seems to wait for {guest}: {refusal}"));
    }

    pub(crate) fn fail(&mut self, kind: io::ErrorKind, message: &str) {
        self.failure.get_or_insert_with(|| (kind, message.into()));
    }

    /// Remembers that something could not be simulated, since the program may swallow the error.
    pub(crate) fn refuse(&mut self, what: &str) -> io::Error {
        let refusal = unsupported(NAME, what);
        self.refused.get_or_insert_with(|| refusal.to_string());
        refusal
    }
}
