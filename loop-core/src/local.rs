//! What lets a handle be `Send` although all that it refers to stays on its loop's thread.

use crate::state::current::{LoopId, WRONG_THREAD};
use phaseloop_thread_bound::ThreadBound;
use std::ops::{Deref, DerefMut};

/// A value of one loop. Using it on another thread panics, and dropping it there sends it home to be dropped.
pub struct Local<T: 'static> {
    /// `None` only while it is being dropped.
    value: Option<ThreadBound<T>>,
    owner: LoopId,
}

impl<T> Local<T> {
    /// Wraps a value on its loop's thread.
    #[inline]
    pub fn new(owner: LoopId, value: T) -> Self {
        Self { value: Some(ThreadBound::new(value)), owner }
    }

    /// The value, on its own thread.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.value.as_ref()?.get()
    }
}

impl<T> Deref for Local<T> {
    type Target = T;

    #[inline]
    #[track_caller]
    fn deref(&self) -> &T {
        self.get().expect(WRONG_THREAD)
    }
}

impl<T> DerefMut for Local<T> {
    #[inline]
    #[track_caller]
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().and_then(ThreadBound::get_mut).expect(WRONG_THREAD)
    }
}

impl<T: Clone> Clone for Local<T> {
    fn clone(&self) -> Self {
        Self::new(self.owner, (**self).clone())
    }
}

/// Nothing gives a pinned reference to the value.
impl<T> Unpin for Local<T> {}

impl<T> Drop for Local<T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(value) = self.value.take_if(|value| !value.is_at_home()) {
            self.owner.post(|| drop(value));
        }
    }
}
