//! The same CPU work done three ways, beside a heartbeat that shows how long the loop is kept waiting:
//! `cargo run --release --example cpu_work [LIMIT]` counts the primes below LIMIT.

use phaseloop::worker::Port;
use phaseloop::{Worker, now, set_immediate, set_interval};
use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;
use std::{env, io};

/// How many numbers to test before the loop gets a turn.
const SLICE: u32 = 2000;

type Done = Box<dyn FnOnce(usize)>;

fn main() -> io::Result<()> {
    let limit = env::args().nth(1).map_or(Ok(3_000_000), |limit| limit.parse()).map_err(io::Error::other)?;
    println!("{:<22}{:>8}{:>8}{:>8}{:>16}", "", "primes", "ms", "beats", "longest gap, ms");
    measure("in one callback", |done| done(count_primes(0..limit)))?;
    measure("split by immediates", |done| split(0..limit, 0, done))?;
    measure("on a worker", |done| on_a_worker(limit, done))
}

fn split(numbers: Range<u32>, found: usize, done: Done) {
    if numbers.is_empty() {
        return done(found);
    }
    let middle = numbers.end.min(numbers.start.saturating_add(SLICE));
    let found = found + count_primes(numbers.start..middle);
    // `next_tick` would not let the heartbeat in.
    set_immediate(move || split(middle..numbers.end, found, done));
}

fn on_a_worker(limit: u32, done: Done) {
    let worker = Worker::spawn(move |parent: Port<usize, ()>| _ = parent.post(count_primes(0..limit)));
    let mut done = Some(done);
    worker.port().on_message(move |_, found| done.take().map_or((), |done| done(found)));
}

fn count_primes(numbers: Range<u32>) -> usize {
    numbers.filter(|&number| number > 1 && (2..=number.isqrt()).all(|divisor| number % divisor != 0)).count()
}

fn measure(way: &'static str, work: impl FnOnce(Done)) -> io::Result<()> {
    let main = || {
        let began = now();
        let pulse = Rc::new(Cell::new((0, began, Duration::ZERO)));
        let beat = move || {
            let (beats, last, longest_gap) = pulse.get();
            pulse.set((beats + 1, now(), longest_gap.max(last.elapsed())));
            (beats, pulse.get().2.as_millis())
        };
        let last_beat = beat.clone();
        let heartbeat = set_interval(Duration::from_millis(1), move |_| _ = beat());
        work(Box::new(move |found| {
            heartbeat.clear();
            let (beats, longest_gap) = last_beat();
            println!("{way:<22}{found:>8}{:>8}{beats:>8}{longest_gap:>16}", began.elapsed().as_millis());
        }));
    };
    phaseloop::run(main).map(drop)
}
