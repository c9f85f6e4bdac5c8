//! What an exploration says.

use phaseloop::sim::{Explorer, Failure, Settings, Verdict, explore};
use phaseloop::{block_on, fs, next_tick, run, set_interval};
use phaseloop_tests::net::pair;
use phaseloop_tests::{in_own_process, ms, own_process_status};
use std::io;

fn failure_of<V: Verdict>(program: impl FnMut() -> V) -> Failure {
    Explorer::new().settings(Settings::new().budget(5000)).run(program).unwrap_err()
}

const WRITE_LINE: u32 = line!() + 3;
fn read_against_write() -> io::Result<()> {
    block_on(async {
        let written = fs::write("not on the real disk", "content");
        let read = fs::read("not on the real disk");
        written.await.and(read.await.map(drop))
    })?
}

#[test]
fn a_failure_gives_the_seed_the_command_and_the_order_that_matters() {
    let failure = failure_of(read_against_write);
    let [reason] = failure.reasons() else { panic!("{failure}") };
    let (write, read) = (format!("{}:{WRITE_LINE}", file!()), format!("{}:{}", file!(), WRITE_LINE + 1));
    let (late, early) = reason.split_once(" finished after ").expect(reason);
    assert!(late.contains("write") && late.ends_with(&write) && early.contains("read") && early.contains(&read));
    assert!(failure.message().contains("No such file"));
    let test = "explorer::a_failure_gives_the_seed_the_command_and_the_order_that_matters";
    let command = format!("PHASELOOP_SEED={} cargo test -p phaseloop-tests -- --exact {test}", failure.seed());
    assert!(failure.to_string().ends_with(&command), "{failure}");
}

#[test]
fn a_replay_runs_one_seed_and_writes_its_trace() {
    let dir = tempfile::tempdir().unwrap();
    let trace = dir.path().join("trace.json");
    let is_replay = std::env::var_os("PHASELOOP_SEED").is_some();
    let seed = if is_replay { 0 } else { failure_of(read_against_write).seed() }.to_string();
    let variables = [("PHASELOOP_SEED", &*seed), ("PHASELOOP_TRACE", trace.to_str().unwrap())];
    let (status, output) = own_process_status(&variables, || explore(read_against_write));
    assert!(!status.success() && output.contains(&format!("under seed {seed}, the program failed")), "{output}");
    let trace = std::fs::read_to_string(trace).unwrap();
    serde_json::from_str::<serde_json::Value>(&trace).unwrap();
    assert!(trace.contains(&format!("explorer.rs:{WRITE_LINE}")));
}

#[test]
fn a_variable_sets_the_number_of_seeds() {
    in_own_process(&[("PHASELOOP_SEEDS", " 7")], || {
        let mut runs = 0;
        explore(|| runs += 1);
        assert_eq!(runs, 7);
    });
}

#[test]
fn a_hang_is_a_failure_even_if_the_program_swallows_the_error() {
    let failure = failure_of(|| {
        _ = block_on(async {
            let (mut silent, _peer) = pair().await;
            futures::AsyncReadExt::read(&mut silent, &mut [0]).await
        });
    });
    assert!(failure.message().starts_with("the program hangs") && failure.message().contains("net.rs:"), "{failure}");
    assert!(failure.to_string().contains("even when nothing is delayed"));
}

#[test]
fn the_budget_ends_an_interval_and_a_chain_of_ticks() {
    fn spin() {
        next_tick(spin);
    }
    let mains: [(fn(), &str); 2] = [(|| _ = set_interval(ms(1), |_| ()), "an interval"), (spin, "A tick from")];
    for (main, culprit) in mains {
        let failure = failure_of(|| run(main));
        assert!(failure.message().starts_with("the program does not end"), "{failure}");
        assert!(failure.message().contains(culprit) && failure.message().contains("explorer.rs:"), "{failure}");
    }
}

#[test]
fn a_program_that_depends_on_something_outside_is_told_so() {
    let mut runs = 0;
    let failure = failure_of(|| {
        runs += 1;
        assert_ne!(runs, 3);
    });
    assert_eq!(failure.seed(), 2);
    assert!(failure.message().contains("did not fail in the same way twice"));
}
