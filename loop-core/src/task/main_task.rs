//! The future of `block_on`.

use crate::state::Core;
use crate::state::tasks::Content;
use phaseloop_scheduler::Site;
use phaseloop_scheduler::internal::Key;
use std::pin::Pin;
use std::task::Poll;

/// A task like any other, except that its future lives on the caller's stack.
pub(crate) struct MainTask<'a> {
    core: &'a Core,
    key: Key,
    future: Pin<&'a mut dyn Future<Output = ()>>,
    is_finished: bool,
}

impl<'a> MainTask<'a> {
    pub(crate) fn new(core: &'a Core, site: Site, future: Pin<&'a mut dyn Future<Output = ()>>) -> Self {
        Self { core, key: core.add_task(site, || Content::Elsewhere), future, is_finished: false }
    }

    pub(crate) fn is(&self, task: Key) -> bool {
        self.key == task
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.is_finished
    }

    pub(crate) fn poll(&mut self) {
        match self.core.poll_as_task(self.key, |cx| self.future.as_mut().poll(cx)) {
            Ok(Poll::Pending) => {}
            Ok(Poll::Ready(())) => self.is_finished = true,
            // The caller of `block_on` is the one who waits for this task.
            Err(panic) => self.core.abort_run(*panic),
        }
    }
}

impl Drop for MainTask<'_> {
    fn drop(&mut self) {
        let task = self.core.tasks.table.borrow_mut().remove(self.key);
        drop(task);
    }
}
