//! What the loop keeps for its tasks.

use crate::context::Context;
use crate::mailbox::TaskWaker;
use crate::task_body::{Body, Seed};
use phaseloop_scheduler::Site;
use phaseloop_scheduler::internal::Table;
use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::sync::Arc;
use std::task::Waker;
use std::{io, mem};

#[derive(Default)]
pub(crate) struct Tasks {
    pub(crate) table: RefCell<Table<Task>>,
    pub(crate) spare_waker: Cell<Option<ReusableWaker>>,
    /// What the task that is being polled has left.
    pub(crate) budget: Cell<Option<u32>>,
    /// The [`depth`](Task::depth) of a task that is spawned now.
    pub(crate) next_depth: Cell<u32>,
}

/// A waker that passes from task to task for as long as none of them keeps a clone.
pub(crate) struct ReusableWaker {
    pub(crate) shared: Arc<TaskWaker>,
    pub(crate) waker: Waker,
}

pub(crate) struct Task {
    pub(crate) state: State,
    pub(crate) content: Content,
    pub(crate) joiner: Joiner,
    pub(crate) waker: Option<ReusableWaker>,
    pub(crate) site: Site,
    pub(crate) context: Context,
    pub(crate) budget: u32,
    /// How many tasks in a row have spawned each other in this drain, down to this one.
    pub(crate) depth: u32,
    /// The drain that `budget` and `depth` belong to.
    pub(crate) budget_drain: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    Waiting,
    Queued,
    Running,
    WokenWhileRunning,
    AbortedWhileRunning,
    Finished,
}

/// Who has the task's `JoinHandle`.
pub(crate) enum Joiner {
    /// Someone who is not waiting on it.
    Idle,
    Waiting(Waker),
    Gone,
}

#[derive(Default)]
pub(crate) enum Content {
    Unpolled(Seed),
    Body(Pin<Box<dyn Body>>),
    Failure(io::Error),
    /// It is being polled, or is the future of `block_on`.
    #[default]
    Elsewhere,
}

/// A task that no one can name: it has no handle, and has not been given a waker. It needs no place in the table.
pub(crate) struct Detached {
    pub(crate) seed: Seed,
    pub(crate) site: Site,
}

impl Task {
    #[inline]
    pub(crate) fn take_body(&mut self) -> Option<Pin<Box<dyn Body>>> {
        match mem::take(&mut self.content) {
            Content::Unpolled(seed) => Some(seed.call(())),
            Content::Body(body) => Some(body),
            Content::Failure(_) | Content::Elsewhere => None,
        }
    }

    /// Whether it has nothing of the user's but a future that has not been polled.
    #[inline]
    pub(crate) fn is_untouched(&self) -> bool {
        matches!((&self.content, &self.joiner), (Content::Unpolled(_), Joiner::Idle)) && self.context.is_none()
    }
}
