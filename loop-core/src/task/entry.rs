//! What the loop keeps for one task.

use super::body::{Body, Seed};
use super::waker::ReusableWaker;
use crate::context::Context;
use crate::diagnostics::Site;
use std::pin::Pin;
use std::task::Waker;
use std::{io, mem};

pub(crate) struct Task {
    pub(super) state: State,
    pub(super) content: Content,
    pub(super) joiner: Joiner,
    pub(super) waker: Option<ReusableWaker>,
    pub(super) site: Site,
    pub(super) context: Context,
    pub(super) budget: u32,
    /// The drain that `budget` belongs to.
    pub(super) budget_drain: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Waiting,
    Queued,
    Running,
    WokenWhileRunning,
    AbortedWhileRunning,
    Finished,
}

/// Who has the task's [`JoinHandle`](super::JoinHandle).
pub(super) enum Joiner {
    /// Someone who is not waiting on it.
    Idle,
    Waiting(Waker),
    Gone,
}

#[derive(Default)]
pub(super) enum Content {
    Unpolled(Seed),
    Body(Pin<Box<dyn Body>>),
    Failure(io::Error),
    /// It is being polled, or is the future of `block_on`.
    #[default]
    Elsewhere,
}

/// A task that no one can name: it has no handle, and has not been given a waker. It needs no place in the table.
pub(crate) struct Detached {
    pub(super) seed: Seed,
    pub(super) site: Site,
}

impl Task {
    #[inline]
    pub(super) fn take_body(&mut self) -> Option<Pin<Box<dyn Body>>> {
        match mem::take(&mut self.content) {
            Content::Unpolled(seed) => Some(seed.call(())),
            Content::Body(body) => Some(body),
            Content::Failure(_) | Content::Elsewhere => None,
        }
    }

    /// Whether it has nothing of the user's but a future that has not been polled.
    #[inline]
    pub(super) fn is_untouched(&self) -> bool {
        matches!((&self.content, &self.joiner), (Content::Unpolled(_), Joiner::Idle)) && self.context.is_none()
    }
}
