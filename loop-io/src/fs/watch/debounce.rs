//! Making a burst of changes into one report.

use super::change::{Change, MOST_WAITING};
use crate::relay::{Origin, Relay};
use phaseloop_core::internal::{Callback, Core, Handler};
use phaseloop_core::time::Timer;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::time::Duration;

/// The longest wait, as a multiple of the quiet time.
const MOST_DELAYS: u32 = 20;

type Changes = Relay<io::Result<Change>>;
type Batches = Relay<io::Result<Vec<Change>>>;

pub(super) struct Debouncer {
    changes: Weak<Changes>,
    batches: Weak<Batches>,
    path: Arc<Path>,
    quiet: Duration,
    /// Each change, with a number for when it last came.
    gathered: RefCell<BTreeMap<Change, u64>>,
    count: Cell<u64>,
    /// One for the quiet time, and one for the longest wait.
    timers: Cell<Option<[Timer; 2]>>,
}

impl Debouncer {
    #[track_caller]
    pub(super) fn start(changes: &Rc<Changes>, batches: &Rc<Batches>, path: &Arc<Path>, quiet: Duration) {
        let (gathered, count, timers) = Default::default();
        let (from, to) = (Rc::downgrade(changes), Rc::downgrade(batches));
        let this =
            Rc::new(Self { changes: from, batches: to.clone(), path: path.clone(), quiet, gathered, count, timers });
        batches.set_origin(this.clone());
        changes.set_ref(false);
        changes
            .set_close_callback(Callback::new(changes.site, move || to.upgrade().into_iter().for_each(|it| it.end())));
        changes.set_callback(Handler::new(move |_: &Rc<Changes>, change| this.gather(change)));
    }

    fn gather(self: &Rc<Self>, change: io::Result<Change>) {
        let Some((core, batches)) = self.batches.upgrade().and_then(|it| Some((it.core()?, it))) else { return };
        let mut gathered = self.gathered.borrow_mut();
        if gathered.len() >= MOST_WAITING {
            *gathered = [(Change::Rescan(self.path.to_path_buf()), 0)].into();
        }
        match change {
            Ok(change) => drop(gathered.insert(change, self.count.replace(self.count.get() + 1))),
            Err(error) => return batches.push(&core, Err(error)),
        }
        match self.timers.get() {
            Some([quiet, _]) => _ = quiet.refresh(),
            None => self.set_timers(&core, &batches),
        }
    }

    fn set_timers(self: &Rc<Self>, core: &Core, batches: &Batches) {
        self.timers.set(Some([self.quiet, self.quiet.saturating_mul(MOST_DELAYS)].map(|delay| {
            let this = self.clone();
            let timer = core.after(delay, batches.site, move |core| this.report(core));
            timer.set_ref(false);
            timer
        })));
    }

    /// While the last batch has not been taken, the next one only grows.
    fn report(&self, core: &Core) {
        self.clear_timers();
        if let Some(batches) =
            self.batches.upgrade().filter(|it| it.backlog.is_empty() && !self.gathered.borrow().is_empty())
        {
            let mut batch = Vec::from_iter(self.gathered.take());
            batch.sort_unstable_by_key(|&(_, number)| number);
            batches.push(core, Ok(batch.into_iter().map(|(change, _)| change).collect()));
        }
    }

    fn clear_timers(&self) {
        self.timers.take().into_iter().flatten().for_each(Timer::clear);
    }
}

impl Origin for Debouncer {
    fn stop(&self, _: &Core) {
        self.clear_timers();
        self.changes.upgrade().into_iter().for_each(|changes| changes.close());
    }

    fn want_more(&self) {
        if let (None, Some(core)) = (self.timers.get(), self.batches.upgrade().and_then(|it| it.core())) {
            self.report(&core);
        }
    }
}
