//! The queue that most of a loop's state is made of.

use std::cell::RefCell;
use std::collections::VecDeque;

/// A first-in first-out queue that is never borrowed for longer than one of its own methods.
#[derive(Debug)]
pub struct Queue<T>(RefCell<VecDeque<T>>);

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T> Queue<T> {
    #[inline]
    /// Adds a value at the back.
    pub fn push(&self, value: T) {
        self.0.borrow_mut().push_back(value);
    }

    #[inline]
    /// Takes the oldest value.
    pub fn pop(&self) -> Option<T> {
        self.0.borrow_mut().pop_front()
    }

    pub(crate) fn peek<R>(&self, look: impl FnOnce(&T) -> R) -> Option<R> {
        self.0.borrow().front().map(look)
    }

    pub(crate) fn inspect(&self, look: impl FnMut(&T)) {
        self.0.borrow().iter().for_each(look);
    }

    #[inline]
    pub(crate) fn change_newest<R>(&self, change: impl FnOnce(&mut T) -> Option<R>) -> Option<R> {
        self.0.borrow_mut().back_mut().and_then(change)
    }

    /// How many values it holds.
    pub fn len(&self) -> usize {
        self.0.borrow().len()
    }

    /// Whether it holds none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    /// Takes all values.
    pub fn take_all(&self) -> VecDeque<T> {
        self.0.take()
    }
}
