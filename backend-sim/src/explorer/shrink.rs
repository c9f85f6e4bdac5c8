//! From a seed's hundreds of choices to the few that the failure needs.

use super::Failure;
use super::trial::{Fault, Sort, Trial};
use crate::schedule::{Choice, Chooser, Record, explain, parting, side_by_side};

/// The most runs that shrinking takes. Each run of an endless program spends its whole budget.
const RUNS: u32 = 2000;
const ENDLESS_RUNS: u32 = 40;

/// How often a seed is replayed before it is trusted.
const REPLAYS: usize = 10;

/// Each of these costs one more run.
const MOST_EXPLAINED: usize = 20;

pub(super) fn shrink(trial: &mut Trial<'_>, fault: Fault) -> Failure {
    let is_endless = fault.sort == Sort::Endless;
    let record = match replay(trial, &fault, if is_endless { 1 } else { REPLAYS }) {
        Ok(record) => record,
        Err(warning) => return Failure::new(trial.seed, format!("{}\n\n{warning}", fault.message), None),
    };
    let mut smallest = Smallest { trial, fault, record, runs_left: if is_endless { ENDLESS_RUNS } else { RUNS } };
    smallest.reduce();

    let Smallest { trial, fault, record, .. } = smallest;
    let mut run = |schedule: &[Choice]| {
        let chooser = Chooser::following(schedule);
        trial.run(if is_endless { chooser } else { chooser.watching_tasks() }).1
    };
    let (failing, mut effects, mut reasons) = (run(&record.choices), Vec::new(), Vec::new());
    for (place, choice) in record.choices.iter().enumerate().take(MOST_EXPLAINED) {
        let reason = match explain(choice, &failing, &run(&without(&record, place, 1))) {
            (Some(effect), cause) if !effects.contains(&effect) => {
                effects.push(effect.clone());
                format!("{effect}, because {cause}")
            }
            (_, cause) => cause,
        };
        reasons.extend((!reasons.contains(&reason)).then_some(reason));
    }
    reasons.extend(
        record.choices.get(MOST_EXPLAINED).map(|_| format!("and {} more", record.choices.len() - MOST_EXPLAINED)),
    );
    let chains = (!reasons.is_empty()).then(|| side_by_side(&failing, &run(&[]))).flatten();
    Failure::new(trial.seed, fault.message, Some(reasons)).with_chains(chains)
}

/// The seed's record, or a warning if the program does not fail alike each time.
fn replay(trial: &mut Trial<'_>, fault: &Fault, times: usize) -> Result<Record, String> {
    let mut sort_runs = |chooser: fn(Chooser) -> Chooser| {
        let runs = (0..times).map(|_| trial.run(chooser(Chooser::seeded(trial.seed, trial.settings))));
        let (alike, others): (Vec<_>, Vec<_>) =
            runs.partition(|(outcome, _)| outcome.as_ref().is_err_and(|it| it.sort == fault.sort));
        [alike, others].map(|runs| Vec::from_iter(runs.into_iter().map(|(_, record)| record)))
    };
    let [mut alike, others] = sort_runs(Chooser::recording);
    let failures = alike.len();
    if let Some(record) = alike.pop().filter(|_| others.is_empty()) {
        return Ok(record);
    }
    let [alike, others] = sort_runs(Chooser::watching_tasks);
    let parting = alike.first().zip(others.first()).map(|(alike, other)| parting(alike, other) + "\n");
    Err(format!(
        "The seed did not fail in the same way twice, or not each time: it did in {failures} of {times} replays.\n{}\
         The program depends on something that the simulator does not decide. The usual causes are:\n  \
         - `select!`, which picks a branch at random: use `biased;` with tokio's, or `select_biased!`\n  \
         - the order of a `HashMap` or `HashSet`: use a `BTreeMap`, or a fixed hasher\n  \
         - `std::time` or random numbers: use `phaseloop::now` and `Simulator::random`\n  \
         - a thread of your own, or a value that an earlier run has left",
        parting.unwrap_or_default()
    ))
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
