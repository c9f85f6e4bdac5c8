//! A watcher's two faces.

use super::change::Change;
use super::debounce::Debouncer;
use crate::relay::{Receiver, Relay, RelayKind};
use futures_core::Stream;
use phaseloop_core::diagnostics::HolderKind;
use phaseloop_core::internal::{Handler, Local, Sort, current};
use std::path::Path;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;
use std::{fmt, io};

pub(super) static KIND: RelayKind =
    RelayKind { sort: Sort(HolderKind::Watcher, "a file watcher"), holds_while_wanted: true };

/// Reports changes to files: one [`Change`] at a time, or a list of them after [`debounce`](Self::debounce).
///
/// It holds the loop while it has a callback or is awaited. Clones share it, and it closes when it is left with neither a handle
/// nor a callback. As a [`Stream`] it yields changes until then.
///
/// An error, such as a new folder that cannot be watched, is reported in place of a change, and watching goes on.
#[must_use = "a watcher without a callback stops watching when it is dropped"]
pub struct Watcher<T: 'static = Change> {
    receiver: Local<Receiver<io::Result<T>>>,
    path: Arc<Path>,
    is_polling: bool,
}

impl Watcher {
    /// Gathers changes until there has been none for the time `quiet`, and then reports them together, each one once.
    ///
    /// If changes never stop, it reports them after twenty times that long. This takes the place of the watcher's callback.
    #[track_caller]
    pub fn debounce(self, quiet: Duration) -> Watcher<Vec<Change>> {
        let changes = &self.receiver.relay;
        let batches = Relay::open(&current("debounce"), &KIND, changes.site);
        batches.set_ref(changes.has_ref());
        Debouncer::start(changes, &batches, &self.path, quiet);
        Watcher::of(&batches, &self.path, self.is_polling)
    }
}

impl<T> Watcher<T> {
    pub(super) fn of(relay: &Rc<Relay<io::Result<T>>>, path: &Arc<Path>, is_polling: bool) -> Self {
        Self { receiver: Receiver::of(relay), path: path.clone(), is_polling }
    }

    /// Calls `f` with each change, in the poll phase. It starts in a tick with those that no one has taken, and replaces
    /// the previous callback.
    #[track_caller]
    pub fn on_change(&self, mut f: impl FnMut(&Self, io::Result<T>) + 'static) {
        let (path, is_polling) = (self.path.clone(), self.is_polling);
        self.receiver
            .relay
            .set_callback(Handler::new(move |relay: &Rc<_>, item| f(&Self::of(relay, &path, is_polling), item)));
    }

    /// Waits for a change. Cancelling this loses none. Fails with `NotConnected` once the watcher is closed.
    pub async fn recv(&self) -> io::Result<T> {
        Receiver::next(&self.receiver).await.ok_or_else(|| self.receiver.relay.not_open())?
    }

    /// The path that it watches, as that was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it compares metadata from time to time. It then reports a rename as a removal and a creation.
    pub fn is_polling(&self) -> bool {
        self.is_polling
    }

    /// Stops watching, and drops the changes that no one has taken.
    pub fn close(&self) {
        self.receiver.relay.close();
    }

    /// Sets whether waiting for changes holds the loop, as it does at first.
    pub fn set_ref(&self, referenced: bool) {
        self.receiver.relay.set_ref(referenced);
    }

    /// Whether waiting for changes holds the loop.
    pub fn has_ref(&self) -> bool {
        self.receiver.relay.has_ref()
    }
}

impl<T> Stream for Watcher<T> {
    type Item = io::Result<T>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.receiver.poll_next(cx)
    }
}

impl<T> Clone for Watcher<T> {
    fn clone(&self) -> Self {
        Self::of(&self.receiver.relay, &self.path, self.is_polling)
    }
}

impl<T> fmt::Debug for Watcher<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watcher").field("path", &self.path).finish_non_exhaustive()
    }
}
