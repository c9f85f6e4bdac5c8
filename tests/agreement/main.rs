//! Generated sequences of file and socket calls. All that a user sees on a real backend must be as on the simulator.

#![cfg(unix)]

mod files;
mod sockets;
#[cfg(target_os = "linux")]
mod watching;

use phaseloop::sim::Simulator;
use phaseloop_tests::{Rig, apply, check_property, ms, real_backends};
use proptest::collection::vec;
use proptest::prop_assert_eq;
use std::fmt::Debug;
use std::io;
use std::time::Duration;

#[apply(real_backends)]
fn files_behave_as_on_the_simulator(rig: &Rig) {
    check_property(150, vec(files::step(), 0..40), |steps| {
        let root = tempfile::tempdir().unwrap();
        let root = root.path().canonicalize().unwrap();
        // This comes first, since it would see the real run's files.
        let expected = simulate(files::run(&root, &steps));
        agree(&steps, &rig.block_on(files::run(&root, &steps)), &expected)
    });
}

#[apply(real_backends)]
fn sockets_behave_as_on_the_simulator(rig: &Rig) {
    check_property(150, vec(sockets::step(), 0..40), |steps| {
        let dir = tempfile::tempdir().unwrap();
        let (root, expected) = (dir.path(), simulate(sockets::run(dir.path(), &steps, ms(1))));
        let attempt = |patience| agree(&steps, &rig.block_on(sockets::run(root, &steps, patience)), &expected);
        // Loopback nearly always delivers within the call. If it has not, a difference goes away with more patience.
        attempt(Duration::ZERO).or_else(|_| attempt(ms(30)))
    });
}

#[apply(real_backends)]
#[cfg(target_os = "linux")]
fn a_watcher_reports_as_on_the_simulator(rig: &Rig) {
    check_property(30, vec(files::step(), 0..40), |steps| {
        let root = tempfile::tempdir().unwrap();
        let root = root.path().canonicalize().unwrap();
        let expected = simulate(watching::run(&root, &steps));
        agree(&steps, &rig.block_on(watching::run(&root, &steps)), &expected)
    });
}

fn simulate<T>(program: impl Future<Output = T>) -> T {
    Simulator::new().enter(|| phaseloop::block_on(program)).unwrap()
}

/// There is a line for each step, and one for what is left at the end.
fn agree(steps: &[impl Debug], real: &[String], simulated: &[String]) -> proptest::test_runner::TestCaseResult {
    for place in 0..=steps.len() {
        prop_assert_eq!(&real[place], &simulated[place], "real and simulated differ at {:?}", steps.get(place));
    }
    Ok(())
}

/// An error by its kind and number. Its words may name a port.
fn show(result: io::Result<impl Debug>) -> String {
    format!("{:?}", result.map_err(|error| (error.kind(), phaseloop::os_error_code(&error))))
}

/// Bytes, short enough for a report.
fn digest(data: impl AsRef<[u8]>) -> (usize, u32) {
    (
        data.as_ref().len(),
        data.as_ref().iter().fold(0, |sum: u32, &byte| sum.wrapping_mul(31).wrapping_add(byte.into())),
    )
}
