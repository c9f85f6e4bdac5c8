//! One stream of caught signals for the whole loop, so that all listeners see one order.

use super::Signal;
use super::listener::Listening;
use crate::diagnostics::Site;
use crate::error::during;
use crate::queues::callback::Sited;
use crate::resource::Handle;
use crate::resource::feed::{Feed, Source};
use crate::run::config::Config;
use crate::run::current;
use crate::run::state::Core;
use crate::scheduler::{Control, IoId, Op, Reply};
use std::cell::{Cell, RefCell};
use std::io;
use std::rc::{Rc, Weak};

#[derive(Default)]
pub(crate) struct Dispatcher {
    /// Opened on first use.
    caught: Cell<Option<IoId>>,
    /// Oldest first.
    subscriptions: RefCell<Vec<(Signal, Weak<Listening>)>>,
}

struct Caught;

impl Source for Caught {
    const NAME: &'static str = "stream of signals";

    fn op(&self, io: IoId, _: &Config) -> Op {
        Op::Receive { io, per_turn: 1 }
    }

    fn read_ahead(_: &Config) -> u32 {
        1
    }
}

impl Dispatcher {
    pub(super) fn subscribe(
        &self,
        core: &Core,
        site: Site,
        signal: Signal,
        listener: &Rc<Listening>,
    ) -> io::Result<()> {
        if !self.is_wanted(signal) {
            let caught = self.caught.get().map_or_else(|| self.open(core, site), Ok);
            let catching = caught.and_then(|io| core.scheduler().control(Control::CatchSignal(io, signal, true)));
            catching.map_err(|error| during(format_args!("listen for {signal}"), error))?;
        }
        self.subscriptions.borrow_mut().push((signal, Rc::downgrade(listener)));
        Ok(())
    }

    pub(super) fn unsubscribe(&self, core: &Core, listener: &Listening) {
        let is_its = |(_, other): &mut (Signal, Weak<Listening>)| std::ptr::eq(other.as_ptr(), listener);
        let removed: Vec<_> = self.subscriptions.borrow_mut().extract_if(.., is_its).collect();
        for (signal, _) in removed {
            if let (Some(io), false) = (self.caught.get(), self.is_wanted(signal)) {
                // Only starting can fail.
                _ = core.scheduler().control(Control::CatchSignal(io, signal, false));
            }
        }
    }

    /// Closes every listener, and says whether there was one.
    pub(crate) fn abandon(&self) -> bool {
        let listeners = self.listeners(|_| true);
        listeners.iter().for_each(|listener| listener.close());
        !listeners.is_empty()
    }

    fn is_wanted(&self, signal: Signal) -> bool {
        self.subscriptions.borrow().iter().any(|(wanted, _)| *wanted == signal)
    }

    fn listeners(&self, wants: impl Fn(Signal) -> bool) -> Vec<Rc<Listening>> {
        let subscriptions = self.subscriptions.borrow();
        subscriptions.iter().filter(|(signal, _)| wants(*signal)).filter_map(|(_, weak)| weak.upgrade()).collect()
    }

    fn open(&self, core: &Core, site: Site) -> io::Result<IoId> {
        let io = core.scheduler().control(Control::OpenSignals)?.into_io()?;
        let feed = Handle::open_feed(core, io, site, Caught);
        feed.set_feed_ref(false);
        feed.set_item_callback(Sited::new(move |_: &Handle<Feed<Caught>>, item: io::Result<Reply>| {
            let (core, Ok(Reply::Bytes(bytes))) = (current::get("a signal"), item) else { return };
            for signal in bytes.iter().copied().filter_map(Signal::from_byte) {
                core.last_in_poll.push(Core::callback_with(site, move |core| core.signals.emit(core, signal)));
            }
            core.scheduler().recycle(bytes);
            core.keep_drain_waiting();
        }));
        self.caught.set(Some(io));
        Ok(io)
    }

    /// The listeners share one event, so there is no drain between them.
    fn emit(&self, core: &Core, signal: Signal) {
        self.listeners(|wanted| wanted == signal).into_iter().for_each(|listener| listener.hear(core, signal));
    }
}
