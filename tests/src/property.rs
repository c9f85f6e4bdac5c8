//! Running a property test.

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner, contextualize_config};

/// Tests seeded cases. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` replace their number and the seed.
pub fn check_property<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value) -> TestCaseResult) {
    let config = Config { cases, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() };
    // Shrinking in place of a failing real run must end within the rig's time limit.
    let config = Config { max_shrink_time: 20_000, ..contextualize_config(config) };
    if let Err(failure) = TestRunner::new(config).run(&strategy, test) {
        panic!("{failure}");
    }
}
