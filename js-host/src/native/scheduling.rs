//! Ticks, timers, immediates and the clock.

use super::{Exports, Handle, Sort, Tally};
use crate::callback::Callback;
use crate::host::Host;
use phaseloop::{Immediate, Instant, KeepAlive, Timer, embed};
use rquickjs::Result;
use std::cell::Cell;
use std::rc::{Rc, Weak};
use std::time::Duration;

/// The callback has the tally, so it ends when the loop drops that.
struct Scheduled<T>(T, Weak<Tally>);

impl<T> Scheduled<T> {
    fn count(&self, is_counted: bool) {
        self.1.upgrade().into_iter().for_each(|tally| tally.set(is_counted));
    }
}

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("now", || phaseloop::now().duration_since(Instant::ORIGIN).as_nanos() as f64)?;
    exports.add("nextTick", |callback: Callback| phaseloop::next_tick(move || callback.call(())))?;
    exports.add("queueCloseCallback", |callback: Callback| embed::queue_close_callback(move || callback.call(())))?;
    exports
        .add("loopTimes", || Host::current().loop_has_started.get().then(|| idle_and_active(&embed::idle_meter())))?;
    exports.add("drains", || Host::current().drains.get() as f64)?;
    exports.add("holdLoop", || Handle::new(Cell::new(Some(phaseloop::keep_alive()))))?;
    exports.add("releaseLoop", |hold: Handle<Cell<Option<KeepAlive>>>| hold.set(None))?;
    exports.add("callbackThrew", embed::callback_threw)?;

    exports.add("setTimer", set_timer)?;
    exports.add("clearTimer", |timer: Handle<Scheduled<Timer>>| {
        timer.0.0.clear();
        timer.count(false);
    })?;
    exports.add("refreshTimer", |timer: Handle<Scheduled<Timer>>| timer.0.0.refresh())?;
    exports.add("refTimer", |timer: Handle<Scheduled<Timer>>, referenced| {
        timer.0.0.set_ref(referenced);
        timer.count(referenced);
    })?;

    exports.add("setImmediate", set_immediate)?;
    exports.add("clearImmediate", |immediate: Handle<Scheduled<Immediate>>| immediate.0.0.clear())?;
    exports.add("refImmediate", |immediate: Handle<Scheduled<Immediate>>, referenced| {
        immediate.0.0.set_ref(referenced);
        immediate.count(referenced);
    })
}

/// In milliseconds.
pub(super) fn idle_and_active(meter: &embed::IdleMeter) -> Vec<f64> {
    <[Duration; 2]>::from(meter.idle_and_active(phaseloop::now())).map(|time| time.as_secs_f64() * 1000.0).into()
}

fn set_timer(callback: Callback, millis: u32, repeats: bool) -> Handle<Scheduled<Timer>> {
    let (tally, delay) = (Rc::new(Tally::new(Sort::Timeout, "Timeout")), Duration::from_millis(millis.into()));
    let counted = Rc::downgrade(&tally);
    let fire = move || {
        let _counted_meanwhile = &tally;
        callback.call(());
    };
    let timer =
        if repeats { phaseloop::set_interval(delay, move |_| fire()) } else { phaseloop::set_timeout(delay, fire) };
    Handle::new(Scheduled(timer, counted))
}

fn set_immediate(callback: Callback) -> Handle<Scheduled<Immediate>> {
    let tally = Rc::new(Tally::new(Sort::Immediate, "Immediate"));
    let counted = Rc::downgrade(&tally);
    let immediate = phaseloop::set_immediate(move || {
        drop(tally);
        callback.call(());
    });
    Handle::new(Scheduled(immediate, counted))
}
