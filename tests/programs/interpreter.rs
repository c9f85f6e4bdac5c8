//! Runs a program on a loop, through the public API.

use crate::program::{Kind, Ran, Step, pick};
use phaseloop::net::TcpStream;
use phaseloop::sim::{Completion, Simulator};
use phaseloop::{Builder, Immediate, Loop, Timer};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

/// Something that the program did, or that happened to it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Record {
    /// The time was read just before the call.
    Scheduled(Kind, Duration),
    Refreshed(usize, Duration),
    Cleared(usize),
    SetRef(usize, bool),
    Ran(Ran),
}

#[derive(Clone, Copy)]
enum Handle {
    Timer(Timer),
    Immediate(Immediate),
}

struct Interpreter {
    simulator: Option<Simulator>,
    began: Instant,
    records: RefCell<Vec<Record>>,
    handles: RefCell<Vec<(usize, Handle)>>,
    scheduled: Cell<usize>,
}

pub(crate) fn simulate(program: &'static [Step]) -> Vec<Ran> {
    let simulator = Simulator::new();
    let event_loop = Builder::new().scheduler(simulator.scheduler()).build().unwrap();
    let records = record(&event_loop, Some(simulator), program).into_iter();
    records.filter_map(|record| if let Record::Ran(ran) = record { Some(ran) } else { None }).collect()
}

pub(crate) fn record(event_loop: &Loop, simulator: Option<Simulator>, program: &'static [Step]) -> Vec<Record> {
    let (records, handles, scheduled) = Default::default();
    let interpreter = Rc::new(Interpreter { simulator, began: Instant::now(), records, handles, scheduled });
    event_loop.run(|| interpreter.perform(program)).unwrap();
    interpreter.records.take()
}

impl Interpreter {
    fn now(&self) -> Duration {
        self.simulator.as_ref().map_or_else(|| self.began.elapsed(), Simulator::elapsed)
    }

    fn note(&self, record: Record) {
        self.records.borrow_mut().push(record);
    }

    fn perform(self: &Rc<Self>, steps: &'static [Step]) {
        for step in steps {
            match (step, &self.simulator) {
                (Step::Schedule(kind, steps), _) => self.schedule(*kind, steps),
                (Step::Busy(span), Some(simulator)) => simulator.advance(*span),
                (Step::Busy(span), None) => std::thread::sleep(*span / 4),
                (Step::Clear(which) | Step::Refresh(which) | Step::SetRef(which, _), _) => {
                    let picked = pick(&self.handles.borrow(), *which);
                    picked.into_iter().for_each(|(callback, handle)| self.change(step, callback, handle));
                }
            }
        }
    }

    fn change(&self, step: &Step, callback: usize, handle: Handle) {
        match (step, handle) {
            (Step::Clear(_), Handle::Timer(timer)) => timer.clear(),
            (Step::Clear(_), Handle::Immediate(immediate)) => immediate.clear(),
            (Step::SetRef(_, referenced), Handle::Timer(timer)) => timer.set_ref(*referenced),
            (Step::SetRef(_, referenced), Handle::Immediate(immediate)) => immediate.set_ref(*referenced),
            (_, Handle::Timer(timer)) => {
                self.note(Record::Refreshed(callback, self.now()));
                timer.refresh();
            }
            (_, Handle::Immediate(_)) => {}
        }
        match step {
            Step::Clear(_) => self.note(Record::Cleared(callback)),
            Step::SetRef(_, referenced) => self.note(Record::SetRef(callback, *referenced)),
            _ => {}
        }
    }

    fn schedule(self: &Rc<Self>, kind: Kind, steps: &'static [Step]) {
        let (this, callback) = (self.clone(), self.scheduled.replace(self.scheduled.get() + 1));
        let run = move || {
            let (turn, phase) = (phaseloop::current_turn(), phaseloop::current_phase());
            this.note(Record::Ran(Ran { callback, turn, phase, time: this.now() }));
            this.perform(steps);
        };
        let keep = |handle| self.handles.borrow_mut().push((callback, handle));
        self.note(Record::Scheduled(kind, self.now()));
        match kind {
            Kind::Tick => phaseloop::next_tick(run),
            Kind::Microtask => phaseloop::queue_microtask(run),
            Kind::Immediate => keep(Handle::Immediate(phaseloop::set_immediate(run))),
            Kind::Timeout(delay) => keep(Handle::Timer(phaseloop::set_timeout(delay, run))),
            Kind::Interval(every, mut left) => keep(Handle::Timer(phaseloop::set_interval(every, move |timer| {
                run();
                left -= 1;
                if left == 0 {
                    timer.clear();
                }
            }))),
            Kind::Sleep(delay) => {
                drop(phaseloop::spawn(futures::FutureExt::map(phaseloop::sleep(delay), move |()| run())))
            }
            Kind::Job(span) => {
                self.simulator.iter().for_each(|simulator| simulator.script(Completion::after(span)));
                phaseloop::spawn_blocking(|| ()).on_done(move |_| run());
            }
            Kind::Pending => TcpStream::connect("no address").on_done(move |_| run()),
            Kind::BeforeExit => {
                let mut run = Some(run);
                phaseloop::on_before_exit(move || run.take().into_iter().for_each(|run| run()));
            }
        }
    }
}
