//! `--explore` and `--seed`: one script in a simulated world.

mod outcome;
mod report;

use super::arguments::Arguments;
use crate::{diagnose, lock, native};
use indicatif::{ProgressBar, ProgressStyle};
use nix::sys::stat::{Mode, umask};
use outcome::Outcome;
use phaseloop::sim::{Explorer, Simulator};
use report::{Group, Report};
use std::cmp::Reverse;
use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// A quicker exploration shows no progress.
const SHORT_WHILE: Duration = Duration::from_millis(300);

/// A run has failed, or the outputs differ.
const FAILED: u8 = 1;

/// All runs went alike, but that proves nothing.
const INCONCLUSIVE: u8 = 2;

pub(crate) fn replay(arguments: &Arguments, seed: u64) -> io::Result<u8> {
    let simulator = Simulator::seeded(seed, arguments.simulation());
    let status = simulator.enter(|| super::run(arguments));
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
    let (mut groups, unsupported) = run_seeds(arguments, runs, &progress);
    if !arguments.ignore_output && !groups.iter().any(|group| group.sample.has_failed()) {
        // Long pauses change the output of nearly any script, so they have a round of their own, in which only failures count.
        let (slow, _) = run_seeds(&arguments.ignoring_output(true), runs, &progress);
        groups.extend(slow.into_iter().filter(|group| group.sample.has_failed()));
    }
    let failing = groups.iter().find(|group| group.sample.has_failed());
    let has_passed = groups.iter().any(|group| !group.sample.has_failed());
    let reasons = failing.filter(|_| has_passed).map(|group| (group.seed, shrink(arguments, group)));
    progress.finish_and_clear();
    let status = match &groups[..] {
        [Group { sample, .. }] if sample.end.is_err() || unsupported.is_some() => INCONCLUSIVE,
        [_] if failing.is_none() => 0,
        _ => FAILED,
    };
    let ignores_output = arguments.ignore_output;
    Report { groups: &groups, runs, reasons, unsupported, ignores_output }.write(&mut io::stdout().lock())?;
    Ok(status)
}

/// Gives the commonest group first, and what could not be simulated.
fn run_seeds(arguments: &Arguments, runs: u64, progress: &ProgressBar) -> (Vec<Group>, Option<String>) {
    let (mut groups, mut unsupported, ignores_output) = (HashMap::new(), None, arguments.ignore_output);
    for seed in 0..runs {
        let simulator = Simulator::seeded(seed, arguments.simulation());
        let sample = simulator.enter(|| run(arguments));
        groups.entry(sample.kind(ignores_output)).or_insert(Group { runs: 0, seed, sample, ignores_output }).runs += 1;
        unsupported = unsupported.or_else(|| shortfall(&simulator));
        if progress.elapsed() > SHORT_WHILE {
            progress.set_message(groups.len().to_string());
            progress.set_position(seed + 1);
        }
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_key(|group| (Reverse(group.runs), group.seed));
    (groups, unsupported)
}

/// The choices of its seed without which a run would not fail as it does.
fn shrink(arguments: &Arguments, Group { seed, sample, ignores_output, .. }: &Group) -> Vec<String> {
    let arguments = &mut arguments.ignoring_output(*ignores_output);
    arguments.names_lines = true;
    let explorer = Explorer::new().seeds(*seed..seed + 1).settings(arguments.simulation());
    let failure =
        explorer.run(|| if run(arguments).kind(true) == sample.kind(true) { Err("it fails") } else { Ok(()) });
    failure
        .err()
        .filter(|failure| failure.seed() == *seed)
        .map(|failure| failure.reasons().to_vec())
        .unwrap_or_default()
}

/// Runs the script in the current simulation.
fn run(arguments: &Arguments) -> Outcome {
    let (text, mask) = (Arc::new(Mutex::new(Vec::new())), umask(Mode::empty()));
    umask(mask);
    let sink = text.clone();
    Simulator::current().expect("it has been entered").on_output(move |_, data| lock(&sink).extend(data));
    let end = super::run(arguments);
    umask(mask);
    native::forget_threads();
    Outcome::new(&lock(&text), end)
}
