//! One queue of caught signals for the whole loop, so that all listeners see one order.

use super::listener::Listening;
use crate::feed::{Feed, FeedKind};
use crate::handle::Handle;
use crate::layer::{Layer, Part};
use phaseloop_core::internal::{Core, Handler, current, during};
use phaseloop_scheduler::{IoId, Signal, Site};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::rc::{Rc, Weak};

#[derive(Default)]
pub(super) struct Dispatcher {
    /// Opened on first use.
    queue: Cell<Option<IoId>>,
    /// By signal, and then oldest first.
    subscriptions: RefCell<BTreeMap<(u8, u64), Weak<Listening>>>,
    listeners_made: Cell<u64>,
}

struct CaughtSignals;

impl FeedKind for CaughtSignals {
    type Item = Vec<Signal>;

    const NAME: &'static str = "queue of signals";
    const CALLS_USER: bool = false;

    fn take(&self, core: &Core, io: IoId) -> io::Result<Vec<Signal>> {
        core.scheduler().processes()?.take_signals(io)
    }
}

impl Dispatcher {
    pub(super) fn of(core: &Core) -> Rc<Self> {
        Layer::part(core)
    }

    pub(super) fn next_number(&self) -> u64 {
        self.listeners_made.replace(self.listeners_made.get() + 1)
    }

    pub(super) fn subscribe(
        &self,
        core: &Core,
        site: Site,
        signal: Signal,
        listener: &Rc<Listening>,
    ) -> io::Result<()> {
        if !self.is_wanted(signal) {
            let queue = self.queue.get().map_or_else(|| self.open(core, site), Ok);
            let catching = queue.and_then(|queue| core.scheduler().processes()?.catch(queue, signal));
            catching.map_err(|error| during(format_args!("listen for {signal}"), error))?;
        }
        self.subscriptions.borrow_mut().insert((signal as u8, listener.number), Rc::downgrade(listener));
        Ok(())
    }

    pub(super) fn unsubscribe(&self, core: &Core, number: u64) {
        for signal in Signal::all() {
            let was_subscribed = self.subscriptions.borrow_mut().remove(&(signal as u8, number)).is_some();
            if let Some(queue) = self.queue.get().filter(|_| was_subscribed && !self.is_wanted(signal)) {
                _ = core.scheduler().processes().map(|processes| processes.stop_catching(queue, signal));
            }
        }
    }

    fn is_wanted(&self, signal: Signal) -> bool {
        self.subscriptions.borrow().range((signal as u8, 0)..=(signal as u8, u64::MAX)).next().is_some()
    }

    fn open(&self, core: &Core, site: Site) -> io::Result<IoId> {
        let queue = core.scheduler().processes()?.open_signals()?;
        let feed = Handle::open_feed(core, queue, site, 1, CaughtSignals);
        feed.set_feed_ref(false);
        feed.set_item_callback(Handler::new(
            move |_: &Handle<Feed<CaughtSignals>>, caught: io::Result<Vec<Signal>>| {
                let core = current("a signal");
                for signal in caught.unwrap_or_default() {
                    core.last_in_poll_phase(Core::callback(site, move |core| Self::of(core).emit(core, signal)));
                }
            },
        ));
        self.queue.set(Some(queue));
        Ok(queue)
    }

    /// The listeners share one event, so there is no drain between them.
    fn emit(&self, core: &Core, signal: Signal) {
        let of_signal = (signal as u8, 0)..=(signal as u8, u64::MAX);
        let listeners = Vec::from_iter(self.subscriptions.borrow().range(of_signal).filter_map(|(_, it)| it.upgrade()));
        listeners.into_iter().for_each(|listener| listener.hear(core, signal));
    }
}

impl Part for Dispatcher {
    fn abandon(&self) -> bool {
        let listeners = Vec::from_iter(self.subscriptions.borrow().values().filter_map(Weak::upgrade));
        listeners.iter().for_each(|listener| listener.close());
        !listeners.is_empty()
    }
}
