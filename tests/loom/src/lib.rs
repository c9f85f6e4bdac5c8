//! What the library crates use in place of `std::sync` and crossbeam in their unit tests, so that loom can try every
//! interleaving. A lost wake-up shows as a deadlock.

#![expect(missing_docs, missing_debug_implementations, reason = "each item stands in for its namesake")]

pub mod channel;

pub use loom::sync::{Mutex, MutexGuard};

use loom::sync::Condvar;
use std::sync::Arc;
use std::task::Wake;

/// Runs `test` under each schedule that preempts a thread up to three times, or `LOOM_MAX_PREEMPTIONS`.
pub fn model(test: fn()) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(3);
    builder.max_branches = 10_000;
    builder.check(move || spawn(test).join().unwrap());
}

/// With a stack that a whole loop fits in.
pub fn spawn<T: Send + 'static>(f: impl FnOnce() -> T + Send + 'static) -> loom::thread::JoinHandle<T> {
    loom::thread::Builder::new().stack_size(1 << 15).spawn(f).unwrap()
}

#[doc(hidden)]
pub use loom;

/// loom's own takes no `const` block.
#[macro_export]
macro_rules! thread_local {
    ($($(#[$meta:meta])* static $name:ident: $type:ty = $value:expr;)*) => {
        $crate::loom::thread_local! { $(static $name: $type = $value;)* }
    };
}

/// An eventfd: a wake ends the current wait, or else the next.
#[derive(Default)]
pub struct Doorbell {
    has_rung: Mutex<bool>,
    rings: Condvar,
}

impl Doorbell {
    pub fn wait(&self) {
        let mut has_rung = self.has_rung.lock().unwrap();
        while !std::mem::take(&mut *has_rung) {
            has_rung = self.rings.wait(has_rung).unwrap();
        }
    }

    pub fn clear(&self) {
        *self.has_rung.lock().unwrap() = false;
    }
}

impl Wake for Doorbell {
    fn wake(self: Arc<Self>) {
        *self.has_rung.lock().unwrap() = true;
        self.rings.notify_one();
    }
}

pub mod atomic {
    pub use loom::sync::atomic::{AtomicU8, AtomicU64, AtomicUsize, Ordering, fence};

    /// loom takes `SeqCst` for `AcqRel` in all but a fence, so this one has fences.
    #[derive(Default)]
    pub struct AtomicBool(loom::sync::atomic::AtomicBool);

    impl AtomicBool {
        pub fn load(&self, order: Ordering) -> bool {
            fenced(order, || self.0.load(order))
        }

        /// loom can also put a store between the two halves of another thread's swap, which no processor does.
        pub fn store(&self, value: bool, order: Ordering) {
            self.swap(value, order);
        }

        pub fn swap(&self, value: bool, order: Ordering) -> bool {
            fenced(order, || self.0.swap(value, order))
        }
    }

    impl From<bool> for AtomicBool {
        fn from(value: bool) -> Self {
            Self(value.into())
        }
    }

    fn fenced<T>(order: Ordering, access: impl FnOnce() -> T) -> T {
        let fence = || (order == Ordering::SeqCst).then(|| fence(order));
        (fence(), access(), fence()).1
    }
}
