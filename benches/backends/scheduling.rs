//! Timers, turns, ticks and tasks.

use crate::compare;
use criterion::Criterion;
use phaseloop::net::TcpListener;
use phaseloop::{Loop, next_tick, set_immediate, set_timeout, spawn};
use std::hint::black_box;
use std::time::Duration;

pub(crate) fn benchmarks(criterion: &mut Criterion) {
    for pending in [1000, 1_000_000] {
        let name = format!("set and clear a timer, {pending} pending");
        let prepare = async || (0..pending).for_each(|i| set_timeout(distant(i), || ()).set_ref(false));
        compare(criterion, &name, prepare, |event_loop, (), count| {
            run(event_loop, || (0..count).for_each(|i| set_timeout(distant(i), move || _ = black_box(i)).clear()));
        });
    }
    compare(criterion, "set and fire a timer", nothing, |event_loop, (), count| {
        run(event_loop, || (0..count).for_each(|i| _ = set_timeout(Duration::ZERO, move || _ = black_box(i))));
    });
    compare(criterion, "one turn", idle_listener, |event_loop, _, count| run(event_loop, || chain_immediates(count)));
    compare(criterion, "one tick", nothing, |event_loop, (), count| run(event_loop, || chain_ticks(count)));
    compare(criterion, "spawn a task", nothing, |event_loop, (), count| run(event_loop, || chain_tasks(count)));
}

fn run(event_loop: &Loop, main: impl FnOnce()) {
    event_loop.run(main).unwrap();
}

async fn nothing() {}

/// So that each turn has something to poll.
async fn idle_listener() -> TcpListener {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.on_connection(|_, _| ());
    listener.set_ref(false);
    listener
}

/// One of a thousand delays, none of which ends during the benchmark.
fn distant(i: u64) -> Duration {
    Duration::from_millis(3_600_000 + i * 7919 % 1000)
}

fn chain_immediates(left: u64) {
    if left > 0 {
        set_immediate(move || chain_immediates(left - 1));
    }
}

fn chain_ticks(left: u64) {
    if left > 0 {
        next_tick(move || chain_ticks(left - 1));
    }
}

fn chain_tasks(left: u64) {
    if left > 0 {
        spawn(async move { chain_tasks(left - 1) });
    }
}
