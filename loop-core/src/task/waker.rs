//! The waker of a task: a microtask on the loop's own thread, a message from any other.

use crate::mailbox::{Message, TaskWaker};
use crate::state::tasks::ReusableWaker;
use crate::state::{Core, current};
use crate::sync::atomic::Ordering;
use phaseloop_scheduler::internal::Key;
use std::sync::Arc;
use std::task::Wake;

impl TaskWaker {
    /// Carries out a wake that came through the mailbox.
    pub(crate) fn arrive(&self, core: &Core) {
        // A swap, to see the writes of the threads whose wakes were folded into this one.
        self.is_in_mailbox.swap(false, Ordering::AcqRel);
        self.wake_on(core);
    }

    fn wake_on(&self, core: &Core) {
        if let Some(task) = Key::from_bits(self.task.load(Ordering::Relaxed)) {
            core.wake_task(task);
        }
    }
}

impl Wake for TaskWaker {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        match current::try_get() {
            Some(core) if Arc::ptr_eq(&core.mailbox, &self.mailbox) => self.wake_on(&core),
            _ if self.is_in_mailbox.swap(true, Ordering::AcqRel) => {}
            // The task of a dropped loop needs no waking.
            _ => _ = self.mailbox.send(Message::Wake(self.clone()), true),
        }
    }
}

impl ReusableWaker {
    pub(super) fn new(core: &Core) -> Self {
        let shared = Arc::new(TaskWaker { task: 0.into(), is_in_mailbox: false.into(), mailbox: core.mailbox.clone() });
        Self { waker: shared.clone().into(), shared }
    }

    pub(super) fn aim_at(self, task: Key) -> Self {
        self.shared.task.store(task.to_bits(), Ordering::Relaxed);
        self
    }

    pub(super) fn has_clones(&self) -> bool {
        Arc::strong_count(&self.shared) > 2
    }
}
