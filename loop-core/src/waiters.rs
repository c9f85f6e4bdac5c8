//! The tasks that wait for one thing, in the order in which they came.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::task::{Context, Poll, Waker};

/// A future's place in a list of waiters. Its owner gives it up when it is dropped.
#[derive(Debug, Default)]
pub struct Place(Option<NonZeroU64>);

impl Place {
    /// Whether it has ever waited.
    #[inline]
    pub fn is_used(&self) -> bool {
        self.0.is_some()
    }
}

/// One waiter is usual, and needs no allocation. Wakers that leave are given to the caller, to drop outside any lock.
#[derive(Default)]
pub(crate) struct WaitList {
    first: Option<(NonZeroU64, Waker)>,
    #[expect(clippy::box_collection, reason = "it keeps an idle connection small")]
    others: Option<Box<BTreeMap<NonZeroU64, Waker>>>,
    issued: u64,
}

impl WaitList {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.first.is_none()
    }

    #[inline]
    fn get(&mut self, place: &Place) -> Option<&mut Waker> {
        match (place.0?, self.first.as_mut()?) {
            (number, (first, waker)) if number == *first => Some(waker),
            (number, _) => self.others.as_mut()?.get_mut(&number),
        }
    }

    #[inline]
    pub(crate) fn insert(&mut self, place: &mut Place, waker: Waker) -> Option<Waker> {
        if let Some(old) = self.get(place) {
            return Some(std::mem::replace(old, waker));
        }
        self.issued += 1;
        let number = *place.0.insert(NonZeroU64::new(self.issued)?);
        match self.first {
            None => self.first.replace((number, waker)).map(|(_, waker)| waker),
            Some(_) => self.others.get_or_insert_default().insert(number, waker),
        }
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<Waker> {
        let next = self.others.as_mut().and_then(|others| others.pop_first());
        std::mem::replace(&mut self.first, next).map(|(_, waker)| waker)
    }

    #[inline]
    pub(crate) fn remove(&mut self, place: &mut Place) -> Option<Waker> {
        let number = place.0.take()?;
        if self.first.as_ref()?.0 == number { self.pop() } else { self.others.as_mut()?.remove(&number) }
    }
}

/// The waiters of something that stays on one thread.
#[derive(Default)]
pub struct Waiters(RefCell<WaitList>);

impl Waiters {
    /// Registers the task, and is always pending.
    #[inline]
    pub fn wait<T>(&self, place: &mut Place, cx: &Context<'_>) -> Poll<T> {
        if !self.0.borrow_mut().get(place).is_some_and(|waker| waker.will_wake(cx.waker())) {
            let waker = cx.waker().clone();
            let replaced = self.0.borrow_mut().insert(place, waker);
            drop(replaced);
        }
        Poll::Pending
    }

    /// Gives up a place.
    #[inline]
    pub fn leave(&self, place: &mut Place) {
        let waker = self.0.borrow_mut().remove(place);
        drop(waker);
    }

    /// Whether no one waits.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    /// Wakes the one that has waited longest, and says whether there was one.
    #[inline]
    pub fn wake_one(&self) -> bool {
        let waker = self.0.borrow_mut().pop();
        waker.map(Waker::wake).is_some()
    }

    /// Wakes them all.
    pub fn wake_all(&self) {
        while self.wake_one() {}
    }
}
