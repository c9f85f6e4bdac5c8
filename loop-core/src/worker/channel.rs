//! The part of a port that threads share.

use super::PostError;
use crate::mailbox::Mailbox;
use crate::state::ports::next_port_number;
use crate::sync::atomic::{AtomicBool, Ordering::SeqCst};
use crate::sync::channel::{self, Receiver, Sender, TrySendError};
use crate::sync::{Mutex, lock};
use crate::waiters::{Place, WaitList};
use phaseloop_scheduler::Site;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

/// One end of a channel. Dropping it closes the channel.
pub(super) struct End<Out, In> {
    sender: Sender<Out>,
    receiver: Receiver<In>,
    pub(super) here: Arc<Side>,
    there: Arc<Side>,
}

/// What either end needs to know about this one.
pub(super) struct Side {
    /// Lower for an older port.
    pub(super) number: u64,
    pub(super) site: Site,
    is_closed: AtomicBool,
    /// It posts no more, but may still receive.
    has_ended: AtomicBool,
    pub(super) is_referenced: AtomicBool,
    /// The loop that it delivers to.
    listener: Mutex<Option<Arc<Mailbox>>>,
    /// Whether a visit is due or under way. A sender writes and then reads this; the visitor clears this and then looks
    /// for messages. So one of them sees the other.
    is_due_a_visit: AtomicBool,
    /// Those who wait for room to send here.
    senders: SharedWaiters,
    /// Those who wait for a message here.
    pub(super) receivers: SharedWaiters,
}

pub(super) fn ends<A, B>(capacity: Option<usize>, site: Site) -> (End<A, B>, End<B, A>) {
    fn queue<T>(capacity: Option<usize>) -> (Sender<T>, Receiver<T>) {
        capacity.map_or_else(channel::unbounded, channel::bounded)
    }

    let ((to_second, at_second), (to_first, at_first)) = (queue(capacity), queue(capacity));
    let (first, second) = (Side::new(site), Side::new(site));
    (
        End { sender: to_second, receiver: at_first, here: first.clone(), there: second.clone() },
        End { sender: to_first, receiver: at_second, here: second, there: first },
    )
}

impl<Out, In> End<Out, In> {
    #[inline]
    pub(super) fn post(&self, message: Out) -> Result<(), PostError<Out>> {
        if !self.can_post() {
            return Err(PostError::Closed(message));
        }
        match self.sender.try_send(message) {
            Ok(()) => self.there.ring(),
            Err(TrySendError::Full(message)) => return Err(PostError::Full(message)),
            Err(TrySendError::Disconnected(message)) => return Err(PostError::Closed(message)),
        }
        Ok(())
    }

    #[inline]
    pub(super) fn take(&self) -> Option<In> {
        let message = if self.here.is_closed.load(SeqCst) { None } else { self.receiver.try_recv().ok() };
        if message.is_some() {
            self.here.senders.wake_one();
        }
        message
    }

    /// Ready when a post would not be refused as full.
    pub(super) fn poll_room(&self, place: &mut Place, cx: &Context<'_>) -> Poll<()> {
        if self.has_room() {
            return Poll::Ready(());
        }
        self.there.senders.add(place, cx);
        if self.has_room() { Poll::Ready(()) } else { Poll::Pending }
    }

    /// Each message that is taken wakes one sender. So one that leaves room unused wakes the next.
    pub(super) fn stop_waiting_for_room(&self, place: &mut Place) {
        if place.is_used() {
            self.there.senders.leave(place);
            _ = self.has_room() && self.there.senders.wake_one();
        }
    }

    fn has_room(&self) -> bool {
        !self.sender.is_full() || !self.can_post()
    }

    pub(super) fn backlog(&self) -> usize {
        self.receiver.len()
    }

    /// Whether either end has closed.
    pub(super) fn is_closed(&self) -> bool {
        self.here.is_closed.load(SeqCst) || self.there.is_closed.load(SeqCst)
    }

    pub(super) fn can_post(&self) -> bool {
        !self.here.is_silent() && !self.there.is_closed.load(SeqCst)
    }

    /// Whether no more will be taken here.
    pub(super) fn is_over(&self) -> bool {
        self.here.is_closed.load(SeqCst) || (self.there.is_silent() && self.receiver.is_empty())
    }

    pub(super) fn end(&self) {
        self.here.has_ended.store(true, SeqCst);
        self.there.ring();
        self.there.senders.wake_all();
    }

    pub(super) fn close(&self) {
        if !self.here.is_closed.swap(true, SeqCst) {
            for side in [&self.here, &self.there] {
                side.ring();
                side.senders.wake_all();
            }
            // A message may hold a port, whose peer is waiting for it to close.
            self.receiver.try_iter().for_each(drop);
        }
    }
}

impl<Out, In> Drop for End<Out, In> {
    fn drop(&mut self) {
        self.close();
    }
}

impl Side {
    fn new(site: Site) -> Arc<Self> {
        let (is_closed, has_ended, listener, is_due_a_visit, senders, receivers) = Default::default();
        let (number, is_referenced) = (next_port_number(), true.into());
        Arc::new(Self {
            number,
            site,
            is_closed,
            has_ended,
            is_referenced,
            listener,
            is_due_a_visit,
            senders,
            receivers,
        })
    }

    #[inline]
    fn is_silent(&self) -> bool {
        self.is_closed.load(SeqCst) || self.has_ended.load(SeqCst)
    }

    /// Asks the listening loop for a visit.
    #[inline]
    pub(super) fn ring(&self) {
        if !self.is_due_a_visit.load(SeqCst)
            && !self.is_due_a_visit.swap(true, SeqCst)
            && let Some(mailbox) = &*lock(&self.listener)
        {
            mailbox.ring_port(self.number);
        }
    }

    pub(super) fn end_visit(&self) {
        self.is_due_a_visit.store(false, SeqCst);
    }

    pub(super) fn delivers_to(&self, mailbox: &Arc<Mailbox>) -> bool {
        lock(&self.listener).as_ref().is_some_and(|listener| Arc::ptr_eq(listener, mailbox))
    }

    /// Both loops are rung: one to let go, and one to look for messages.
    pub(super) fn deliver_to(&self, mailbox: Option<&Arc<Mailbox>>) {
        let previous = std::mem::replace(&mut *lock(&self.listener), mailbox.cloned());
        previous.iter().chain(mailbox).for_each(|mailbox| mailbox.ring_port(self.number));
    }
}

/// Tasks that wait, on any thread.
#[derive(Default)]
pub(super) struct SharedWaiters {
    list: Mutex<WaitList>,
    /// Spares each message the lock.
    has_any: AtomicBool,
}

impl SharedWaiters {
    #[inline]
    pub(super) fn has_any(&self) -> bool {
        self.has_any.load(SeqCst)
    }

    pub(super) fn add(&self, place: &mut Place, cx: &Context<'_>) {
        let waker = cx.waker().clone();
        self.change(|list| list.insert(place, waker));
    }

    /// Returns whether it was still waiting.
    pub(super) fn leave(&self, place: &mut Place) -> bool {
        place.is_used() && self.has_any() && self.change(|list| list.remove(place)).is_some()
    }

    #[inline]
    pub(super) fn wake_one(&self) -> bool {
        self.has_any() && self.change(WaitList::pop).map(Waker::wake).is_some()
    }

    pub(super) fn wake_all(&self) {
        while self.change(WaitList::pop).map(Waker::wake).is_some() {}
    }

    fn change(&self, change: impl FnOnce(&mut WaitList) -> Option<Waker>) -> Option<Waker> {
        let mut list = lock(&self.list);
        let waker = change(&mut list);
        self.has_any.store(!list.is_empty(), SeqCst);
        waker
    }
}
