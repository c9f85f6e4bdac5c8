//! A job, a file call or a lookup, on its way through a pool.

use crate::hosts::Hosts;
use crate::schedule::Subject;
use phaseloop_scheduler::{FileCall, Job, Lookup, OpId, Probe};
use std::any::Any;
use std::{fmt, io};

/// A call that has not taken effect.
pub(crate) struct Call {
    pub(crate) work: Work,
    pub(crate) scripted: Option<Scripted>,
    pub(crate) subject: Subject,
    pub(crate) starts_at: u64,
    pub(crate) lag: u64,
    pub(crate) probe: Option<Box<dyn Probe>>,
}

pub(crate) type Scripted = io::Result<Box<dyn Any + Send>>;

pub(crate) enum Work {
    Job(Job),
    File(FileCall),
    Lookup(Lookup),
}

/// Work that must not be done under the world's lock.
pub(crate) enum UserCode {
    Job(Job),
    /// It may call the user's resolver.
    Lookup(Lookup, Hosts),
    Script(Work, Scripted),
}

pub(crate) struct Finished {
    pub(crate) id: OpId,
    pub(crate) subject: Subject,
    pub(crate) probe: Option<Box<dyn Probe>>,
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Job(call) => call.fmt(f),
            Self::File(call) => call.fmt(f),
            Self::Lookup(call) => call.fmt(f),
        }
    }
}

impl UserCode {
    pub(crate) fn run(self) {
        match self {
            Self::Job(job) | Self::Script(Work::Job(job), Ok(_)) => job.run(&()),
            Self::Lookup(lookup, hosts) => lookup.run(&hosts),
            Self::Script(Work::Job(call), result) => call.fake(result),
            Self::Script(Work::File(call), result) => call.fake(result),
            Self::Script(Work::Lookup(call), result) => call.fake(result),
        }
    }
}
