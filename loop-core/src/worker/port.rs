//! A port's two faces.

use super::channel::{End, ends};
use super::listening::Listening;
use crate::diagnostics::{Site, Subject};
use crate::error::{closed, invalid};
use crate::queues::callback::{Callback, Sited};
use crate::request::Request;
use crate::run::current;
use crate::run::lifecycle::KeepAlive;
use crate::run::state::Core;
use crate::scheduler::Checkpoint;
use crate::task::{budgeted, poll_or_withdraw};
use futures_core::Stream;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Context, Poll};
use std::{fmt, io};

/// The room for a bounded channel's messages is allocated at the start.
const LARGEST_CAPACITY: usize = 1 << 20;

/// Two ports that are joined to each other, like a `MessageChannel`. Their queues have no limit.
#[track_caller]
pub fn channel<A, B>() -> (Port<A, B>, Port<B, A>) {
    pair(None)
}

/// Like [`channel`], but each direction holds at most `capacity` messages, which is from 1 to 2²⁰.
#[track_caller]
pub fn bounded<A, B>(capacity: usize) -> io::Result<(Port<A, B>, Port<B, A>)> {
    if !(1..=LARGEST_CAPACITY).contains(&capacity) {
        return Err(invalid(format!("a port's capacity must be from 1 to {LARGEST_CAPACITY}, not {capacity}")));
    }
    Ok(pair(Some(capacity)))
}

#[track_caller]
fn pair<A, B>(capacity: Option<usize>) -> (Port<A, B>, Port<B, A>) {
    let (first, second) = ends(capacity, Site::caller());
    (Port(Arc::new(first)), Port(Arc::new(second)))
}

/// One end of a channel. It posts `Out` and receives `In`; as a [`Stream`] it yields messages until no more can come.
///
/// It is `Send`, so it can travel in a message, along with the messages that wait in it. Any thread can post. It
/// delivers to the loop that last listened, and holds that loop while it has a message callback or is awaited. A `Stream`
/// cannot tell that a wait was given up, so there that lasts until the next message or
/// [`stop_listening`](Self::stop_listening).
///
/// Clones share the end. It closes when it is left with neither a handle nor a message callback.
pub struct Port<Out, In = Out>(pub(super) Arc<End<Out, In>>);

/// A message that was not posted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PostError<T> {
    /// The channel is bounded, and has no room.
    Full(T),
    /// This port has been ended, or one of the two has been closed.
    Closed(T),
}

impl<Out: 'static, In: 'static> Port<Out, In> {
    /// Posts a message, or gives it back. Messages keep their order, and wait for a listener.
    #[inline]
    pub fn post(&self, message: Out) -> Result<(), PostError<Out>> {
        self.0.post(message)?;
        current::try_get().into_iter().for_each(|core| core.checkpoint(Checkpoint::Posted));
        Ok(())
    }

    /// Posts a message once there is room, and holds the loop until then. Cancelling this drops the message.
    pub async fn send(&self, mut message: Out) -> Result<(), PostError<Out>> {
        loop {
            self.until_room().await;
            match self.post(message) {
                Err(PostError::Full(refused)) => message = refused,
                result => return result,
            }
        }
    }

    /// Ends when there is room for a message, or fails once no more can be posted.
    #[track_caller]
    pub fn room(&self) -> Request<()> {
        let port = self.clone();
        Request::of_task(&current::get("Port::room"), async move {
            port.until_room().await;
            if port.0.can_post() { Ok(()) } else { Err(closed("port")) }
        })
    }

    async fn until_room(&self) {
        let mut hold = None;
        poll_fn(|cx| {
            let room = budgeted(cx, |cx| self.0.poll_room(cx));
            if room.is_pending() && hold.is_none() {
                hold = current::try_get()
                    .map(|core| KeepAlive::new(&core, Subject::FULL_PORT, self.0.here.site, core.birth_time()));
            }
            room
        })
        .await;
    }

    /// Calls `f` with each message, in the current loop's poll phase. It replaces the previous callback.
    #[track_caller]
    pub fn on_message(&self, f: impl FnMut(&Self, In) + 'static) {
        let core = current::get("Port::on_message");
        Listening::attach(&core, self).set_message_callback(&core, self, Sited::new(f));
    }

    /// Calls `f` in the close phase, once no more messages can come: this port has been closed, or the other has been
    /// ended or closed and all its messages are taken.
    #[track_caller]
    pub fn on_close(&self, f: impl FnOnce() + 'static) {
        let core = current::get("Port::on_close");
        Listening::attach(&core, self).set_close_callback(&core, Callback::of_user(f));
    }

    /// Waits for a message, or gives `None` when no more can come. Cancelling this loses none.
    pub async fn recv(&self) -> Option<In> {
        // After a visit, the loop is held only by those who come back to wait.
        poll_or_withdraw(|cx| self.poll_message(cx), || self.0.here.ring()).await
    }

    /// Takes a message that is waiting, like `receiveMessageOnPort`. It needs no loop.
    pub fn try_recv(&self) -> Option<In> {
        let message = self.0.take();
        if message.is_some() && self.0.is_over() {
            self.0.here.ring();
        }
        message
    }

    fn poll_message(&self, cx: &mut Context<'_>) -> Poll<Option<In>> {
        budgeted(cx, |cx| match self.try_recv() {
            None if !self.0.is_over() => {
                let core = current::get("Port::recv");
                Listening::attach(&core, self).wait(&core, cx)
            }
            next => Poll::Ready(next),
        })
    }

    /// Drops its callbacks, so that messages wait again. Call it before sending on a port that has been listened to.
    pub fn stop_listening(&self) {
        self.0.here.deliver_to(None);
        self.tell_listener(Listening::detach);
    }

    /// Posts no more, but still receives. The other port gets what was posted and then the end, and can still reply.
    pub fn end(&self) {
        self.0.end();
    }

    /// Closes the channel. The other port still gets what was posted to it, and what waits in this one is dropped. To get
    /// the replies that are outstanding, use [`end`](Self::end).
    pub fn close(&self) {
        self.0.close();
        self.tell_listener(Listening::close_if_over);
    }

    /// Whether either port has been closed. Messages may still be waiting.
    pub fn is_closed(&self) -> bool {
        self.0.is_closed()
    }

    /// Sets whether listening holds the loop, as it does at first.
    pub fn set_ref(&self, referenced: bool) {
        self.0.here.is_referenced.store(referenced, SeqCst);
        self.tell_listener(Listening::update_hold);
    }

    /// Whether listening holds the loop.
    pub fn has_ref(&self) -> bool {
        self.0.here.is_referenced.load(SeqCst)
    }

    /// The current loop learns of a change at once, and any other in its next poll phase.
    fn tell_listener(&self, follow: fn(&Listening<Out, In>, &Core)) {
        match current::try_get().and_then(|core| Some((Listening::find(&core, self)?, core))) {
            Some((listening, core)) => follow(&listening, &core),
            None => self.0.here.ring(),
        }
    }
}

impl<Out: 'static, In: 'static> Stream for Port<Out, In> {
    type Item = In;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<In>> {
        self.poll_message(cx)
    }
}

impl<Out, In> Clone for Port<Out, In> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<Out, In> fmt::Debug for Port<Out, In> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Port");
        fields.field("waiting", &self.0.backlog()).field("is_closed", &self.0.is_closed()).finish_non_exhaustive()
    }
}

impl<T> PostError<T> {
    /// The message.
    pub fn into_inner(self) -> T {
        let (Self::Full(message) | Self::Closed(message)) = self;
        message
    }
}

impl<T> fmt::Debug for PostError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if let Self::Full(_) = self { "Full(..)" } else { "Closed(..)" })
    }
}

impl<T> fmt::Display for PostError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if let Self::Full(_) = self { "the port is full" } else { "the port is closed" })
    }
}

impl<T> std::error::Error for PostError<T> {}

/// `WouldBlock` or `NotConnected`.
impl<T> From<PostError<T>> for io::Error {
    fn from(error: PostError<T>) -> Self {
        let kind = if let PostError::Full(_) = error { io::ErrorKind::WouldBlock } else { io::ErrorKind::NotConnected };
        Self::new(kind, error.to_string())
    }
}
