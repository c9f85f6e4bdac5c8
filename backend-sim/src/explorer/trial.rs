//! One run of a program, and how it failed.

use crate::schedule::{Chooser, Record};
use crate::{Settings, Simulator, lock};
use std::any::Any;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::sync::Once;

/// What an explored program may return: nothing, or a `Result` whose error is a failure.
pub trait Verdict {
    /// The error in words.
    fn into_result(self) -> Result<(), String>;
}

impl Verdict for () {
    fn into_result(self) -> Result<(), String> {
        Ok(())
    }
}

impl<T, E: Display> Verdict for Result<T, E> {
    fn into_result(self) -> Result<(), String> {
        self.map(drop).map_err(|error| error.to_string())
    }
}

pub(super) struct Fault {
    pub(super) message: String,
    pub(super) sort: Sort,
}

/// Two runs fail alike if this is the same.
#[derive(PartialEq, Eq)]
pub(super) enum Sort {
    Hang,
    Endless,
    /// With its message, less any numbers.
    Error(String),
    /// With the first line of its message, which says where it was.
    Panic(String),
}

pub(super) struct Trial<'a> {
    pub(super) seed: u64,
    pub(super) settings: Settings,
    pub(super) program: &'a mut dyn FnMut() -> Result<(), String>,
}

impl Trial<'_> {
    /// Its panics are not printed.
    pub(super) fn run(&mut self, chooser: Chooser) -> (Result<(), Fault>, Record) {
        divert_panics();
        let simulator = Simulator::with(chooser, Some(self.seed), &self.settings);
        *lock(&simulator.0.panic) = Some(String::new());
        (self.run_in(&simulator), simulator.world_as_it_is().chooser.record.take().unwrap_or_default())
    }

    pub(super) fn replay(&mut self) -> Result<(), Fault> {
        self.run_in(&Simulator::seeded(self.seed, self.settings))
    }

    fn run_in(&mut self, simulator: &Simulator) -> Result<(), Fault> {
        let outcome = catch_unwind(AssertUnwindSafe(|| simulator.enter(&mut *self.program)));
        // Whatever the program has made of the loop's error.
        if let Some((kind, message)) = simulator.world_as_it_is().failure.take() {
            return Err(Fault {
                message,
                sort: if kind == std::io::ErrorKind::Deadlock { Sort::Hang } else { Sort::Endless },
            });
        }
        match outcome {
            Ok(result) => result.map_err(|error| Fault {
                message: format!("the program failed: {error}"),
                sort: Sort::Error(error.replace(|character: char| character.is_ascii_digit(), "")),
            }),
            Err(payload) => {
                let seen = lock(&simulator.0.panic).take().filter(|message| !message.is_empty());
                let message =
                    format!("the program {}", seen.unwrap_or_else(|| format!("panicked:\n{}", text_of(&*payload))));
                Err(Fault { sort: Sort::Panic(message.lines().next().unwrap_or_default().into()), message })
            }
        }
    }
}

fn text_of(payload: &(dyn Any + Send)) -> &str {
    payload.downcast_ref().copied().or_else(|| payload.downcast_ref().map(String::as_str)).unwrap_or("with no message")
}

/// Shrinking repeats a panic hundreds of times. Those of other threads and other tests are printed as before.
fn divert_panics() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let divert = |simulator: Simulator| lock(&simulator.0.panic).as_mut().map(|kept| *kept = info.to_string());
            Simulator::current().and_then(divert).unwrap_or_else(|| previous(info));
        }));
    });
}
