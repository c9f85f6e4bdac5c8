//! `--explore` and `--seed`: one script in a simulated world.

mod outcome;
mod report;

use crate::arguments::Arguments;
use crate::limits;
use crate::run::{complain, run};
use indicatif::{ProgressBar, ProgressStyle};
use outcome::{Kind, Outcome};
use phaseloop::sim::{Explorer, Simulator};
use phaseloop_js::CodeCache;
use report::{Group, Report};
use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, PoisonError, mpsc};
use std::time::Duration;
use std::{io, thread};

/// A quicker exploration shows no progress.
const SHORT_WHILE: Duration = Duration::from_millis(300);

/// A run has failed, or the outputs differ.
const FAILED: u8 = 1;

/// All runs went alike, but that proves nothing.
const INCONCLUSIVE: u8 = 2;

/// A replay has it too, so that it loads modules in the same steps.
static CODE: LazyLock<CodeCache> = LazyLock::new(CodeCache::new);

pub(crate) fn replay(arguments: &Arguments, seed: u64) -> io::Result<u8> {
    let simulator = Simulator::seeded(seed, arguments.simulation());
    let status = simulator.enter(|| run(arguments, Some(&CODE)));
    shortfall(&simulator).into_iter().for_each(complain);
    status
}

fn shortfall(simulator: &Simulator) -> Option<String> {
    let cause = simulator.unsupported()?;
    Some(format!("the script cannot be simulated in full: {cause}"))
}

pub(crate) fn explore(arguments: &Arguments, runs: u64) -> io::Result<u8> {
    let (script, mut with_extension) = (Path::new(&arguments.command[0]), arguments.command[0].clone());
    with_extension.push(".js");
    if !script.exists() && !Path::new(&with_extension).exists() {
        complain(format_args!("cannot find the script {script:?}"));
        return Ok(INCONCLUSIVE);
    }
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} runs, {msg} distinct, {eta} left");
    let progress = ProgressBar::new(runs).with_style(style.map_err(io::Error::other)?);
    let (mut groups, unsupported) = run_seeds(arguments, runs, arguments.ignore_output, &progress)?;
    let mut after_pause = None;
    if !arguments.ignore_output && !groups.iter().any(|group| group.sample.has_failed()) {
        // Long pauses change the output of nearly any script, so they have a round of their own, in which only a failure fails.
        let (slow, _) = run_seeds(&arguments.ignoring_output(true), runs, false, &progress)?;
        let (failed, passed): (Vec<_>, _) = slow.into_iter().partition(|group| group.sample.has_failed());
        after_pause = passed.into_iter().find(|slow| groups.iter().all(|usual| usual.sample.text != slow.sample.text));
        groups.extend(failed);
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
    Report { groups: &groups, runs, reasons, after_pause, unsupported, ignores_output }
        .write(&mut io::stdout().lock())?;
    Ok(status)
}

/// Gives the commonest group first, and what could not be simulated. Neither depends on which thread ran which seed.
fn run_seeds(
    arguments: &Arguments,
    runs: u64,
    joins_passes: bool,
    progress: &ProgressBar,
) -> io::Result<(Vec<Group>, Option<String>)> {
    let (next_seed, findings) = (AtomicU64::new(0), Mutex::new(Findings { joins_passes, ..Findings::default() }));
    let work = || {
        for seed in std::iter::repeat_with(|| next_seed.fetch_add(1, Relaxed)).take_while(|&seed| seed < runs) {
            let simulator = Simulator::seeded(seed, arguments.simulation());
            let sample = simulator.enter(|| observe(arguments));
            let mut findings = findings.lock().unwrap_or_else(PoisonError::into_inner);
            findings
                .add(Group { runs: 1, seed, sample, ignores_output: arguments.ignore_output }, shortfall(&simulator));
            if progress.elapsed() > SHORT_WHILE {
                progress.set_message(findings.groups.len().to_string());
                progress.set_position(findings.runs);
            }
        }
    };
    let stack_size = limits::stack_size()?;
    thread::scope(|scope| {
        // A thread that cannot be started leaves its share to the others.
        for _ in 1..thread::available_parallelism().map_or(1, |cores| runs.min(cores.get() as u64)) {
            _ = thread::Builder::new().stack_size(stack_size).spawn_scoped(scope, work);
        }
        work();
    });
    let Findings { groups, unsupported, .. } = findings.into_inner().unwrap_or_else(PoisonError::into_inner);
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_key(|group| (Reverse(group.runs), group.seed));
    Ok((groups, unsupported.map(|(_, cause)| cause)))
}

/// Of each thing that was found, it keeps the lowest seed.
#[derive(Default)]
struct Findings {
    /// Whether all runs that pass are one group, whatever they print.
    joins_passes: bool,
    runs: u64,
    groups: HashMap<Kind, Group>,
    unsupported: Option<(u64, String)>,
}

impl Findings {
    fn add(&mut self, run: Group, unsupported: Option<String>) {
        self.runs += 1;
        self.unsupported = self.unsupported.take().into_iter().chain(unsupported.map(|cause| (run.seed, cause))).min();
        let kind = run.sample.kind(if run.sample.has_failed() { run.ignores_output } else { self.joins_passes });
        let group = match self.groups.remove(&kind) {
            Some(known) => Group { runs: known.runs + 1, ..if known.seed < run.seed { known } else { run } },
            None => run,
        };
        self.groups.insert(kind, group);
    }
}

/// The choices of its seed without which a run would not fail as it does.
fn shrink(arguments: &Arguments, Group { seed, sample, ignores_output, .. }: &Group) -> Vec<String> {
    let arguments = &mut arguments.ignoring_output(*ignores_output);
    arguments.names_lines = true;
    let explorer = Explorer::new().seeds(*seed..seed + 1).settings(arguments.simulation());
    let failure =
        explorer.run(|| if observe(arguments).kind(true) == sample.kind(true) { Err("it fails") } else { Ok(()) });
    failure
        .err()
        .filter(|failure| failure.seed() == *seed)
        .map(|failure| failure.reasons().to_vec())
        .unwrap_or_default()
}

/// Runs the script in the current simulation.
fn observe(arguments: &Arguments) -> Outcome {
    let (sink, written) = mpsc::channel();
    Simulator::current().expect("it has been entered").on_output(move |_, data| _ = sink.send(data.to_vec()));
    let end = run(arguments, Some(&CODE));
    Outcome::new(&Vec::from_iter(written.try_iter().flatten()), end)
}
