//! Waking the loop from another thread, with a system call only if it is asleep.

use crate::spin;
#[cfg(test)]
use phaseloop_loom::atomic::{AtomicU8, Ordering};
#[cfg(not(test))]
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Wake, Waker};
use std::time::Instant;

const AWAKE: u8 = 0;
const ASLEEP: u8 = 1;
const NOTIFIED: u8 = 2;

/// A waking thread publishes its news and then swaps in `NOTIFIED`. The loop swaps that out and then looks for news.
/// Each swap sees the one before, so the loop either finds the news or is rung.
pub(crate) struct Notifier {
    state: AtomicU8,
    /// Makes the backend's wait return. It goes with the backend, so that a waker that is kept holds no descriptor.
    doorbell: Mutex<Option<Waker>>,
    /// When the doorbell was last rung, until the loop has woken.
    rung_at: Mutex<Option<Instant>>,
}

impl Notifier {
    pub(crate) fn new(doorbell: Waker) -> Arc<Self> {
        Arc::new(Self { state: AtomicU8::new(AWAKE), doorbell: Some(doorbell).into(), rung_at: None.into() })
    }

    pub(crate) fn disconnect(&self) {
        *lock(&self.doorbell) = None;
    }

    #[inline]
    pub(crate) fn has_news(&self) -> bool {
        self.state.load(Ordering::Relaxed) == NOTIFIED
    }

    /// Returns `false` if there is news, so that the loop must not sleep.
    #[inline]
    pub(crate) fn fall_asleep(&self) -> bool {
        self.state.swap(ASLEEP, Ordering::AcqRel) != NOTIFIED
    }

    /// Returns whether there is news.
    #[inline]
    pub(crate) fn wake_up(&self) -> bool {
        let has_news =
            self.state.load(Ordering::Relaxed) != AWAKE && self.state.swap(AWAKE, Ordering::AcqRel) == NOTIFIED;
        if has_news && let Some(rung_at) = lock(&self.rung_at).take() {
            spin::note_wake_up(rung_at.elapsed());
        }
        has_news
    }
}

impl Wake for Notifier {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if self.state.swap(NOTIFIED, Ordering::AcqRel) == ASLEEP {
            *lock(&self.rung_at) = Some(Instant::now());
            let doorbell = lock(&self.doorbell).clone();
            doorbell.into_iter().for_each(Waker::wake);
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
