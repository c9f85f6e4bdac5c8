//! One queue of caught signals for the whole loop, so that all listeners see one order.

use crate::feed::{Feed, FeedKind};
use crate::handle::Handle;
use crate::layer::{Layer, Part};
use crate::relay::{Origin, Relay};
use phaseloop_core::internal::{Core, Handler, current, during};
use phaseloop_scheduler::{IoId, Signal, Site};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::rc::{Rc, Weak};

/// Past this, a listener that no one reads drops further signals.
const LONGEST_BACKLOG: usize = 65_536;

type Listener = Weak<Relay<Signal>>;

#[derive(Default)]
pub(super) struct Dispatcher {
    /// Opened on first use.
    queue: Cell<Option<IoId>>,
    /// By signal, and then oldest first.
    subscriptions: RefCell<BTreeMap<(u8, u64), Listener>>,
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

    pub(super) fn subscribe(&self, core: &Core, listener: &Rc<Relay<Signal>>, wanted: &[Signal]) -> io::Result<()> {
        let number = self.listeners_made.replace(self.listeners_made.get() + 1);
        listener.set_origin(Rc::new(Subscription(number)));
        for signal in Signal::all().filter(|signal| wanted.contains(signal)) {
            if !self.is_wanted(signal) {
                let queue = self.queue.get().map_or_else(|| self.open(core, listener.site), Ok);
                let catching = queue.and_then(|queue| core.scheduler().processes()?.catch(queue, signal));
                catching.map_err(|error| during(format_args!("listen for {signal}"), error))?;
            }
            self.subscriptions.borrow_mut().insert((signal as u8, number), Rc::downgrade(listener));
        }
        Ok(())
    }

    fn unsubscribe(&self, core: &Core, number: u64) {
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
        for listener in listeners.iter().filter(|it| it.core().is_some() && it.backlog.len() < LONGEST_BACKLOG) {
            listener.backlog.push(signal);
            listener.deliver_next(core);
        }
    }
}

impl Part for Dispatcher {}

/// The number of a listener.
struct Subscription(u64);

impl Origin for Subscription {
    fn stop(&self, core: &Core) {
        Dispatcher::of(core).unsubscribe(core, self.0);
    }
}
