//! A stream's callback face.

use super::connection::{EventFn, Sides, Stream};
use super::parcel::{FilePart, Parcel};
use crate::fs::File;
use crate::handle::Registration;
use crate::inbox::Inbox;
use phaseloop_core::Request;
use phaseloop_core::internal::{Callback, Core, Handler, Local, Place, invalid};
use phaseloop_scheduler::{IoId, Site};
use std::marker::PhantomData;
use std::ops::Range;
use std::{fmt, io};

/// A connection that carries bytes both ways, such as a [`TcpStream`](crate::net::TcpStream).
///
/// Use it through callbacks, starting with [`on_data`](Self::on_data) and [`send`](Self::send), or through the
/// `futures-io` traits. Clones share the connection, and are equal. Setting a callback replaces the previous one of its kind.
///
/// A stream receives from the start, and holds the loop while it does. What no one takes waits in an inbox, and once
/// that is past the high-water mark, receiving stops.
///
/// It closes when both sides have ended, on [`destroy`](Self::destroy), or on an error. Data that arrived before an
/// error is delivered first, so a paused stream reports the error once it has been resumed.
///
/// Left with neither a handle nor a data callback, it sends what is queued and closes. If it has been ended, it first
/// discards input until the peer ends too, so that a reset cannot cut its reply short. That lasts for at most 30 seconds,
/// and for 4 MiB more than it has sent. Callbacks are given the stream, so they need no handle.
pub struct ByteStream<Kind> {
    pub(super) face: Local<Face>,
    kind: PhantomData<fn() -> Kind>,
}

/// One user's view of a stream.
pub(super) struct Face {
    pub(super) stream: Stream,
    /// What `poll_fill_buf` last returned.
    pub(super) lent: Inbox,
    pub(super) reader: Place,
    pub(super) writer: Place,
}

impl Drop for Face {
    #[inline]
    fn drop(&mut self) {
        if self.reader.is_used() {
            self.stream.stop_waiting(&mut self.reader);
        }
        self.stream.stop_waiting_for_room(&mut self.writer);
    }
}

/// Whether a stream wants more data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// Carry on.
    Ready,
    /// The data was taken, but the queue has reached the high-water mark. Wait for
    /// [`on_drain`](ByteStream::on_drain).
    Full,
}

impl<Kind: 'static> ByteStream<Kind> {
    pub(crate) fn open(core: &Core, io: IoId, site: Site) -> Self {
        Self::open_sides(core, io, site, Sides::Both)
    }

    pub(crate) fn open_sides(core: &Core, io: IoId, site: Site, sides: Sides) -> Self {
        Self::of(Stream::open(core, io, site, sides))
    }

    pub(crate) fn after_close(&self, callback: Callback) {
        self.stream().after_close(callback);
    }

    pub(crate) fn registration(&self) -> &Registration {
        &self.stream().registration
    }

    /// Calls `f` with each chunk that arrives, starting in a tick with what is in the inbox.
    ///
    /// The chunk is lent, not copied. `f` is dropped at the end of the stream.
    #[track_caller]
    pub fn on_data(&self, mut f: impl FnMut(&Self, &[u8]) + 'static) {
        self.stream()
            .set_data_callback(Handler::new(move |stream: &Stream, data: &[u8]| f(&Self::of(stream.clone()), data)));
    }

    /// Calls `f` when the peer has ended its side and all its data has been taken.
    ///
    /// With this callback the stream stays half open, until [`end`](Self::end) is called or the last handle is
    /// dropped. A stream that has a data callback but not this one ends its own side when the peer does.
    #[track_caller]
    pub fn on_end(&self, f: impl FnOnce(&Self) + 'static) {
        self.stream().set_hook(|extras| &extras.on_end, Self::once(f));
    }

    /// Calls `f` each time that the queue has emptied after [`send`](Self::send) returned [`Flow::Full`].
    #[track_caller]
    pub fn on_drain(&self, mut f: impl FnMut(&Self) + 'static) {
        self.stream()
            .set_hook(|extras| &extras.on_drain, Handler::new(move |stream: &Stream| f(&Self::of(stream.clone()))));
    }

    /// Calls `f`, as a pending callback, when [`end`](Self::end) has sent everything and ended this side.
    #[track_caller]
    pub fn on_finish(&self, f: impl FnOnce(&Self) + 'static) {
        self.stream().set_hook(|extras| &extras.on_finish, Self::once(f));
    }

    /// Calls `f`, in a tick, when an error closes the stream. [`on_close`](Self::on_close) also gets an earlier one.
    #[track_caller]
    pub fn on_error(&self, f: impl FnOnce(&Self, io::Error) + 'static) {
        self.stream().set_hook(|extras| &extras.on_error, Self::once(|this| f(this, this.stream().closed_error())));
    }

    /// Calls `f` in the close phase, after all other callbacks, with the error that closed the stream if one did.
    #[track_caller]
    pub fn on_close(&self, f: impl FnOnce(&Self, io::Result<()>) + 'static) {
        self.stream().set_close_hook(Self::once(|this| f(this, this.stream().failure())));
    }

    /// Holds back data, and the end of the stream, from the callbacks.
    pub fn pause(&self) {
        self.stream().set_paused(true);
    }

    /// Undoes [`pause`](Self::pause). What was held back is delivered from a tick.
    pub fn resume(&self) {
        self.stream().set_paused(false);
    }

    /// Whether the stream is paused.
    pub fn is_paused(&self) -> bool {
        self.stream().intake.is_paused.get()
    }

    /// Takes all of `data`: writes what the kernel accepts at once, and queues a copy of the rest.
    ///
    /// Fails if the stream has been ended or closed. A failure of the write itself is the stream's error too.
    pub fn send(&self, data: &[u8]) -> io::Result<Flow> {
        self.stream().send(data)
    }

    /// Sends the bytes of a file that are in `range`, behind what is queued. Ends as [`flushed`](Self::flushed) does.
    ///
    /// On Linux they go to a socket without being copied through this process. They count as queued until then, and the
    /// file's position stays. If the file cannot be read or is too short, that is the stream's error. Cancelling the wait leaves
    /// the bytes queued.
    #[doc(alias = "sendfile")]
    #[track_caller]
    pub fn send_file(&self, file: &File, range: Range<u64>) -> Request<()> {
        let queued = match range {
            Range { start, end } if start > end || end > i64::MAX as u64 => {
                Err(invalid(format!("{start}..{end} is not a range of a file")))
            }
            range if range.is_empty() => self.send(&[]),
            range => FilePart::new(file, range).and_then(|part| self.send_parcel(Parcel::File(part), &[])),
        };
        match queued {
            Ok(_) => self.flushed(),
            Err(error) => Request::failed(self.registration().owner, Site::caller(), error),
        }
    }

    pub(crate) fn send_parcel(&self, parcel: Parcel, data: &[u8]) -> io::Result<Flow> {
        self.stream().send_parcel(parcel, data)
    }

    /// Where the backend puts the descriptors that it receives.
    #[cfg(unix)]
    pub(crate) fn descriptor_queue(&self) -> &std::rc::Rc<phaseloop_scheduler::DescriptorQueue> {
        self.stream().extras().descriptors.get_or_init(Default::default)
    }

    /// Asks the backend for input again, although no event has come.
    #[cfg(unix)]
    pub(crate) fn retry_reading(&self) {
        self.stream().intake.note(true);
        self.stream().advance_if_open();
    }

    /// How many bytes are queued.
    pub fn unsent(&self) -> usize {
        self.stream().writing.borrow().unsent()
    }

    /// Ends once the kernel has all that was sent so far, or fails if the stream closes first.
    ///
    /// If it has it already, the report is a tick. A chain of such reports spends the task budget, and then carries on
    /// from the check phase. Cancelling this leaves the data queued.
    pub fn flushed(&self) -> Request<()> {
        self.stream().flushed()
    }

    /// Ends this side once all that is queued has been sent. The peer can still send.
    ///
    /// With a handle or a data callback left, the stream waits for the peer's end for as long as that takes. For a limit,
    /// [`destroy`](Self::destroy) it from a timer.
    #[doc(alias("shutdown"))]
    pub fn end(&self) {
        self.stream().end();
    }

    /// Closes the stream now. What is queued is not sent.
    pub fn destroy(&self) {
        if let Some(core) = self.stream().registration.core() {
            self.stream().close(&core);
        }
    }

    /// Whether the stream has closed or failed. Its last data and its close callback may be still to come.
    pub fn is_closed(&self) -> bool {
        self.stream().usable_core().is_err()
    }

    /// Sets whether waiting for data holds the loop, as it does at first. Queued data holds it either way.
    pub fn set_ref(&self, referenced: bool) {
        self.stream().intake.is_unreferenced.set(!referenced);
        self.stream().advance_if_open();
    }

    /// Whether waiting for data holds the loop.
    pub fn has_ref(&self) -> bool {
        !self.stream().intake.is_unreferenced.get()
    }

    #[track_caller]
    fn once(f: impl FnOnce(&Self) + 'static) -> Box<Handler<EventFn>> {
        let mut f = Some(f);
        Handler::new(move |stream: &Stream| f.take().map_or((), |f| f(&Self::of(stream.clone()))))
    }
}

impl<Kind> ByteStream<Kind> {
    #[inline]
    fn of(stream: Stream) -> Self {
        let (owner, (lent, reader, writer)) = (stream.registration.owner, Default::default());
        Self { face: Local::new(owner, Face { stream, lent, reader, writer }), kind: PhantomData }
    }

    #[inline]
    pub(super) fn stream(&self) -> &Stream {
        &self.face.stream
    }
}

impl<Kind> Clone for ByteStream<Kind> {
    fn clone(&self) -> Self {
        Self::of(self.stream().clone())
    }
}

impl<Kind> PartialEq for ByteStream<Kind> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(&**self.stream(), &**other.stream())
    }
}

impl<Kind> Eq for ByteStream<Kind> {}

impl<Kind> fmt::Debug for ByteStream<Kind> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.face.get().map_or(Ok(()), |face| face.stream.registration.describe(f, "ByteStream"))
    }
}
