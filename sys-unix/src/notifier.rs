//! Waking the loop from another thread, with a system call only if it is asleep.

#[cfg(test)]
use phaseloop_loom::atomic::{AtomicU8, Ordering};
use std::sync::Arc;
#[cfg(not(test))]
use std::sync::atomic::{AtomicU8, Ordering};
use std::task::{Wake, Waker};

const AWAKE: u8 = 0;
const ASLEEP: u8 = 1;
const NOTIFIED: u8 = 2;

/// A waking thread publishes its news and then swaps in `NOTIFIED`. The loop swaps that out and then looks for news.
/// Each swap sees the one before, so the loop either finds the news or is rung.
pub(crate) struct Notifier {
    state: AtomicU8,
    /// Makes the backend's wait return.
    doorbell: Waker,
}

impl Notifier {
    pub(crate) fn new(doorbell: Waker) -> Arc<Self> {
        Arc::new(Self { state: AtomicU8::new(AWAKE), doorbell })
    }

    /// Returns `false` if there is news, so that the loop must not sleep.
    pub(crate) fn fall_asleep(&self) -> bool {
        self.state.swap(ASLEEP, Ordering::AcqRel) != NOTIFIED
    }

    #[inline]
    pub(crate) fn wake_up(&self) {
        if self.state.load(Ordering::Relaxed) != AWAKE {
            self.state.swap(AWAKE, Ordering::AcqRel);
        }
    }
}

impl Wake for Notifier {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if self.state.swap(NOTIFIED, Ordering::AcqRel) == ASLEEP {
            self.doorbell.wake_by_ref();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Arc, AtomicU8, Notifier, Ordering::Relaxed, Wake};
    use phaseloop_loom::{Doorbell, model, spawn};

    #[test]
    fn the_loop_finds_the_news_or_is_rung() {
        model(|| {
            let (doorbell, news) = (Arc::<Doorbell>::default(), Arc::new(AtomicU8::new(0)));
            let notifier = Notifier::new(doorbell.clone().into());
            for (notifier, news) in [(); 2].map(|()| (notifier.clone(), news.clone())) {
                spawn(move || (news.fetch_add(1, Relaxed), notifier.wake()));
            }
            // A turn that has no time to sleep comes first.
            notifier.wake_up();
            while news.load(Relaxed) < 2 {
                if notifier.fall_asleep() {
                    doorbell.wait();
                }
                notifier.wake_up();
            }
        });
    }
}
