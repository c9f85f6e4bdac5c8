//! The simulator finds each race, and finds nothing in its corrected twin.

use crate::programs::{PROGRAMS, Twin};
use phaseloop::sim::Explorer;
use tempfile::tempdir;

#[test]
fn each_race_is_found_within_100_seeds_and_shrunk_to_a_few_choices() {
    let dir = tempdir().unwrap();
    for (name, program) in PROGRAMS {
        let failure = Explorer::new().seeds(0..100).run(|| program(Twin::Racy, dir.path())).expect_err(name);
        println!("{name}: {failure}\n");
        assert!((1..=3).contains(&failure.reasons().len()), "{name}: {failure}");
        assert!(failure.reasons().concat().contains("programs.rs:"), "{name}: {failure}");
    }
}

#[test]
fn each_corrected_twin_survives_10_000_seeds() {
    let dir = tempdir().unwrap();
    for (_, program) in PROGRAMS {
        Explorer::new().seeds(0..10_000).check(|| program(Twin::Corrected, dir.path()));
    }
    assert_eq!(std::fs::read_dir(dir.path()).unwrap().count(), 0, "a write has reached the real disk");
}
