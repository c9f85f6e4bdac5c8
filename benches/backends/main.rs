//! Compares the backends: `cargo bench -p phaseloop-benches`. Each time is for one operation.

mod datagrams;
mod echo;
mod offload;
mod ports;
mod scheduling;
mod streaming;

use criterion::Criterion;
use futures::future::join_all;
use phaseloop::{Backend, Builder, Loop};
use std::time::{Duration, Instant};

fn main() {
    let criterion =
        Criterion::default().warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(2));
    let criterion = &mut criterion.sample_size(20).configure_from_args();
    scheduling::benchmarks(criterion);
    offload::benchmarks(criterion);
    echo::benchmarks(criterion);
    datagrams::benchmarks(criterion);
    ports::benchmarks(criterion);
    streaming::benchmarks(criterion);
    criterion.final_summary();
}

/// Measures `work` on each backend. It gets what `prepare` made on that loop, and a number of operations to do.
fn compare<S>(criterion: &mut Criterion, name: &str, prepare: impl AsyncFn() -> S, work: impl Fn(&Loop, &S, u64)) {
    let mut group = criterion.benchmark_group(name);
    for backend in [Backend::Epoll, Backend::IoUring, Backend::Kqueue] {
        let event_loop = match Builder::new().backend(backend).build() {
            Ok(event_loop) => event_loop,
            Err(error) => {
                eprintln!("skipped: {error}");
                continue;
            }
        };
        let mut state = None;
        group.bench_function(event_loop.backend_name(), |bencher| {
            let state = state.get_or_insert_with(|| event_loop.block_on(prepare()).unwrap());
            bencher.iter_custom(|count| {
                let began = Instant::now();
                work(&event_loop, state, count);
                began.elapsed()
            });
        });
    }
}

/// Does `operation` `count` times, in one task for each of `lanes`.
fn in_lanes<L: Clone + 'static>(
    event_loop: &Loop,
    lanes: &[L],
    count: u64,
    operation: impl AsyncFn(&mut L) + Copy + 'static,
) {
    let start = |(index, mut lane): (u64, L)| {
        let share = (count + index) / lanes.len() as u64;
        phaseloop::spawn(async move {
            for _ in 0..share {
                operation(&mut lane).await;
            }
        })
    };
    let outcomes = event_loop.block_on(async { join_all((0..).zip(lanes.iter().cloned()).map(start)).await });
    outcomes.unwrap().into_iter().for_each(Result::unwrap);
}
