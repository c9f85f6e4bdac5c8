//! A channel's two faces.

use super::framing::{Decoder, Message, encode};
use super::{Descriptor, UnixStream};
use crate::relay::{Receiver, Relay, RelayKind};
use crate::stream::Flow;
use futures_core::Stream;
use phaseloop_core::Request;
use phaseloop_core::diagnostics::HolderKind;
use phaseloop_core::internal::{Callback, Handler, Local, Sort, current};
use phaseloop_scheduler::Site;
use std::os::fd::OwnedFd;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};
use std::{fmt, io};

static KIND: RelayKind = RelayKind { sort: Sort(HolderKind::Port, "a channel to a process"), holds_while_wanted: true };

/// One end of a connection between two processes, which carries whole messages and descriptors in order.
///
/// [`Command::channel`](crate::process::Command::channel) opens one to a child, which gets its end from
/// [`to_parent`](Self::to_parent). A message has up to 64 MiB of data and 253 descriptors.
///
/// It holds the loop while it has a message callback, is awaited, or has messages to send. It closes when the other end has
/// closed and all messages are taken, or when it is left with neither a handle nor a message callback. As a [`Stream`] it
/// yields messages until then.
#[doc(alias = "ipc")]
#[derive(Clone)]
pub struct Channel {
    receiver: Local<Receiver<io::Result<Message>>>,
    stream: UnixStream,
}

impl Channel {
    /// The channel that the parent process has opened to this one. It is `None` if there is none, and after the first call.
    #[track_caller]
    pub fn to_parent() -> io::Result<Option<Self>> {
        let socket = current("Channel::to_parent").scheduler().descriptors()?.take_parent_channel();
        let Some(socket) = socket else { return Ok(None) };
        Self::new(UnixStream::from_fd(socket)?).map(Some)
    }

    /// Makes a new connection into a channel. Its other end has to be one too.
    #[track_caller]
    pub fn new(stream: UnixStream) -> io::Result<Self> {
        stream.accept_descriptors()?;
        let relay = Relay::open(&*stream.registration().owner.require()?, &KIND, Site::caller());
        Decoder::start(&stream, &relay);
        Ok(Self { receiver: Receiver::of(&relay), stream })
    }

    /// Sends a message. What the kernel has no room for is queued, so after [`Flow::Full`] wait for [`flushed`](Self::flushed).
    pub fn send(&self, data: impl AsRef<[u8]>) -> io::Result<Flow> {
        self.send_with_descriptors(data, [])
    }

    /// Sends a message with descriptors, such as that of a listener. They are closed here once they have left.
    pub fn send_with_descriptors(
        &self,
        data: impl AsRef<[u8]>,
        descriptors: impl IntoIterator<Item = OwnedFd>,
    ) -> io::Result<Flow> {
        let (data, descriptors) = (data.as_ref(), Vec::from_iter(descriptors));
        self.receiver.relay.core().ok_or_else(|| self.receiver.relay.not_open())?;
        let framed = encode(data, descriptors.len())?;
        self.stream.send_with_descriptors(&framed, descriptors)
    }

    /// Ends once the kernel has all messages that were sent so far. Cancelling this leaves them queued.
    pub fn flushed(&self) -> Request<()> {
        self.stream.flushed()
    }

    /// Calls `f` with each message, in the poll phase. It starts in a tick with those that no one has taken, and replaces
    /// the previous callback. An error is the last thing that it gets.
    #[track_caller]
    pub fn on_message(&self, mut f: impl FnMut(&Self, io::Result<Message>) + 'static) {
        let stream = self.stream.clone();
        self.receiver.relay.set_callback(Handler::new(move |relay: &Rc<_>, message| {
            f(&Self { receiver: Receiver::of(relay), stream: stream.clone() }, message);
        }));
    }

    /// Calls `f` in the close phase, once the channel has closed.
    #[track_caller]
    pub fn on_close(&self, f: impl FnOnce() + 'static) {
        self.receiver.relay.set_close_callback(Callback::of_user(f));
    }

    /// Waits for a message, or gives `None` once the channel has closed. Cancelling this loses none.
    pub async fn recv(&self) -> io::Result<Option<Message>> {
        Receiver::next(&self.receiver).await.transpose()
    }

    /// Closes the channel. The other end still gets what was sent, and what waits in this one is dropped.
    #[doc(alias = "disconnect")]
    pub fn close(&self) {
        self.receiver.relay.close();
    }

    /// Sets whether waiting for messages holds the loop, as it does at first.
    pub fn set_ref(&self, referenced: bool) {
        self.receiver.relay.set_ref(referenced);
    }

    /// Whether waiting for messages holds the loop.
    pub fn has_ref(&self) -> bool {
        self.receiver.relay.has_ref()
    }
}

impl Stream for Channel {
    type Item = io::Result<Message>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.receiver.poll_next(cx)
    }
}

impl fmt::Debug for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Receiver::describe(&self.receiver, f, "Channel")
    }
}
