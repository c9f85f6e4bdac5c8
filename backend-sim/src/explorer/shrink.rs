//! From a seed's hundreds of choices to the few that the failure needs.

use super::Failure;
use super::trial::{Fault, Sort, Trial};
use crate::schedule::{Choice, Chooser, Record, explain};

/// The most runs that shrinking takes. Each run of an endless program spends its whole budget.
const RUNS: u32 = 2000;
const ENDLESS_RUNS: u32 = 40;

/// Each of these costs one more run.
const MOST_EXPLAINED: usize = 20;

pub(super) fn shrink(trial: &mut Trial<'_>, fault: Fault) -> Failure {
    let (outcome, record) = trial.run(Chooser::seeded(trial.seed, trial.settings).recording());
    if !outcome.is_err_and(|again| again.sort == fault.sort) {
        let warning = "The seed did not fail in the same way twice. The program depends on something outside the \
                       simulator, such as a real clock, a thread, the order of a HashMap or a value that an earlier run left.";
        return Failure::new(trial.seed, format!("{}\n\n{warning}", fault.message), None);
    }
    let runs_left = if fault.sort == Sort::Endless { ENDLESS_RUNS } else { RUNS };
    let mut smallest = Smallest { trial, fault, record, runs_left };
    smallest.reduce();

    let Smallest { trial, fault, record, .. } = smallest;
    let explain =
        |(place, choice)| explain(choice, &record, &trial.run(Chooser::following(&without(&record, place, 1))).1);
    let mut reasons = Vec::from_iter(record.choices.iter().enumerate().take(MOST_EXPLAINED).map(explain));
    reasons.extend(
        record.choices.get(MOST_EXPLAINED).map(|_| format!("and {} more", record.choices.len() - MOST_EXPLAINED)),
    );
    Failure::new(trial.seed, fault.message, Some(reasons))
}

struct Smallest<'a, 'b> {
    trial: &'a mut Trial<'b>,
    fault: Fault,
    record: Record,
    runs_left: u32,
}

impl Smallest<'_, '_> {
    /// Leaves out ever smaller blocks of choices, until no single one can go.
    fn reduce(&mut self) {
        let mut block = self.record.choices.len();
        while block > 0 && self.runs_left > 0 {
            let (before, mut start) = (self.record.choices.len(), 0);
            while start < self.record.choices.len() && self.runs_left > 0 {
                if !self.adopts(&without(&self.record, start, block)) {
                    start += block;
                }
            }
            block = if block == 1 && self.record.choices.len() < before { 1 } else { block / 2 };
        }
    }

    fn adopts(&mut self, schedule: &[Choice]) -> bool {
        self.runs_left -= 1;
        let (Err(fault), record) = self.trial.run(Chooser::following(schedule)) else { return false };
        let fails_alike = fault.sort == self.fault.sort;
        if fails_alike {
            self.record = record;
        }
        fails_alike
    }
}

fn without(record: &Record, start: usize, count: usize) -> Vec<Choice> {
    [&record.choices[..start], record.choices.get(start + count..).unwrap_or_default()].concat()
}
