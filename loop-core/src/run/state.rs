//! Everything that one loop owns.

use crate::diagnostics::{Inspector, Site, Watched};
use crate::embed::Engine;
use crate::queues::Queue;
use crate::queues::callback::{Callback, Hook, Sited};
use crate::queues::immediate::Immediates;
use crate::queues::ticks::Microtask;
use crate::request::operations::Operations;
use crate::resource::Resource;
use crate::run::config::Config;
use crate::run::current::{self, LoopId};
use crate::run::lifecycle::Hold;
use crate::run::panic::Panic;
use crate::run::phase::Phase;
use crate::run::turn::Progress;
use crate::scheduler::{Checkpoint, PhaseScheduler, Wait};
use crate::signal::Dispatcher;
use crate::stream::PipeStream;
use crate::table::Table;
use crate::task::Tasks;
use crate::threads::mailbox::{Mailbox, Message};
use crate::time::{Instant, TimerLists, round_up_to_millis};
use crate::worker::Ports;
use std::cell::{Cell, RefCell, RefMut};
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

/// The longest wait that every kernel interface can express.
const LONGEST_WAIT: Duration = Duration::from_millis(i32::MAX as u64);

/// No cell here is borrowed while user code runs or is dropped.
pub(crate) struct Core {
    pub(crate) id: LoopId,
    pub(crate) config: Config,
    scheduler: RefCell<Box<dyn PhaseScheduler>>,

    pub(crate) ticks: Queue<Callback>,
    pub(crate) microtasks: Queue<Microtask>,
    pub(crate) pending: Queue<Callback>,
    pub(crate) immediates: RefCell<Immediates>,
    /// Close callbacks for the next close phase, oldest first.
    pub(crate) closed: Queue<Callback>,
    /// Those of the current close phase, newest first.
    pub(crate) closing: Queue<Callback>,
    pub(crate) timers: RefCell<TimerLists>,
    pub(crate) before_exit: Queue<Box<Sited<dyn FnMut()>>>,
    pub(crate) at_exit: Queue<Callback>,

    pub(crate) tasks: Tasks,
    pub(crate) operations: RefCell<Operations>,
    pub(crate) resources: RefCell<Table<Rc<dyn Resource>>>,
    pub(crate) mailbox: Arc<Mailbox>,
    /// What the current poll phase took from the mailbox.
    pub(crate) mail: Queue<Message>,
    pub(crate) ports: Ports,
    /// The signals and the exits of workers that the current poll phase has found.
    pub(crate) last_in_poll: Queue<Callback>,
    pub(crate) signals: Dispatcher,
    /// Standard input, output and error, once they have been asked for.
    pub(crate) stdio: [Cell<Option<PipeStream>>; 3],
    pub(crate) holds: RefCell<Table<Hold>>,

    pub(crate) on_panic: Hook<dyn FnMut(Panic)>,
    /// The panic that is to leave `run`.
    pub(crate) fatal: Cell<Option<Panic>>,

    pub(crate) exit_code: Cell<i32>,

    pub(crate) engine: RefCell<Option<Rc<Sited<dyn Engine>>>>,
    /// Whether the running callback has said that it threw.
    pub(crate) threw: Cell<bool>,
    /// Whether another loop may be asleep on this one's behalf.
    pub(crate) host_sleeps: Cell<bool>,

    pub(crate) watched: Option<Watched>,
    pub(crate) is_simulated: bool,
    /// Why a simulator has stopped the run.
    pub(crate) failure: Cell<Option<io::Error>>,

    pub(crate) is_running: Cell<bool>,
    pub(crate) phase: Cell<Phase>,
    pub(crate) progress: Progress,
    pub(crate) turn: Cell<u64>,
    /// Counts finished drains. A budget that was spent under an earlier count is whole again.
    pub(crate) drain: Cell<u64>,
    /// How many flushed writes the current drain has reported.
    pub(crate) flushes_in_drain: Cell<u32>,
}

impl Core {
    pub(crate) fn new(scheduler: Box<dyn PhaseScheduler>, config: Config) -> io::Result<Rc<Self>> {
        let is_simulated = scheduler.virtual_clock().is_some();
        let mailbox = Arc::new(Mailbox::new(scheduler.notifier(), is_simulated));
        let observer =
            config.observer.as_ref().map(|make| make.0(Inspector(mailbox.clone()), scheduler.virtual_clock()));
        let core = Rc::new(Self {
            id: LoopId::next(),
            config,
            mailbox,
            scheduler: RefCell::new(scheduler),
            ticks: Queue::default(),
            microtasks: Queue::default(),
            pending: Queue::default(),
            immediates: RefCell::default(),
            closed: Queue::default(),
            closing: Queue::default(),
            timers: RefCell::default(),
            before_exit: Queue::default(),
            at_exit: Queue::default(),
            tasks: Tasks::default(),
            operations: RefCell::default(),
            resources: RefCell::default(),
            mail: Queue::default(),
            ports: Ports::default(),
            last_in_poll: Queue::default(),
            signals: Dispatcher::default(),
            stdio: Default::default(),
            holds: RefCell::default(),
            on_panic: Hook::default(),
            fatal: Cell::new(None),
            exit_code: Cell::new(0),
            engine: RefCell::new(None),
            threw: Cell::new(false),
            host_sleeps: Cell::new(false),
            watched: observer.transpose()?.map(Watched::new),
            is_simulated,
            failure: Cell::new(None),
            is_running: Cell::new(false),
            phase: Cell::new(Phase::Main),
            progress: Progress::default(),
            turn: Cell::new(0),
            drain: Cell::new(0),
            flushes_in_drain: Cell::new(0),
        });
        current::register(&core);
        Ok(core)
    }

    #[inline]
    pub(crate) fn scheduler(&self) -> RefMut<'_, dyn PhaseScheduler> {
        RefMut::map(self.scheduler.borrow_mut(), |scheduler| &mut **scheduler)
    }

    #[inline]
    pub(crate) fn now(&self) -> Instant {
        self.scheduler.borrow().now()
    }

    /// A callback of the loop's own making, which needs the loop.
    pub(crate) fn callback_with(site: Site, f: impl FnOnce(&Core) + 'static) -> Callback {
        Callback::new(site, || f(&current::get("a callback")))
    }

    pub(crate) fn tick_with(&self, site: Site, f: impl FnOnce(&Core) + 'static) {
        self.ticks.push(Self::callback_with(site, f));
    }

    /// Whether there is something to do without waiting.
    pub(crate) fn has_ready_work(&self) -> bool {
        let queues = [&self.pending, &self.last_in_poll, &self.closed, &self.closing];
        self.immediates.borrow().holds_loop() || !self.mail.is_empty() || !queues.into_iter().all(Queue::is_empty)
    }

    /// Whether a drain could find something to do. An engine has to be asked.
    #[inline]
    pub(crate) fn may_have_jobs(&self) -> bool {
        !self.ticks.is_empty() || !self.microtasks.is_empty() || self.has_engine()
    }

    #[inline]
    pub(crate) fn has_engine(&self) -> bool {
        self.engine.borrow().is_some()
    }

    #[inline]
    pub(crate) fn engine(&self) -> Option<Rc<Sited<dyn Engine>>> {
        self.engine.borrow().clone()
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

    #[inline]
    pub(crate) fn poll_scheduler(&self, wait: Wait) -> io::Result<()> {
        self.tell(|observer| {
            observer.poll(self.turn.get());
            (wait != Wait::No).then(|| observer.rest());
        });
        let polled = self.scheduler().poll_phase(wait);
        self.tell(|observer| _ = (wait != Wait::No).then(|| observer.wake(Phase::Poll, self.turn.get())));
        polled.map_err(|error| self.explain(error))
    }

    /// How long the next poll may sleep.
    #[inline]
    pub(crate) fn longest_wait(&self) -> Wait {
        if self.has_ready_work() {
            return Wait::No;
        }
        let Some(deadline) = self.timers.borrow().earliest() else { return Wait::Forever };
        // Whole milliseconds, so that timers set together wake the loop once.
        match round_up_to_millis(deadline.duration_since(self.now())) {
            0 => Wait::No,
            millis => Wait::For(Duration::from_millis(millis).min(LONGEST_WAIT)),
        }
    }

    /// The loop is being used between turns, so what a sleeping host was told may no longer hold.
    pub(crate) fn rouse_host(&self) {
        if self.host_sleeps.take() {
            self.mailbox.notify();
        }
    }

    /// Whether there is something worth waiting for.
    pub(crate) fn is_held(&self) -> bool {
        !self.holds.borrow().is_empty()
            || self.timers.borrow().holds_loop()
            || self.operations.borrow().holds_loop()
            || self.mailbox.holds_loop()
    }

    pub(crate) fn is_alive(&self) -> bool {
        self.has_ready_work() || self.is_held()
    }

    /// Drops all user code. That may schedule more, so it goes round until nothing is left.
    pub(crate) fn tear_down(&self) {
        fn dropped_any<C: IntoIterator>(values: C) -> bool {
            values.into_iter().count() > 0
        }

        drop(self.mailbox.close());
        loop {
            let resources = self.resources.borrow_mut().take_all();
            resources.iter().for_each(|resource| resource.abandon());
            let tasks = self.tasks.take_all();
            let timers = self.timers.borrow_mut().take_all();
            timers.iter().for_each(|timer| timer.wake_sleeper());
            let immediates = self.immediates.borrow_mut().take_all();
            let operations = self.operations.borrow_mut().take_all();
            let dropped = [
                dropped_any(resources),
                dropped_any(tasks),
                dropped_any(timers),
                dropped_any(immediates),
                dropped_any(operations),
                dropped_any(self.ticks.take_all()),
                dropped_any(self.microtasks.take_all()),
                dropped_any(self.pending.take_all()),
                dropped_any(self.closed.take_all()),
                dropped_any(self.closing.take_all()),
                dropped_any(self.before_exit.take_all()),
                dropped_any(self.at_exit.take_all()),
                dropped_any(self.mail.take_all()),
                dropped_any(self.last_in_poll.take_all()),
                dropped_any(self.stdio.iter().filter_map(Cell::take)),
                self.ports.abandon(),
                self.signals.abandon(),
                dropped_any(self.on_panic.take()),
            ];
            // The engine goes last, since callbacks may hold its values.
            if !dropped.contains(&true) && !dropped_any(self.engine.take()) {
                return;
            }
        }
    }
}
