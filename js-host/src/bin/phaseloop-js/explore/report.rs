//! What an exploration prints.

use super::outcome::Outcome;
use std::io::{self, Write};

/// Of a longer output, only the part around the first difference is shown, or around the error if the run has failed.
const LINES_SHOWN: usize = 16;

/// Once it has shown this many lines of output, it only counts the other groups.
const SCREEN: usize = 28;

/// Runs that went alike, and the first of them.
pub(super) struct Group {
    pub(super) runs: u64,
    pub(super) seed: u64,
    pub(super) sample: Outcome,
    /// Such runs have long pauses, so a replay needs the option too.
    pub(super) ignores_output: bool,
}

pub(super) struct Report<'a> {
    /// The commonest is first.
    pub(super) groups: &'a [Group],
    pub(super) runs: u64,
    /// What the failure under this seed needs.
    pub(super) reasons: Option<(u64, Vec<String>)>,
    /// Runs that pass, with an output that only a long pause has given.
    pub(super) after_pause: Option<Group>,
    pub(super) unsupported: Option<String>,
    pub(super) ignores_output: bool,
}

impl Report<'_> {
    pub(super) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let (commonest, mut others) = (&self.groups[0], Vec::from_iter(&self.groups[1..]));
        // Both a failure and a pass are shown, if there are any.
        others.sort_by_key(|group| !group.sample.has_failed());
        if let Some(place) = others.iter().position(|group| group.sample.has_failed() != commonest.sample.has_failed())
        {
            others[..=place].rotate_right(1);
        }
        let (mut shown, mut lines) = (0, 0);
        for group in [commonest].into_iter().chain(others) {
            if shown < 2 || lines < SCREEN {
                shown += 1;
                lines += self.write_group(out, shown, group)?;
            }
        }
        let noun = if self.ignores_output { "outcome" } else { "output" };
        if let more @ 1.. = self.groups.len() - shown {
            writeln!(out, "... {}\n", counted(more as u64, &format!("more {noun}")))?;
        }
        self.write_notes(out)?;
        writeln!(out, "{} in {} runs", counted(self.groups.len() as u64, &format!("distinct {noun}")), self.runs)
    }

    /// Gives the number of lines that it has shown.
    fn write_group(
        &self,
        out: &mut impl Write,
        number: usize,
        Group { runs, seed, sample, ignores_output }: &Group,
    ) -> io::Result<usize> {
        let lines = sample.lines();
        let difference = lines.iter().zip(self.groups[0].sample.lines()).position(|(line, usual)| *line != usual);
        let difference = difference.filter(|_| !self.ignores_output);
        let option = if *ignores_output { "--ignore-output " } else { "" };
        write!(out, "output {number}: {}, such as {option}--seed {seed}", counted(*runs, "run"))?;
        difference.map_or(Ok(()), |place| write!(out, "; first differs from output 1 at line {}", place + 1))?;
        let focus = match sample.has_failed() || self.ignores_output {
            true => sample.line_of_last_error().unwrap_or(lines.len()),
            false => difference.unwrap_or(0),
        };
        let start = focus.saturating_sub(LINES_SHOWN / 3).min(lines.len().saturating_sub(LINES_SHOWN));
        let end = lines.len().min(start + LINES_SHOWN);
        writeln!(out)?;
        skip(out, start)?;
        for (place, line) in (start..).zip(&lines[start..end]) {
            writeln!(out, "{} {line}", if Some(place) == difference { '>' } else { ' ' })?;
        }
        skip(out, lines.len() - end)?;
        sample.details.lines().try_for_each(|line| writeln!(out, "  {line}"))?;
        writeln!(out).map(|()| end - start + 1)
    }

    fn write_notes(&self, out: &mut impl Write) -> io::Result<()> {
        if let Some((seed, reasons)) = self.reasons.as_ref().filter(|(_, reasons)| !reasons.is_empty()) {
            writeln!(out, "The failure under seed {seed} takes only this:\n  - {}\n", reasons.join("\n  - "))?;
        }
        if let Some(Group { seed, sample, .. }) = self.after_pause.as_ref().filter(|_| self.groups.len() == 1) {
            let mut pairs = sample.lines().into_iter().zip(self.groups[0].sample.lines());
            let line = pairs.find(|(line, usual)| line != usual).map(|(line, _)| line).unwrap_or_default();
            writeln!(out, "Note: after a long pause, as on a busy machine, the output can differ. That fails no run.")?;
            writeln!(
                out,
                "Under --ignore-output --seed {seed}, the first line that differs is: {}",
                line.trim_start_matches("| ")
            )?;
        }
        self.unsupported.iter().try_for_each(|note| writeln!(out, "Note: {note}."))?;
        let failed = || self.groups.iter().filter(|group| group.sample.has_failed());
        if failed().any(|group| group.sample.text.contains("ECONNREFUSED")) {
            writeln!(out, "Note: the network is simulated, so only servers that the script starts can be reached.")?;
        }
        match failed().map(|group| group.runs).sum() {
            0 if self.groups.len() > 1 => {
                writeln!(out, "No run failed. --ignore-output judges by the exit status alone.")
            }
            0 => Ok(()),
            count => writeln!(out, "{count} of {} runs failed.", self.runs),
        }
    }
}

fn skip(out: &mut impl Write, lines: usize) -> io::Result<()> {
    if lines > 0 { writeln!(out, "  ... {}", counted(lines as u64, "more line")) } else { Ok(()) }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
