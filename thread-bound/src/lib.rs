//! A value that can travel between threads, and be used only on the one that made it.
//!
//! `send_wrapper` does the same, but asks for the current `Thread` on each use. Here a use costs one comparison.

use std::cell::Cell;
use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU64, Ordering};

thread_local! {
    /// 0 until the thread has bound a value. No two threads ever get the same number.
    static THREAD: Cell<u64> = const { Cell::new(0) };
}

#[cold]
fn number_this_thread() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    THREAD.set(NEXT.fetch_add(1, Ordering::Relaxed));
    THREAD.get()
}

/// Makes any value `Send` and `Sync`. Other threads cannot reach it, and if one of them drops it, it is leaked.
pub struct ThreadBound<T> {
    value: ManuallyDrop<T>,
    home: u64,
}

// SAFETY: every way to the value, its drop included, first checks that this is the thread that it came from.
unsafe impl<T> Send for ThreadBound<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for ThreadBound<T> {}

impl<T> ThreadBound<T> {
    /// Binds `value` to this thread.
    #[inline]
    pub fn new(value: T) -> Self {
        let home = match THREAD.get() {
            0 => number_this_thread(),
            number => number,
        };
        Self { value: ManuallyDrop::new(value), home }
    }

    /// Whether this is the thread that made it.
    #[inline]
    pub fn is_at_home(&self) -> bool {
        self.home == THREAD.get()
    }

    /// The value, on its own thread.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.is_at_home().then(|| &*self.value)
    }

    /// The value, on its own thread.
    #[inline]
    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.is_at_home().then(|| &mut *self.value)
    }
}

impl<T> Drop for ThreadBound<T> {
    #[inline]
    fn drop(&mut self) {
        if self.is_at_home() {
            // SAFETY: the value is dropped once, and not used afterwards.
            unsafe { ManuallyDrop::drop(&mut self.value) };
        }
    }
}

impl<T> fmt::Debug for ThreadBound<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadBound").field("is_at_home", &self.is_at_home()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::ThreadBound;
    use std::rc::Rc;

    #[test]
    fn another_thread_neither_reaches_nor_drops_the_value() {
        let counted = Rc::new(());
        let [returned, left] = [(); 2].map(|()| ThreadBound::new(counted.clone()));
        let away = move || {
            let _own = ThreadBound::new(());
            assert!(left.get().is_none());
            returned
        };
        let returned = std::thread::spawn(away).join().unwrap();
        assert_eq!(returned.get().map(Rc::strong_count), Some(3));
        drop(returned);
        assert_eq!(Rc::strong_count(&counted), 2);
    }
}
