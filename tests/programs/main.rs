//! Generated programs. On the virtual clock their trace must equal the reference model's, and on real backends they
//! must keep the orders that Node guarantees.

mod guarantees;
mod interpreter;
mod model;
mod program;

use phaseloop_tests::{Rig, apply, check_property, real_backends};
use program::Step;
use proptest::test_runner::TestCaseResult;

fn for_each_program(cases: u32, test: impl Fn(&'static [Step]) -> TestCaseResult) {
    check_property(cases, program::strategy(), |program| test(program.leak()));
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
