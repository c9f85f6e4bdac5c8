//! What an exploration has found.

use std::{env, fmt, thread};

/// A seed under which a program fails. It is shown with the command that replays it, and with the reasons.
#[derive(Clone)]
pub struct Failure {
    seed: u64,
    message: String,
    reasons: Option<Vec<String>>,
    chains: Option<String>,
    command: String,
}

impl Failure {
    pub(super) fn new(seed: u64, message: String, reasons: Option<Vec<String>>) -> Self {
        Self { seed, message, reasons, chains: None, command: command() }
    }

    pub(super) fn with_chains(self, chains: Option<String>) -> Self {
        Self { chains, ..self }
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// How the program failed.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The choices of the seed that the failure needs, in words. There are none if it also fails with nothing delayed,
    /// or if the schedule was not shrunk.
    pub fn reasons(&self) -> &[String] {
        self.reasons.as_deref().unwrap_or_default()
    }
}

/// The command that runs the current test, or else this program.
pub(super) fn command() -> String {
    let is_test = env::current_exe().is_ok_and(|program| program.parent().is_some_and(|dir| dir.ends_with("deps")));
    match (env::var("CARGO_PKG_NAME").ok().filter(|_| is_test), thread::current().name()) {
        (Some(package), None | Some("main")) => format!("cargo test -p {package}"),
        (Some(package), Some(test)) => format!("cargo test -p {package} -- --exact {test}"),
        (None, _) => Vec::from_iter(env::args_os().map(|word| format!("{word:?}"))).join(" "),
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seed, message, reasons, chains, command } = self;
        writeln!(f, "under seed {seed}, {message}\n")?;
        match reasons.as_deref() {
            None => {}
            Some([]) => writeln!(f, "It fails even when nothing is delayed or reordered.\n")?,
            Some(reasons) => writeln!(f, "It takes only this:\n  - {}\n", reasons.join("\n  - "))?,
        }
        chains.iter().try_for_each(|chains| writeln!(f, "{chains}\n"))?;
        write!(f, "To replay it, and with PHASELOOP_TRACE=FILE to trace it:\n  PHASELOOP_SEED={seed} {command}")
    }
}

/// The same text, so that `unwrap` shows it.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}
