//! Running a program under many seeds.

mod failure;
mod patience;
mod shrink;
mod trial;

pub use failure::Failure;
pub use trial::Verdict;

use crate::Settings;
use crate::schedule::Chooser;
use std::ops::Range;
use std::{env, fmt};
use trial::Trial;

/// Runs `program` under a thousand seeds. Each loop that it builds is simulated.
///
/// # Panics
/// With the [`Failure`], if under any seed the program panics, returns an error, hangs or does not end.
#[track_caller]
pub fn explore<V: Verdict>(program: impl FnMut() -> V) {
    Explorer::new().check(program);
}

/// [`explore`] with other settings.
///
/// Two environment variables take precedence: `PHASELOOP_SEED` runs that seed alone, once, and `PHASELOOP_SEEDS` is how
/// many seeds to run.
#[derive(Clone, Debug)]
#[must_use = "an explorer does nothing until `check` or `run` is called"]
pub struct Explorer {
    seeds: Range<u64>,
    settings: Settings,
}

impl Default for Explorer {
    fn default() -> Self {
        Self { seeds: 0..1000, settings: Settings::new() }
    }
}

impl Explorer {
    /// The seeds from 0 to 999, and the default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The seeds to run.
    pub fn seeds(self, seeds: Range<u64>) -> Self {
        Self { seeds, ..self }
    }

    /// The limits and the faults of each world.
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Like [`run`](Self::run), but panics with the failure.
    #[track_caller]
    pub fn check<V: Verdict>(self, program: impl FnMut() -> V) {
        if let Err(failure) = self.run(program) {
            panic!("{failure}");
        }
    }

    /// Runs `program` under each seed, up to the first that fails. It then runs it some more to shrink the schedule.
    ///
    /// Code that runs for a real minute without returning to its loop cannot be stopped. Its seed is printed, and the
    /// process exits.
    ///
    /// # Panics
    /// If there is no seed to run, or if one of the variables is not a number.
    #[track_caller]
    pub fn run<V: Verdict>(self, mut program: impl FnMut() -> V) -> Result<(), Failure> {
        let mut program = || program().into_result();
        if let Some(seed) = variable("PHASELOOP_SEED") {
            let outcome = Trial { seed, settings: self.settings, program: &mut program }.replay();
            return outcome.map_err(|fault| Failure::new(seed, fault.message, None));
        }
        let seeds = variable("PHASELOOP_SEEDS").map_or(self.seeds, |count| 0..count);
        assert!(!seeds.is_empty(), "there is no seed to explore in {seeds:?}");
        patience::watching(|progress| {
            seeds.into_iter().try_for_each(|seed| {
                let mut program = || (progress.begin(seed), program()).1;
                let mut trial = Trial { seed, settings: self.settings, program: &mut program };
                trial.run(Chooser::seeded(seed, self.settings)).0.map_err(|fault| shrink::shrink(&mut trial, fault))
            })
        })
    }
}

#[track_caller]
fn variable(name: &str) -> Option<u64> {
    let value = env::var_os(name).filter(|value| !value.is_empty())?;
    let number = value.to_str().and_then(|text| text.trim().parse().ok());
    Some(number.unwrap_or_else(|| not_a_number(name, &value)))
}

fn not_a_number(name: &str, value: &dyn fmt::Debug) -> ! {
    panic!("{name} is {value:?}, and has to be a whole number");
}
