//! tokio's runtime on the loop's own thread.
//!
//! The loop sleeps inside tokio, which watches the loop's backend as one more descriptor. So a task of either runtime can use
//! the handles of both, and nothing crosses a thread.

use phaseloop_core::internal::{Guest, current_host};
use phaseloop_scheduler::{PhaseScheduler, Wait};
use std::cell::RefCell;
use std::io;
use std::sync::Arc;
use tokio::net::unix::pipe::Receiver;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::Notify;

pub(crate) struct Tokio {
    /// It is no pipe, and is never read: tokio has no other safe way to watch a descriptor. A simulator has none.
    backend: Option<Receiver>,
    /// In a simulation, told when tokio is about to sleep.
    is_idle: Arc<Notify>,
    handle: Handle,
    /// `None` once it has been shut down.
    runtime: RefCell<Option<Runtime>>,
}

impl Tokio {
    pub(crate) fn start(scheduler: &mut dyn PhaseScheduler) -> io::Result<Box<dyn Guest>> {
        let wait_fd = scheduler.simulation().is_none().then(|| scheduler.wait_fd()).transpose()?;
        let is_idle = Arc::new(Notify::new());
        let simulation = wait_fd.is_none().then(|| is_idle.clone());
        let runtime = Builder::new_current_thread()
            .enable_all()
            .on_thread_park(move || match &simulation {
                Some(is_idle) => is_idle.notify_one(),
                None => current_host().into_iter().for_each(|core| core.note_guest_asleep()),
            })
            .on_thread_unpark(|| current_host().into_iter().for_each(|core| core.note_guest_awake()))
            .build()?;
        let (handle, entered) = (runtime.handle().clone(), runtime.enter());
        let backend = wait_fd.map(Receiver::from_owned_fd_unchecked).transpose()?;
        drop(entered);
        Ok(Box::new(Self { backend, is_idle, handle, runtime: Some(runtime).into() }))
    }

    /// Ends when the loop has an event or, in a simulation, when tokio has no work.
    async fn loop_is_due(&self) {
        let Some(backend) = &self.backend else { return self.is_idle.notified().await };
        _ = backend.readable().await;
        // This makes tokio wait for the next edge.
        _ = backend.try_io(|| Err::<(), _>(io::ErrorKind::WouldBlock.into()));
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
            match wait {
                // This runs tokio's tasks and looks for its events, without sleeping.
                Wait::No => tokio::task::yield_now().await,
                Wait::For(limit) => _ = tokio::time::timeout(limit, self.loop_is_due()).await,
                Wait::Forever => self.loop_is_due().await,
            }
        });
    }

    fn shut_down(&self) {
        // Like the loop, it does not wait for a job that is running.
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
