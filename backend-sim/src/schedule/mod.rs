//! All that a real machine leaves open is a choice here. A schedule is the choices that are not the plain one.

mod chains;
mod explain;
mod random;

pub(crate) use chains::side_by_side;
pub(crate) use explain::{explain, parting};
pub(crate) use random::Generator;

use crate::Settings;
use phaseloop_scheduler::Site;
use phaseloop_stacks::Frame;
use random::Random;
use rustc_hash::FxHashMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// How long a request takes.
    Duration,
    /// How long after that it is reported.
    Lag,
    /// How long a packet travels.
    Latency,
    /// How long a worker is kept from running.
    Stall,
    /// How much time passes before a callback.
    Pause,
    /// How late a loop wakes from its sleep, as on a busy machine.
    Oversleep,
    /// Which of the sockets that are ready is served next.
    Order,
    /// After how many bytes a write arrives in two parts.
    Cut,
    ShortWrite,
    Reset,
    Refusal,
    Loss,
}

/// A request, a socket, a callback or a worker: what a choice is about.
#[derive(Clone, Default)]
pub(crate) struct Subject {
    priority: u8,
    /// Only in a run that is being recorded.
    name: Option<Arc<Name>>,
}

pub(crate) struct Name {
    identity: Identity,
    text: String,
}

/// What finds a subject again in another run, although other things have been delayed or left out: its sort, its line,
/// and how many like it came before.
type Identity = (&'static str, Option<Site>, u32);

/// The last number counts the subject's choices of that kind.
type Key = (Identity, Kind, u32);

#[derive(Clone)]
pub(crate) struct Choice {
    key: Key,
    value: u64,
    subject: Arc<Name>,
    /// The start of what a delayed packet carries.
    bytes: Vec<u8>,
}

/// Something that the program can see.
pub(crate) struct Moment {
    subject: Arc<Name>,
    verb: &'static str,
}

/// A task goes on after a wait at some lines of the user's.
pub(crate) struct Resumption {
    task: Arc<Name>,
    lines: Vec<Frame>,
    time: Duration,
    /// How many moments came before it.
    after: usize,
}

/// How much of a packet a reason shows.
const SHOWN_BYTES: usize = 40;

#[derive(Default)]
pub(crate) struct Record {
    pub(crate) choices: Vec<Choice>,
    moments: Vec<Moment>,
    resumptions: Vec<Resumption>,
    subjects: FxHashMap<(&'static str, Option<Site>), u32>,
    questions: FxHashMap<(Identity, Kind), u32>,
}

/// With neither a seed nor a schedule, each choice is the plain one.
#[derive(Default)]
pub(crate) struct Chooser {
    random: Option<Random>,
    schedule: FxHashMap<Key, u64>,
    pub(crate) record: Option<Record>,
    pub(crate) watches_tasks: bool,
    /// The priority of the event that is being handled, for the first thing that it causes.
    chain: Option<u8>,
}

impl Chooser {
    pub(crate) fn seeded(seed: u64, settings: Settings) -> Self {
        Self { random: Some(Random::new(seed, settings)), ..Self::default() }
    }

    pub(crate) fn following(schedule: &[Choice]) -> Self {
        Self { schedule: schedule.iter().map(|choice| (choice.key, choice.value)).collect(), ..Self::default() }
            .recording()
    }

    pub(crate) fn recording(self) -> Self {
        Self { record: Some(Record::default()), ..self }
    }

    /// Also records where tasks wait, which is slow.
    pub(crate) fn watching_tasks(self) -> Self {
        Self { watches_tasks: true, ..self.recording() }
    }

    /// Something that takes time, and carries on the current chain.
    pub(crate) fn cause(&mut self, sort: &'static str, site: Option<Site>, text: impl fmt::Display) -> Subject {
        let priority = self.chain.take().or_else(|| Some(self.random.as_mut()?.priority())).unwrap_or(0);
        Subject { priority, ..self.subject(sort, site, text) }
    }

    pub(crate) fn subject(&mut self, sort: &'static str, site: Option<Site>, text: impl fmt::Display) -> Subject {
        let name = self.record.as_mut().map(|record| {
            let number = count(record.subjects.entry((sort, site)).or_default());
            Arc::new(Name { identity: (sort, site, number), text: text.to_string() })
        });
        Subject { priority: 0, name }
    }

    /// A time in nanoseconds.
    pub(crate) fn time(&mut self, kind: Kind, subject: &Subject) -> u64 {
        self.choose(kind, subject, u64::MAX)
    }

    /// How long a packet with these bytes travels.
    pub(crate) fn latency(&mut self, subject: &Subject, bytes: &[u8]) -> u64 {
        let time = self.time(Kind::Latency, subject);
        if let Some(choice) = self.record.as_mut().filter(|_| time > 0).and_then(|record| record.choices.last_mut()) {
            choice.bytes = bytes[..bytes.len().min(SHOWN_BYTES + 1)].into();
        }
        time
    }

    pub(crate) fn note_resumption(&mut self, task: &Subject, lines: Vec<Frame>, time: Duration) {
        if let Some((record, task)) = self.record.as_mut().zip(task.name.clone()).filter(|_| !lines.is_empty()) {
            record.resumptions.push(Resumption { task, lines, time, after: record.moments.len() });
        }
    }

    pub(crate) fn happens(&mut self, kind: Kind, subject: &Subject) -> bool {
        self.choose(kind, subject, 2) == 1
    }

    /// A number below `end`.
    pub(crate) fn number(&mut self, kind: Kind, subject: &Subject, end: usize) -> usize {
        if end > 1 { self.choose(kind, subject, end as u64) as usize } else { 0 }
    }

    fn choose(&mut self, kind: Kind, subject: &Subject, end: u64) -> u64 {
        let drawn = self.random.as_mut().map_or(0, |random| random.draw(kind, subject.priority, end));
        let Some((record, name)) = self.record.as_mut().zip(subject.name.as_ref()) else { return drawn };
        let key = (name.identity, kind, count(record.questions.entry((name.identity, kind)).or_default()));
        let value = self.schedule.get(&key).map_or(drawn, |&value| value.min(end - 1));
        record.choices.extend((value > 0).then(|| Choice { key, value, subject: name.clone(), bytes: Vec::new() }));
        value
    }

    pub(crate) fn note(&mut self, subject: &Subject, verb: &'static str) {
        if let Some((record, name)) = self.record.as_mut().zip(subject.name.clone()) {
            record.moments.push(Moment { subject: name, verb });
        }
    }

    /// The program is about to hear of it.
    pub(crate) fn deliver(&mut self, subject: &Subject, verb: &'static str) {
        self.chain = Some(subject.priority);
        self.note(subject, verb);
    }
}

fn count(counter: &mut u32) -> u32 {
    *counter += 1;
    *counter
}
