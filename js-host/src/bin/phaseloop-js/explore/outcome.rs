//! How one simulated run went, and which runs count as alike.

use phaseloop::diagnostics::Plain;
use std::io;

pub(super) struct Outcome {
    /// Standard output and error as they were written.
    pub(super) text: String,
    /// The exit status, or why the run did not end.
    pub(super) end: Result<u8, String>,
    /// What a run that did not end was doing.
    pub(super) details: String,
}

/// What the runs of one group share.
pub(super) type Kind = (Result<u8, String>, String);

impl Outcome {
    pub(super) fn new(text: &[u8], end: io::Result<u8>) -> Self {
        let error = end.as_ref().err().map(io::Error::to_string).unwrap_or_default();
        let (cause, details) = error.split_once('\n').unwrap_or((&error, ""));
        Self { text: String::from_utf8_lossy(text).into(), end: end.map_err(|_| cause.into()), details: details.into() }
    }

    pub(super) fn has_failed(&self) -> bool {
        self.end != Ok(0)
    }

    pub(super) fn kind(&self, ignores_output: bool) -> Kind {
        let text = self.has_failed().then(|| self.last_error()).flatten();
        (self.end.clone(), text.unwrap_or_else(|| if ignores_output { String::new() } else { self.text.clone() }))
    }

    pub(super) fn line_of_last_error(&self) -> Option<usize> {
        let is_heading = |line: &str| {
            line.trim_start_matches("<ref *1> ").split([':', ' ']).next().is_some_and(|word| word.ends_with("Error"))
        };
        Vec::from_iter(self.text.lines().map(str::trim)).into_iter().rposition(is_heading)
    }

    /// The class of the last error that was printed, and its frames. Its message may name a temporary file, or a time.
    fn last_error(&self) -> Option<String> {
        let error = Vec::from_iter(self.text.lines().skip(self.line_of_last_error()?).map(str::trim));
        let class = error[0].split(": ").next();
        let places = error.iter().copied().filter(|line| line.starts_with("at ") || line.starts_with("code: "));
        Some(Vec::from_iter(class.into_iter().chain(places)).join("\n"))
    }

    /// The last says how it ended.
    pub(super) fn lines(&self) -> Vec<String> {
        let lines = self.text.split_inclusive('\n').map(|line| match line.strip_suffix('\n') {
            Some(line) => format!("| {}", Plain(line)),
            None => format!("| {} (with no line break)", Plain(line)),
        });
        lines.chain([self.end.as_ref().map_or_else(String::clone, |status| format!("exit status {status}"))]).collect()
    }
}
