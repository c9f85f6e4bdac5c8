//! The loop's side of a watcher. Its state goes to the pool for all that may block, and notices wait in the system meanwhile.

use super::change::{Change, MOST_WAITING};
use super::scope::Scope;
use super::snapshot::Snapshot;
use super::tree::{Need, Tree};
use crate::fs::call::{Action, FILE_CALL};
use crate::relay::{Origin, Relay};
use phaseloop_core::diagnostics::HolderKind;
use phaseloop_core::internal::{Core, Resource, Visit, current};
use phaseloop_core::time::Timer;
use phaseloop_scheduler::internal::call;
use phaseloop_scheduler::{FileSystem, IoId, Readiness, Site};
use std::cell::Cell;
use std::io;
use std::rc::{Rc, Weak};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// How long the second notice of a rename may take. The process that renames can be put aside between the two.
const WAIT_FOR_NEW_NAME: Duration = Duration::from_millis(50);

/// An error here is for want of threads or memory, so trying again at once would spin.
const REST_AFTER_ERROR: Duration = Duration::from_millis(100);

const NOTICES_PER_TURN: usize = 1024;

/// All that a watcher knows.
pub(super) struct State {
    pub(super) scope: Scope,
    pub(super) method: Method,
}

pub(super) enum Method {
    Notices(Tree),
    Polling(Snapshot),
}

impl State {
    fn work(&mut self, files: &dyn FileSystem) {
        match &mut self.method {
            Method::Notices(tree) => tree.work(files, &mut self.scope),
            Method::Polling(snapshot) => {
                let renewed = snapshot.renew(files, &mut self.scope);
                self.scope.found.extend(renewed.err().map(Err));
            }
        }
    }
}

pub(super) struct Driver {
    relay: Weak<Relay<io::Result<Change>>>,
    action: Action,
    site: Site,
    interval: Duration,
    /// The handle for notices. A watcher that polls has none.
    io: Option<IoId>,
    /// `None` while the pool has it.
    state: Cell<Option<State>>,
    timer: Cell<Option<Timer>>,
    is_stopped: Cell<bool>,
}

impl Driver {
    pub(super) fn start(
        core: &Core,
        relay: &Rc<Relay<io::Result<Change>>>,
        state: State,
        action: Action,
        interval: Duration,
    ) -> io::Result<()> {
        let io = match &state.method {
            Method::Notices(tree) => Some(core.scheduler().files()?.open_notices(tree.set.clone())?),
            Method::Polling(_) => None,
        };
        let (site, state, (timer, is_stopped)) = (relay.site, Some(state).into(), Default::default());
        let driver =
            Rc::new(Self { relay: Rc::downgrade(relay), action, site, interval, io, state, timer, is_stopped });
        io.into_iter().for_each(|io| core.add_resource(io, site, driver.clone()));
        relay.set_origin(driver.clone());
        driver.advance(core, false);
        Ok(())
    }

    /// Hands over what has been found, and arranges for what comes next.
    fn advance(self: &Rc<Self>, core: &Core, has_waited: bool) {
        let Some(mut state) = self.state.take() else { return };
        let need = match (&mut state.method, self.io) {
            (Method::Notices(tree), Some(io)) => self.read_notices(core, io, tree, &mut state.scope, has_waited),
            _ => Need::Look,
        };
        let found = std::mem::take(&mut state.scope.found);
        self.state.set(Some(state));
        self.hand_over(core, found);
        match need {
            Need::Notices => self.clear_timer(),
            Need::Disk => self.work_on_pool(core),
            // A flow of further notices does not put the timer off.
            Need::NewName | Need::Look if self.timer.get().is_some() => {}
            Need::NewName => self.after(core, WAIT_FOR_NEW_NAME, |this, core| this.advance(core, true)),
            Need::Look => self.after(core, self.interval, Self::work_on_pool),
        }
    }

    fn read_notices(
        self: &Rc<Self>,
        core: &Core,
        io: IoId,
        tree: &mut Tree,
        scope: &mut Scope,
        has_waited: bool,
    ) -> Need {
        let mut count = 0;
        while count < NOTICES_PER_TURN {
            let taken = core.scheduler().files().and_then(|files| files.take_notices(io));
            let is_silent = taken.is_err();
            match taken {
                Ok(notices) => {
                    count += notices.len().max(1);
                    tree.notices.extend(notices);
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    tree.note_silence();
                    if has_waited {
                        tree.stop_waiting();
                    }
                }
                Err(error) => {
                    scope.found.push(Err(error));
                    return Need::Look;
                }
            }
            let need = tree.digest(scope);
            if is_silent || need == Need::Disk {
                return need;
            }
        }
        core.visit_next_turn(io);
        Need::Notices
    }

    fn hand_over(&self, core: &Core, found: Vec<io::Result<Change>>) {
        let Some(relay) = self.relay.upgrade() else { return };
        if relay.backlog.len() + found.len() > MOST_WAITING {
            relay.backlog.take_all();
            return relay.push(core, Ok(Change::Rescan(self.action.path.to_path_buf())));
        }
        found.into_iter().for_each(|item| relay.push(core, item.map_err(|error| self.action.failed(error))));
    }

    fn after(self: &Rc<Self>, core: &Core, delay: Duration, then: fn(&Rc<Self>, &Core)) {
        self.clear_timer();
        let this = self.clone();
        let timer = core.after(delay, self.site, move |core| (this.timer.set(None), then(&this, core)).1);
        timer.set_ref(false);
        self.timer.set(Some(timer));
    }

    fn clear_timer(&self) {
        self.timer.take().into_iter().for_each(Timer::clear);
    }

    fn work_on_pool(self: &Rc<Self>, core: &Core) {
        self.clear_timer();
        // It is shared, so that it comes back even if no thread can be started.
        let (lent, this) = (Arc::new(Mutex::new(self.state.take())), self.clone());
        let returned = lent.clone();
        let (call, answer) = call(self.action.clone(), move |files: &(dyn FileSystem + 'static), _: &_| {
            lent.lock().unwrap_or_else(PoisonError::into_inner).iter_mut().for_each(|state| state.work(files));
            Ok(())
        });
        let id = core.start_operation(self.site, &FILE_CALL, call, move |ran| {
            this.state.set(returned.lock().unwrap_or_else(PoisonError::into_inner).take());
            this.resume(&current("a watcher"), ran.and_then(|()| answer.take()));
        });
        core.set_operation_ref(id, false);
    }

    fn resume(self: &Rc<Self>, core: &Core, worked: io::Result<()>) {
        match worked {
            _ if self.is_stopped.get() => self.drop_state(core),
            Ok(()) => self.advance(core, false),
            Err(error) => {
                self.hand_over(core, vec![Err(error)]);
                self.after(core, REST_AFTER_ERROR, Self::work_on_pool);
            }
        }
    }

    /// The system takes its time to end a set of watches.
    fn drop_state(&self, core: &Core) {
        if let Some(state) = self.state.take() {
            let (call, answer) =
                call(self.action.clone(), |_: &(dyn FileSystem + 'static), _: &_| (drop(state), Ok(())).1);
            core.start_operation(self.site, &FILE_CALL, call, |_| drop(answer));
        }
    }
}

impl Origin for Driver {
    fn stop(&self, core: &Core) {
        self.is_stopped.set(true);
        self.clear_timer();
        if let Some(io) = self.io {
            core.scheduler().close(io);
            core.remove_resource(io);
        }
        self.drop_state(core);
    }
}

impl Resource for Driver {
    fn visit(self: Rc<Self>, core: &Core, _: Readiness) -> Visit {
        self.advance(core, false);
        Visit::Over
    }

    fn describe(&self) -> (HolderKind, String) {
        (HolderKind::Watcher, format!("the {}", self.action))
    }

    fn abandon(&self) {
        self.state.set(None);
    }
}
