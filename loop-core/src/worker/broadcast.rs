//! A message for all members of a group.

use super::port::{Port, PostError, channel};
use futures_core::Stream;
use std::fmt;
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll};

/// A member of a group whose members all get each other's messages, like a `BroadcastChannel`.
///
/// [`join`](Self::join) makes another member, which can be sent to any thread. A member receives as a [`Port`] does, and
/// holds its loop by the same rules. Its queue has no limit. Clones are the same member, which leaves the group when it is left
/// with neither a handle nor a message callback.
#[doc(alias = "BroadcastChannel")]
pub struct Broadcast<T> {
    group: Arc<Group<T>>,
    number: u64,
    inbox: Port<(), T>,
}

/// Each member's number, and the way to its inbox.
type Members<T> = Vec<(u64, Port<T, ()>)>;

struct Group<T> {
    /// A post works on the list as it was, so that it holds no lock while it clones a message.
    members: Mutex<Arc<Members<T>>>,
    joined: AtomicU64,
}

impl<T: Clone + 'static> Broadcast<T> {
    /// The first member of a new group.
    #[track_caller]
    #[expect(clippy::new_without_default, reason = "it opens something")]
    pub fn new() -> Self {
        Self::member_of(Arc::new(Group { members: Mutex::default(), joined: 0.into() }))
    }

    /// Another member of this group. It gets what is posted from now on.
    #[track_caller]
    pub fn join(&self) -> Self {
        Self::member_of(self.group.clone())
    }

    #[track_caller]
    fn member_of(group: Arc<Group<T>>) -> Self {
        let ((outbox, inbox), number) = (channel(), group.joined.fetch_add(1, Relaxed));
        let mut members = group.members.lock().unwrap_or_else(PoisonError::into_inner);
        let staying = members.iter().filter(|(_, port)| !port.is_closed()).cloned();
        *members = Arc::new(staying.chain([(number, outbox)]).collect());
        drop(members);
        Self { group, number, inbox }
    }

    /// Posts a clone of the message to each other member. Gives it back if this member has been closed.
    pub fn post(&self, message: T) -> Result<(), PostError<T>> {
        if self.inbox.is_closed() {
            return Err(PostError::Closed(message));
        }
        let members = self.group.members.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let others = members.iter().filter(|(number, port)| *number != self.number && !port.is_closed());
        others.for_each(|(_, port)| drop(port.post(message.clone())));
        Ok(())
    }

    /// Calls `f` with each message, in the current loop's poll phase. It replaces the previous callback.
    #[track_caller]
    pub fn on_message(&self, mut f: impl FnMut(&Self, T) + 'static) {
        let (group, number) = (self.group.clone(), self.number);
        self.inbox
            .on_message(move |inbox, message| f(&Self { group: group.clone(), number, inbox: inbox.clone() }, message));
    }

    /// Waits for a message, or gives `None` once this member has been closed. Cancelling this loses none.
    pub async fn recv(&self) -> Option<T> {
        self.inbox.recv().await
    }

    /// Takes a message that is waiting. It needs no loop.
    pub fn try_recv(&self) -> Option<T> {
        self.inbox.try_recv()
    }

    /// Leaves the group, and drops the messages that wait for this member.
    pub fn close(&self) {
        self.inbox.close();
    }

    /// Sets whether listening holds the loop, as it does at first.
    pub fn set_ref(&self, referenced: bool) {
        self.inbox.set_ref(referenced);
    }

    /// Whether listening holds the loop.
    pub fn has_ref(&self) -> bool {
        self.inbox.has_ref()
    }
}

impl<T: 'static> Stream for Broadcast<T> {
    type Item = T;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<T>> {
        Pin::new(&mut self.inbox).poll_next(cx)
    }
}

impl<T> Clone for Broadcast<T> {
    fn clone(&self) -> Self {
        Self { group: self.group.clone(), number: self.number, inbox: self.inbox.clone() }
    }
}

impl<T> fmt::Debug for Broadcast<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Broadcast").field(&self.inbox).finish()
    }
}
