//! tokio's runtime on the loop's own thread.
//!
//! The loop sleeps inside tokio, which watches the loop's backend as one more descriptor. So a task of either runtime can use
//! the handles of both, and nothing crosses a thread.

use phaseloop_core::internal::{Guest, try_current};
use phaseloop_scheduler::{PhaseScheduler, Wait};
use std::cell::RefCell;
use std::future::poll_fn;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use tokio::net::unix::pipe::Receiver;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::Notify;

pub(crate) struct Tokio {
    /// It is no pipe, and is never read: tokio has no other safe way to watch a descriptor. A simulator has none.
    backend: Option<Receiver>,
    /// Told when tokio is about to sleep although the loop has work.
    loop_has_work: Arc<Notify>,
    handle: Handle,
    /// `None` once it has been shut down.
    runtime: RefCell<Option<Runtime>>,
}

impl Tokio {
    pub(crate) fn start(scheduler: &mut dyn PhaseScheduler) -> io::Result<Box<dyn Guest>> {
        let wait_fd = scheduler.simulation().is_none().then(|| scheduler.wait_fd()).transpose()?;
        let loop_has_work = Arc::new(Notify::new());
        let refusal = loop_has_work.clone();
        let runtime = Builder::new_current_thread()
            .enable_all()
            .on_thread_park(move || {
                if !try_current().is_some_and(|core| core.let_guest_sleep()) {
                    refusal.notify_one();
                }
            })
            .on_thread_unpark(|| try_current().into_iter().for_each(|core| core.note_guest_awake()))
            .build()?;
        let (handle, entered) = (runtime.handle().clone(), runtime.enter());
        let backend = wait_fd.map(Receiver::from_owned_fd_unchecked).transpose()?;
        drop(entered);
        Ok(Box::new(Self { backend, loop_has_work, handle, runtime: Some(runtime).into() }))
    }

    /// Says whether tokio has looked at its own sockets and timers meanwhile.
    async fn sleep(&self, wait: Wait) -> bool {
        let mut refused = pin!(self.loop_has_work.notified());
        let mut limit = pin!(wait.timeout().map(tokio::time::sleep));
        poll_fn(|cx| {
            if let Some(backend) = self.backend.as_ref().filter(|backend| backend.poll_read_ready(cx).is_ready()) {
                // This makes tokio wait for the next edge.
                _ = backend.try_io(|| Err::<(), _>(io::ErrorKind::WouldBlock.into()));
                return Poll::Ready(true);
            }
            match limit.as_mut().as_pin_mut().map(|limit| limit.poll(cx)) {
                Some(Poll::Ready(())) => Poll::Ready(true),
                _ => refused.as_mut().poll(cx).map(|()| false),
            }
        })
        .await
    }
}

impl Guest for Tokio {
    fn name(&self) -> &'static str {
        "tokio"
    }

    fn enter(&self, f: &mut dyn FnMut()) {
        let _entered = self.handle.enter();
        f();
    }

    fn run(&self, wait: Wait) {
        let Some(runtime) = &*self.runtime.borrow() else { return };
        runtime.block_on(async {
            if wait == Wait::No || !self.sleep(wait).await && self.backend.is_some() {
                // This runs tokio's tasks and looks for its events, without sleeping.
                tokio::task::yield_now().await;
            }
        });
    }

    fn shut_down(&self) {
        // Like the loop, it does not wait for a job that is running.
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
