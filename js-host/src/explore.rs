//! `--explore` and `--seed`: one script in a simulated world.

use crate::arguments::Arguments;
use crate::lock;
use crate::{diagnose, native};
use indicatif::{ProgressBar, ProgressStyle};
use nix::sys::stat::{Mode, umask};
use phaseloop::diagnostics::Plain;
use phaseloop::sim::Simulator;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Of a longer output, only the part around the first difference is shown.
const LINES_SHOWN: usize = 24;

/// A quicker exploration shows no progress.
const SHORT_WHILE: Duration = Duration::from_millis(300);

const SEVERAL_OUTPUTS: u8 = 1;

/// There is one output, but it proves nothing.
const INCONCLUSIVE: u8 = 2;

/// Standard output and error as they were written, and how the run ended.
#[derive(PartialEq, Eq, Hash)]
struct Output {
    text: Vec<u8>,
    end: Result<u8, String>,
}

struct Tally {
    runs: u64,
    first_seed: u64,
    /// What a run that did not end was doing.
    details: String,
}

pub(crate) fn replay(arguments: &Arguments, seed: u64) -> io::Result<u8> {
    let simulator = Simulator::seeded(seed, arguments.simulation());
    let status = simulator.enter(|| crate::run(arguments));
    shortfall(&simulator).into_iter().for_each(|note| diagnose::print(format_args!("phaseloop-js: {note}")));
    status
}

fn shortfall(simulator: &Simulator) -> Option<String> {
    let cause = simulator.unsupported().or_else(|| native::REFUSED.get().cloned())?;
    Some(format!("the script cannot be simulated in full: {cause}"))
}

pub(crate) fn explore(arguments: &Arguments, runs: u64) -> io::Result<u8> {
    let (script, mut with_extension) = (Path::new(&arguments.command[0]), arguments.command[0].clone());
    with_extension.push(".js");
    if !script.exists() && !Path::new(&with_extension).exists() {
        diagnose::print(format_args!("phaseloop-js: cannot find the script {script:?}"));
        return Ok(INCONCLUSIVE);
    }
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} runs, {msg} distinct, {eta} left");
    let progress = ProgressBar::new(runs).with_style(style.map_err(io::Error::other)?);
    let (mut outputs, mut unsupported) = (HashMap::new(), None);
    for seed in 0..runs {
        let simulator = Simulator::seeded(seed, arguments.simulation());
        let (output, details) = run(arguments, &simulator);
        outputs.entry(output).or_insert(Tally { runs: 0, first_seed: seed, details }).runs += 1;
        unsupported = unsupported.or_else(|| shortfall(&simulator));
        if progress.elapsed() > SHORT_WHILE {
            progress.set_message(outputs.len().to_string());
            progress.set_position(seed + 1);
        }
    }
    progress.finish_and_clear();

    let mut outputs = Vec::from_iter(outputs);
    outputs.sort_by_key(|(_, tally)| (Reverse(tally.runs), tally.first_seed));
    report(&mut io::stdout().lock(), &outputs, unsupported.as_deref(), runs)?;
    Ok(match &outputs[..] {
        [(Output { end: Ok(_), .. }, _)] if unsupported.is_none() => 0,
        [_] => INCONCLUSIVE,
        _ => SEVERAL_OUTPUTS,
    })
}

fn run(arguments: &Arguments, simulator: &Simulator) -> (Output, String) {
    let (text, mask) = (Arc::new(Mutex::new(Vec::new())), umask(Mode::empty()));
    umask(mask);
    let sink = text.clone();
    simulator.on_output(move |_, data| lock(&sink).extend(data));
    let end = simulator.enter(|| crate::run(arguments)).map_err(|error| error.to_string());
    umask(mask);
    native::forget_threads();

    let mut text = std::mem::take(&mut *lock(&text));
    let (end, details) = match end {
        Ok(status) => (Ok(status), String::new()),
        Err(error) => error
            .split_once('\n')
            .map_or((Err(error.clone()), String::new()), |(cause, details)| (Err(cause.into()), details.into())),
    };
    text.shrink_to_fit();
    (Output { text, end }, details)
}

impl Output {
    /// The last says how it ended.
    fn lines(&self) -> Vec<String> {
        let text = String::from_utf8_lossy(&self.text);
        let lines = text.split_inclusive('\n').map(|line| match line.strip_suffix('\n') {
            Some(line) => format!("| {}", Plain(line)),
            None => format!("| {} (with no line break)", Plain(line)),
        });
        lines.chain([self.end.as_ref().map_or_else(String::clone, |status| format!("exit status {status}"))]).collect()
    }
}

fn report(out: &mut impl Write, outputs: &[(Output, Tally)], unsupported: Option<&str>, runs: u64) -> io::Result<()> {
    let commonest = outputs[0].0.lines();
    for (number, (output, tally)) in (1..).zip(outputs) {
        let lines = output.lines();
        let difference = lines.iter().zip(&commonest).position(|(line, usual)| line != usual);
        write!(out, "output {number}: {}, such as --seed {}", counted(tally.runs, "run"), tally.first_seed)?;
        difference.map_or(Ok(()), |place| write!(out, "; first differs from output 1 at line {}", place + 1))?;
        let start =
            difference.unwrap_or(0).saturating_sub(LINES_SHOWN / 3).min(lines.len().saturating_sub(LINES_SHOWN));
        let end = lines.len().min(start + LINES_SHOWN);
        writeln!(out)?;
        skip(out, start)?;
        for (place, line) in (start..).zip(&lines[start..end]) {
            writeln!(out, "{} {line}", if Some(place) == difference { '>' } else { ' ' })?;
        }
        skip(out, lines.len() - end)?;
        tally.details.lines().try_for_each(|line| writeln!(out, "  {line}"))?;
        writeln!(out)?;
    }
    unsupported.map_or(Ok(()), |note| writeln!(out, "Note: {note}."))?;
    writeln!(out, "{} in {runs} runs", counted(outputs.len() as u64, "distinct output"))
}

fn skip(out: &mut impl Write, lines: usize) -> io::Result<()> {
    if lines > 0 { writeln!(out, "  ... {}", counted(lines as u64, "more line")) } else { Ok(()) }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
