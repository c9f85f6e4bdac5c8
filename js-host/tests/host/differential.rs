//! Generated scripts, on Node 24 and on the host.

use crate::program::{Program, programs};
use crate::rig::{Ran, host_on, is_available, run, setting, skip, within};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

/// The scripts spend much of their time asleep.
const THREADS: u32 = 6;

#[test]
fn the_host_agrees_with_node_on_each_backend() {
    // Each of Node's internal callbacks brings a drain, which shows after a throw, and other releases have others.
    if !Command::new("node").arg("--version").output().is_ok_and(|output| output.stdout.starts_with(b"v24.24.")) {
        return skip("`node` in PATH is not Node 24.24");
    }
    let backends = &Vec::from_iter(["epoll", "iouring", "kqueue"].into_iter().filter(|backend| is_available(backend)));
    let (cases, seed) = (setting("PROPTEST_CASES", 300).div_ceil(THREADS), setting("PROPTEST_RNG_SEED", 1));
    thread::scope(|scope| {
        for share in 0..THREADS {
            let rng_seed = RngSeed::Fixed(u64::from(seed) << 32 | u64::from(share));
            let config = ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() };
            scope.spawn(move || {
                let outcome = TestRunner::new(config).run(&programs(), |program| compare(&program, backends));
                outcome.unwrap_or_else(|failure| panic!("{failure}"));
            });
        }
    });
}

fn compare(program: &Program, backends: &[&str]) -> Result<(), TestCaseError> {
    let dir = tempfile::tempdir()?;
    let script = dir.path().join(if program.is_module { "program.mjs" } else { "program.cjs" });
    fs::write(&script, program.source())?;
    let outcome = |Ran { stdout, status, .. }| (stdout.replace('\n', ", "), status);
    let mut node = Command::new("node");
    let on_node =
        within(Duration::from_secs(15), node.arg(&script).stdout(Stdio::piped()).stderr(Stdio::piped()), |_| ());
    // It does with a few scripts that throw between two immediates and clear the second, so there is nothing to compare.
    let expected = outcome(on_node.ok_or_else(|| (eprintln!("Node hangs"), TestCaseError::reject("Node hangs")).1)?);
    prop_assert!(expected.0.starts_with("main"), "the script did not run");
    for backend in backends {
        prop_assert_eq!(&expected, &outcome(run(&mut host_on(backend, &script))), "Node, and the host on {}", backend);
    }
    Ok(())
}
