//! The lines at which tasks wait. A future clones its task's waker as it starts to wait, so the stack there has the line.

use crate::lock;
use phaseloop_stacks::{Frame, here, lazy_waker, resolve};
use std::sync::{Arc, Mutex};
use std::task::{Wake, Waker};

/// The most frames of the user's that are kept of one wait.
const MOST_LINES: usize = 3;

/// Follows one task.
#[derive(Default)]
pub(crate) struct Watch {
    /// The stack of the wait that has woken it.
    woken_from: Mutex<Option<Arc<[usize]>>>,
}

struct Waiting {
    watch: Arc<Watch>,
    stack: Arc<[usize]>,
    task: Waker,
}

impl Watch {
    pub(crate) fn waker(self: &Arc<Self>, task: &Waker) -> Waker {
        let (watch, task) = (self.clone(), task.clone());
        lazy_waker(move || Arc::new(Waiting { watch: watch.clone(), stack: here().into(), task: task.clone() }).into())
    }

    /// The user's lines of the wait that has ended, outermost first. There are none if only a library was waiting.
    pub(crate) fn take_lines(&self) -> Vec<Frame> {
        let stack = lock(&self.woken_from).take().unwrap_or_default();
        let frames = resolve(&stack).into_iter();
        let in_task =
            frames.take_while(|frame| !frame.function.as_ref().is_some_and(|name| name.contains("poll_as_task")));
        let mut lines = Vec::from_iter(in_task.filter(|frame| frame.is_users && frame.line.is_some()));
        lines.dedup_by(|first, second| first.line == second.line);
        lines.truncate(MOST_LINES);
        lines.reverse();
        lines
    }
}

impl Wake for Waiting {
    fn wake(self: Arc<Self>) {
        lock(&self.watch.woken_from).get_or_insert_with(|| self.stack.clone());
        self.task.wake_by_ref();
    }
}
