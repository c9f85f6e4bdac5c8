//! What hyper needs from a runtime.

use futures_io::{AsyncRead, AsyncWrite};
use hyper::rt::{self, ReadBufCursor};
use phaseloop_core::embed::with_site;
use phaseloop_core::internal::try_current;
use phaseloop_scheduler::{CHUNK_SIZE, Site};
use std::cell::Cell;
use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

/// Gives hyper's I/O traits to a stream of this crate, or to TLS over one.
#[derive(Clone, Debug)]
pub struct Io<T>(pub T);

impl<T: AsyncRead + Unpin> rt::Read for Io<T> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        mut buffer: ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        thread_local! {
            /// hyper's buffer is not initialised, and zeroing it would cost more than copying what has arrived.
            static SCRATCH: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
        }
        let mut scratch = SCRATCH.take();
        scratch.resize(CHUNK_SIZE, 0);
        let read = Pin::new(&mut self.0).poll_read(cx, &mut scratch[..buffer.remaining().min(CHUNK_SIZE)]);
        let read = read.map_ok(|count| buffer.put_slice(&scratch[..count]));
        SCRATCH.set(scratch);
        read
    }
}

impl<T: AsyncWrite + Unpin> rt::Write for Io<T> {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, data: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(cx, data)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        data: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write_vectored(cx, data)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_close(cx)
    }
}

/// Runs hyper's tasks on the current loop. They need not be `Send`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Executor;

impl<F: Future + 'static> rt::Executor<F> for Executor {
    /// Reports name the line of the task on whose behalf hyper spawns.
    #[track_caller]
    fn execute(&self, future: F) {
        let site = try_current().and_then(|core| core.running_site()).unwrap_or(Site::caller());
        with_site(site, || crate::spawn(future));
    }
}

/// Gives hyper the current loop's clock and timers. What uses it must stay on that loop's thread.
#[derive(Clone, Copy, Debug)]
pub struct Timer {
    /// One moment by both clocks, so that hyper follows a virtual one too.
    origin: (Instant, crate::Instant),
    site: Site,
}

impl Timer {
    /// A timer for the current loop.
    #[track_caller]
    #[expect(clippy::new_without_default, reason = "it needs a loop")]
    pub fn new() -> Self {
        Self { origin: (Instant::now(), crate::now()), site: Site::caller() }
    }

    fn start(&self, duration: Duration) -> crate::Sleep {
        with_site(self.site, || crate::sleep(duration))
    }
}

impl rt::Timer for Timer {
    fn now(&self) -> Instant {
        self.origin.0 + self.origin.1.elapsed()
    }

    fn sleep(&self, duration: Duration) -> Pin<Box<dyn rt::Sleep>> {
        Box::pin(Sleep { timer: *self, sleep: self.start(duration), first_deadline: None, postponed_to: None })
    }

    fn sleep_until(&self, deadline: Instant) -> Pin<Box<dyn rt::Sleep>> {
        Box::pin(Sleep::until(*self, deadline))
    }

    /// hyper does this for each request, and nearly always resets it again before it is due. So it is only noted.
    fn reset(&self, sleep: &mut Pin<Box<dyn rt::Sleep>>, deadline: Instant) {
        match sleep.as_mut().downcast_mut_pin::<Sleep>() {
            Some(mut ours) if ours.first_deadline.is_some_and(|first| first <= deadline) => {
                ours.postponed_to = Some(deadline)
            }
            _ => *sleep = self.sleep_until(deadline),
        }
    }
}

struct Sleep {
    timer: Timer,
    sleep: crate::Sleep,
    /// When `sleep` ends, if hyper has said so.
    first_deadline: Option<Instant>,
    postponed_to: Option<Instant>,
}

impl Sleep {
    fn until(timer: Timer, deadline: Instant) -> Self {
        let sleep = timer.start(deadline.saturating_duration_since(rt::Timer::now(&timer)));
        Self { timer, sleep, first_deadline: Some(deadline), postponed_to: None }
    }
}

impl Future for Sleep {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        ready!(Pin::new(&mut self.sleep).poll(cx));
        let Some(deadline) = self.postponed_to else { return Poll::Ready(()) };
        *self = Self::until(self.timer, deadline);
        self.poll(cx)
    }
}

impl rt::Sleep for Sleep {}
