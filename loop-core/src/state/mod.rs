//! Everything that one loop owns. Each part has a module of its own, and none of them runs a phase.

mod census;
pub(crate) mod current;
mod guard;
mod hosting;
pub(crate) mod immediates;
pub(crate) mod observation;
pub(crate) mod operations;
pub(crate) mod ports;
pub(crate) mod queues;
pub(crate) mod resources;
mod simulation;
pub(crate) mod tasks;
pub(crate) mod timers;

pub(crate) use census::Born;

use crate::callback::{Handler, Hook};
use crate::config::Config;
use crate::engine::Engine;
use crate::holders::Sort;
use crate::idle::IdleMeter;
use crate::instant::Instant;
use crate::mailbox::{Inspector, Mailbox};
use crate::panic::Panic;
use crate::phase::Phase;
use current::LoopId;
use observation::Observation;
use phaseloop_scheduler::internal::Table;
use phaseloop_scheduler::{Checkpoint, PhaseScheduler, Site, Wait};
use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

/// The longest wait that every kernel interface can express.
const LONGEST_WAIT: Duration = Duration::from_millis(i32::MAX as u64);

/// One loop. No cell here is borrowed while user code runs or is dropped.
pub struct Core {
    pub(crate) id: LoopId,
    pub(crate) config: Config,
    scheduler: RefCell<Box<dyn PhaseScheduler>>,
    pub(crate) mailbox: Arc<Mailbox>,

    pub(crate) queues: queues::Queues,
    pub(crate) timers: RefCell<timers::TimerLists>,
    pub(crate) tasks: tasks::Tasks,
    operations: RefCell<operations::Operations>,
    resources: resources::Resources,
    pub(crate) ports: ports::Ports,
    pub(crate) holds: RefCell<Table<Hold>>,
    extension: OnceCell<Box<dyn Extension>>,

    pub(crate) engine: RefCell<Option<Rc<Handler<dyn Engine>>>>,
    pub(crate) on_panic: Hook<dyn FnMut(Panic)>,
    pub(crate) observation: Option<Observation>,
    pub(crate) idle_meter: OnceCell<IdleMeter>,
    pub(crate) hosting: Option<Box<hosting::Hosting>>,
    is_simulated: bool,
    pub(crate) run: RunState,
}

/// Where the current run is, and how it is to end.
#[derive(Default)]
pub(crate) struct RunState {
    pub(crate) is_running: Cell<bool>,
    pub(crate) phase: Cell<Phase>,
    pub(crate) turn: Cell<u64>,
    /// Counts finished drains. A budget that was spent under an earlier count is whole again.
    pub(crate) drain: Cell<u64>,
    /// Whether the running callback has said that it threw.
    pub(crate) threw: Cell<bool>,
    pub(crate) exit_code: Cell<i32>,
    /// The panic that is to leave `run`.
    pub(crate) fatal: Cell<Option<Panic>>,
    /// Why a simulator has stopped the run.
    pub(crate) failure: Cell<Option<io::Error>>,
    /// Whether another loop may be asleep on this one's behalf.
    pub(crate) host_sleeps: Cell<bool>,
}

/// The loop's record of a `KeepAlive`.
pub(crate) struct Hold {
    pub(crate) sort: &'static Sort,
    pub(crate) site: Site,
    pub(crate) born: Option<Instant>,
}

/// What the I/O layer keeps for each loop.
pub trait Extension: Any {
    /// Blocks until the work that must not be lost is done. It comes as `block_on` returns, and as the loop is dropped.
    fn finish(&self, core: &Core);

    /// Drops all user code, and says whether there was any.
    fn abandon(&self, core: &Core) -> bool;
}

impl Core {
    pub(crate) fn new(mut scheduler: Box<dyn PhaseScheduler>, config: Config) -> io::Result<Rc<Self>> {
        let clock = scheduler.simulation().map(|simulation| simulation.clock());
        let is_simulated = clock.is_some();
        let mailbox = Arc::new(Mailbox::new(scheduler.notifier(), is_simulated));
        let observer = config.observer.as_ref().map(|make| make.0(Inspector(mailbox.clone()), clock)).transpose()?;
        let hosting = config.guest.as_ref().map(|guest| hosting::Hosting::new(guest, &mut *scheduler)).transpose()?;
        let core = Rc::new(Self {
            id: LoopId::next(),
            config,
            scheduler: RefCell::new(scheduler),
            mailbox,
            queues: Default::default(),
            timers: Default::default(),
            tasks: Default::default(),
            operations: Default::default(),
            resources: Default::default(),
            ports: Default::default(),
            holds: Default::default(),
            extension: OnceCell::new(),
            engine: RefCell::new(None),
            on_panic: Hook::default(),
            observation: observer.map(Observation::new),
            idle_meter: OnceCell::new(),
            hosting,
            is_simulated,
            run: RunState::default(),
        });
        current::register(&core);
        Ok(core)
    }

    /// The name by which handles find it.
    #[inline]
    pub fn id(&self) -> LoopId {
        self.id
    }

    /// Its settings.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The number of the current turn.
    #[inline]
    pub fn turn(&self) -> u64 {
        self.run.turn.get()
    }

    /// The backend. Let go of it before any user code runs.
    #[inline]
    pub fn scheduler(&self) -> RefMut<'_, dyn PhaseScheduler> {
        RefMut::map(self.scheduler.borrow_mut(), |scheduler| &mut **scheduler)
    }

    /// The loop's one extension, which `make` makes on first use.
    #[inline]
    pub fn extension<E: Extension>(&self, make: fn(&Self) -> E) -> &E {
        let extension: &dyn Any = &**self.extension.get_or_init(|| Box::new(make(self)));
        extension.downcast_ref().expect("a loop has one kind of extension")
    }

    #[inline]
    pub(crate) fn now(&self) -> Instant {
        Instant::ORIGIN + self.scheduler.borrow().now()
    }

    #[inline]
    pub(crate) fn has_engine(&self) -> bool {
        self.engine.borrow().is_some()
    }

    #[track_caller]
    pub(crate) fn set_engine(&self, engine: impl Engine) {
        let engine: Box<Handler<dyn Engine>> = Handler::new(engine);
        drop(self.engine.replace(Some(engine.into())));
    }

    /// Whether the run is to end. Other threads get their answers here, since it is asked after all user code.
    #[inline]
    pub(crate) fn is_stopping(&self) -> bool {
        self.mailbox.needs_attention() && {
            self.answer_questions();
            self.checkpoint(Checkpoint::Step);
            self.mailbox.stop_is_requested()
        }
    }

    /// Waits for the backend, and fixes what this poll phase is to deliver.
    #[inline]
    pub(crate) fn begin_poll(&self, wait: Wait) -> io::Result<()> {
        self.tell(|observer| {
            observer.poll(self.turn());
            (wait != Wait::No).then(|| observer.rest());
        });
        let meter = self.idle_meter.get().filter(|_| wait != Wait::No);
        meter.inspect(|meter| meter.begin_wait(self.now()));
        let polled = self.scheduler().poll_phase(wait);
        meter.inspect(|meter| meter.end_wait(self.now()));
        self.tell(|observer| _ = (wait != Wait::No).then(|| observer.wake(Phase::Poll, self.turn())));
        self.resources.begin_round();
        self.queues.begin_poll(&self.mailbox);
        self.ports.begin_round();
        polled.map_err(|error| self.explain(error))
    }

    /// How long the next poll may sleep.
    #[inline]
    pub(crate) fn longest_wait(&self) -> Wait {
        if self.queues.has_ready_work() || self.resources.has_leftovers() {
            return Wait::No;
        }
        match self.timers.borrow().time_left(|| self.now()) {
            None => Wait::Forever,
            Some(Duration::ZERO) => Wait::No,
            Some(time) => Wait::For(time.min(LONGEST_WAIT)),
        }
    }

    /// The loop is being used between turns, so what a sleeping host was told may no longer hold.
    pub(crate) fn rouse_host(&self) {
        if self.run.host_sleeps.take() {
            self.mailbox.notify();
        }
    }

    /// Whether there is something worth waiting for.
    #[inline]
    pub(crate) fn is_held(&self) -> bool {
        !self.holds.borrow().is_empty()
            || self.resources.holds_loop()
            || self.timers.borrow().holds_loop()
            || self.operations.borrow().holds_loop()
            || self.mailbox.holds_loop()
            || self.may_wait_for_guest()
    }

    #[inline]
    pub(crate) fn is_alive(&self) -> bool {
        self.queues.has_ready_work() || self.is_held()
    }

    pub(crate) fn finish_extension(&self) {
        self.extension.get().into_iter().for_each(|extension| extension.finish(self));
    }

    /// Drops all user code. That may schedule more, so it goes round until nothing is left.
    pub(crate) fn tear_down(&self) {
        current::unregister(self.id);
        drop(self.mailbox.close());
        self.shut_guest_down();
        loop {
            self.finish_extension();
            let resources = self.resources.abandon();
            let tasks = self.tasks.table.borrow_mut().take_all();
            let timers = self.timers.borrow_mut().take_all();
            timers.iter().for_each(|timer| timer.wake_sleeper());
            let had_any = [dropped_any(resources), dropped_any(tasks), dropped_any(timers)];
            // The destructors of tasks may have started writes.
            self.finish_extension();
            let operations = self.operations.borrow_mut().take_all();
            let had_more = [
                dropped_any(operations),
                self.queues.abandon(),
                self.ports.abandon(),
                self.extension.get().is_some_and(|extension| extension.abandon(self)),
                dropped_any(self.on_panic.take()),
            ];
            // The engine goes last, since callbacks may hold its values.
            if !had_any.contains(&true) && !had_more.contains(&true) && !dropped_any(self.engine.take()) {
                return;
            }
        }
    }
}

fn dropped_any(values: impl IntoIterator) -> bool {
    values.into_iter().count() > 0
}
