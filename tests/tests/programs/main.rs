//! Generated programs. On the virtual clock their trace must equal the reference model's, and on real backends they
//! must keep the orders that Node guarantees.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` replace the number of programs and the seed.

mod guarantees;
mod interpreter;
mod model;
mod program;

use phaseloop_tests::{Rig, apply, real_backends};
use program::Step;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner, contextualize_config};

fn for_each_program(cases: u32, test: impl Fn(&'static [Step]) -> TestCaseResult) {
    let config = Config { cases, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() };
    // Shrinking in place of a failing real run must end within the rig's time limit.
    let config = Config { max_shrink_time: 20_000, ..contextualize_config(config) };
    if let Err(failure) = TestRunner::new(config).run(&program::strategy(), |program| test(program.leak())) {
        panic!("{failure}");
    }
}

#[test]
fn the_trace_on_the_virtual_clock_equals_the_models() {
    for_each_program(4000, |program| {
        proptest::prop_assert_eq!(interpreter::simulate(program), model::run(program));
        Ok(())
    });
}

#[apply(real_backends)]
fn real_backends_keep_the_guaranteed_orders(rig: &Rig) {
    for_each_program(150, |program| guarantees::check(&interpreter::record(&rig.build(), None, program)));
}
