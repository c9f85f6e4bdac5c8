//! A port's two faces.

use super::channel::{End, Side, ends};
use super::listening::Listening;
use crate::callback::{Callback, Handler};
use crate::error::{closed, invalid};
use crate::holders::{HolderKind, Sort};
use crate::lifecycle::KeepAlive;
use crate::request::{Request, Steps};
use crate::state::ports::ListenedPort;
use crate::state::{Core, current};
use crate::task::{JoinHandle, spawn};
use crate::waiters::Place;
use futures_core::Stream;
use phaseloop_scheduler::{Checkpoint, Site};
use std::cell::OnceCell;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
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
    (Port { end: Arc::new(first), place: Place::default() }, Port { end: Arc::new(second), place: Place::default() })
}

/// One end of a channel. It posts `Out` and receives `In`; as a [`Stream`] it yields messages until no more can come.
///
/// It is `Send`, so it can travel in a message, along with the messages that wait in it. Any thread can post. It
/// delivers to the loop that last listened, and holds that loop while it has a message callback or is awaited. As a
/// `Stream`, a handle counts as awaited until it gets a message or is dropped.
///
/// Clones share the end. It closes when it is left with neither a handle nor a message callback.
pub struct Port<Out, In = Out> {
    pub(super) end: Arc<End<Out, In>>,
    /// Where it waits as a `Stream`.
    place: Place,
}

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
        self.end.post(message)?;
        current::try_get().into_iter().for_each(|core| core.checkpoint(Checkpoint::Posted));
        Ok(())
    }

    /// Posts a message once there is room, and holds the loop until then. Cancelling this drops the message.
    pub async fn send(&self, mut message: Out) -> Result<(), PostError<Out>> {
        let mut sender = Sending::to(&self.end);
        loop {
            poll_fn(|cx| sender.poll_room(cx)).await;
            match self.post(message) {
                Err(PostError::Full(refused)) => message = refused,
                result => return result,
            }
        }
    }

    /// Ends when there is room for a message, or fails once no more can be posted. Cancelling this leaves nothing.
    #[track_caller]
    pub fn room(&self) -> Request<()> {
        let (end, site, steps) = (self.end.clone(), Site::caller(), Rc::new(WaitForRoom(OnceCell::new())));
        let ((request, settler), kept) = (Request::pending(current::get("Port::room").id), steps.clone());
        _ = steps.0.set(spawn(async move {
            let (_kept, mut sender) = (kept, Sending::to(&end));
            poll_fn(|cx| sender.poll_room(cx)).await;
            let result = if end.can_post() { Ok(()) } else { Err(closed("port")) };
            current::get("a task").in_tick(Callback::new(site, || settler.settle(result)));
        }));
        request.made_of(&steps)
    }

    /// Calls `f` with each message, in the current loop's poll phase. It replaces the previous callback.
    #[track_caller]
    pub fn on_message(&self, f: impl FnMut(&Self, In) + 'static) {
        let core = current::get("Port::on_message");
        Listening::attach(&core, self).set_message_callback(&core, self, Handler::new(f));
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
        let mut receiver = Receiving { side: &self.end.here, place: Place::default() };
        poll_fn(|cx| self.poll_message(&mut receiver.place, cx)).await
    }

    /// Takes a message that is waiting, like `receiveMessageOnPort`. It needs no loop.
    pub fn try_recv(&self) -> Option<In> {
        let message = self.end.take();
        if message.is_some() && self.end.is_over() {
            self.end.here.ring();
        }
        message
    }

    fn poll_message(&self, place: &mut Place, cx: &Context<'_>) -> Poll<Option<In>> {
        budgeted(cx, || match self.try_recv() {
            None if !self.end.is_over() => {
                let core = current::get("Port::recv");
                let listening = Listening::attach(&core, self);
                self.end.here.receivers.add(place, cx);
                listening.update_hold(&core);
                Poll::Pending
            }
            next => {
                stop_receiving(&self.end.here, place);
                Poll::Ready(next)
            }
        })
    }

    /// Drops its callbacks, so that messages wait again. Call it before sending on a port that has been listened to.
    pub fn stop_listening(&self) {
        self.end.here.deliver_to(None);
        self.tell_listener(Listening::detach);
    }

    /// Posts no more, but still receives. The other port gets what was posted and then the end, and can still reply.
    pub fn end(&self) {
        self.end.end();
    }

    /// Closes the channel. The other port still gets what was posted to it, and what waits in this one is dropped. To get
    /// the replies that are outstanding, use [`end`](Self::end).
    pub fn close(&self) {
        self.end.close();
        self.tell_listener(Listening::close_if_over);
    }

    /// Whether either port has been closed. Messages may still be waiting.
    pub fn is_closed(&self) -> bool {
        self.end.is_closed()
    }

    /// Sets whether listening holds the loop, as it does at first.
    pub fn set_ref(&self, referenced: bool) {
        self.end.here.is_referenced.store(referenced, SeqCst);
        self.tell_listener(Listening::update_hold);
    }

    /// Whether listening holds the loop.
    pub fn has_ref(&self) -> bool {
        self.end.here.is_referenced.load(SeqCst)
    }

    /// The current loop learns of a change at once, and any other in its next poll phase.
    fn tell_listener(&self, follow: fn(&Listening<Out, In>, &Core)) {
        match current::try_get().and_then(|core| Some((Listening::find(&core, self)?, core))) {
            Some((listening, core)) => follow(&listening, &core),
            None => self.end.here.ring(),
        }
    }
}

impl<Out: 'static, In: 'static> Stream for Port<Out, In> {
    type Item = In;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<In>> {
        let mut place = std::mem::take(&mut self.place);
        let polled = self.poll_message(&mut place, cx);
        self.place = place;
        polled
    }
}

impl<Out, In> Drop for Port<Out, In> {
    fn drop(&mut self) {
        stop_receiving(&self.end.here, &mut self.place);
    }
}

/// A task that waits for a message.
struct Receiving<'a> {
    side: &'a Side,
    place: Place,
}

impl Drop for Receiving<'_> {
    fn drop(&mut self) {
        stop_receiving(self.side, &mut self.place);
    }
}

fn stop_receiving(side: &Side, place: &mut Place) {
    if side.receivers.leave(place) {
        match current::try_get().and_then(|core| Some((core.ports.get(side.number)?, core))) {
            Some((port, core)) => port.update_hold(&core),
            None => side.ring(),
        }
    }
}

/// A task that waits for room.
struct Sending<'a, Out, In> {
    end: &'a End<Out, In>,
    place: Place,
    hold: Option<KeepAlive>,
}

impl<'a, Out, In> Sending<'a, Out, In> {
    fn to(end: &'a End<Out, In>) -> Self {
        Self { end, place: Place::default(), hold: None }
    }

    fn poll_room(&mut self, cx: &Context<'_>) -> Poll<()> {
        const SORT: Sort = Sort(HolderKind::Port, "a full port that a sender waits for");
        let room = budgeted(cx, || self.end.poll_room(&mut self.place, cx));
        if room.is_pending() && self.hold.is_none() {
            self.hold = current::try_get().map(|core| core.hold(&SORT, self.end.here.site, core.birth_time()));
        }
        room
    }
}

impl<Out, In> Drop for Sending<'_, Out, In> {
    fn drop(&mut self) {
        self.end.stop_waiting_for_room(&mut self.place);
    }
}

/// The task behind [`Port::room`], which owns this.
struct WaitForRoom(OnceCell<JoinHandle<()>>);

impl Steps for WaitForRoom {
    fn withdraw(self: Rc<Self>, _: &Core) {
        self.0.get().into_iter().for_each(JoinHandle::abort);
    }
}

/// A port also works on a thread that has no loop, and so no budget.
fn budgeted<T>(cx: &Context<'_>, poll: impl FnOnce() -> Poll<T>) -> Poll<T> {
    match current::try_get() {
        Some(core) => core.budgeted(cx, poll),
        None => poll(),
    }
}

impl<Out, In> Clone for Port<Out, In> {
    fn clone(&self) -> Self {
        Self { end: self.end.clone(), place: Place::default() }
    }
}

impl<Out, In> fmt::Debug for Port<Out, In> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Port");
        fields.field("waiting", &self.end.backlog()).field("is_closed", &self.end.is_closed()).finish_non_exhaustive()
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
