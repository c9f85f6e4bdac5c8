//! phaseloop beside Node, as ratios within one run: `cargo bench -p phaseloop-benches --bench rivals`.
//!
//! It needs GNU `time` and Node 24 in `PATH`, and a release build of `phaseloop-js`. It says so if one is missing.
//! An argument chooses the comparisons whose title contains it.

mod ports;
mod start_up;

use phaseloop::Backend;
use std::process::Command;
use std::{env, io};

const ROUNDS: usize = 5;

/// A measurement on a backend of ours or, with `None`, on the rival.
type Measure = fn(Option<Backend>) -> io::Result<f64>;

fn main() {
    compare("messages a second on one thread", "Node", ports::rate_on_one_thread);
    compare("messages a second from a worker", "Node", ports::rate_from_a_worker);
    compare("a four-line script, milliseconds", "Node", start_up::millis);
    compare("a four-line script, peak KiB", "Node", start_up::peak_kib);
}

/// The contestants take turns, so that a change in the machine's speed meets them all.
fn compare(title: &str, rival: &str, measure: Measure) {
    if env::args().skip(1).any(|filter| !filter.starts_with('-') && !title.contains(&filter)) {
        return;
    }
    let contestants = [None, Some(Backend::Epoll), Some(Backend::IoUring), Some(Backend::Kqueue)];
    let round = |_| contestants.into_iter().map(measure).collect::<io::Result<Vec<_>>>();
    let rounds = match (0..ROUNDS).map(round).collect::<io::Result<Vec<_>>>() {
        Ok(rounds) => rounds,
        Err(error) => return println!("{title}: skipped: {error}"),
    };
    let median = |column: usize| {
        let mut rates = Vec::from_iter(rounds.iter().map(|round| round[column]));
        rates.sort_by(f64::total_cmp);
        rates[ROUNDS / 2]
    };
    println!("{title}, median of {ROUNDS}");
    for (column, backend) in contestants.into_iter().enumerate() {
        let name = backend.map_or(rival.into(), |backend| backend.to_string());
        println!("  {name:<8}{:>12.1}{:>8.2}×", median(column), median(column) / median(0));
    }
}

fn output(program: &str, args: &[&str]) -> io::Result<String> {
    let output = Command::new(program).args(args).output();
    let output = output.map_err(|error| io::Error::new(error.kind(), format!("cannot run {program}: {error}")))?;
    assert!(output.status.success(), "{output:?}");
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
