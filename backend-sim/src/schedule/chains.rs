//! The two tasks of a race, side by side in time.

use super::{Identity, Name, Record, Resumption};
use phaseloop_scheduler::Plain;
use phaseloop_stacks::Frame;
use rustc_hash::FxHashMap;

/// With the time in front, two of these fit a terminal of 120 columns.
const COLUMN: usize = 54;

/// Comparing costs the square of this.
const MOST_COMPARED: usize = 2000;

/// The most waits that are shown, and how many of them come before the first that is out of order.
const MOST_SHOWN: usize = 12;
const LEAD_IN: usize = 4;

/// A table of the two tasks whose order differs most between a run that fails and one that passes.
pub(crate) fn side_by_side(failing: &Record, passing: &Record) -> Option<String> {
    let (tasks, first_swap) = racing_tasks(failing, passing)?;
    let is_racing = |(_, step): &(usize, &Resumption)| tasks.iter().any(|task| task.identity == step.task.identity);
    let steps = Vec::from_iter(failing.resumptions.iter().enumerate().filter(is_racing));
    // The lines of helpers are shown only as far as it takes to tell the awaits apart.
    let differs =
        |depth: &usize| steps.windows(2).any(|pair| pair[0].1.outermost(*depth) != pair[1].1.outermost(*depth));
    let depth = (1..=3).find(differs).unwrap_or(1);
    let is_one_await = |(_, first): &(_, &Resumption), (_, second): &(_, &Resumption)| {
        first.task.identity == second.task.identity && first.outermost(depth) == second.outermost(depth)
    };
    let steps = Vec::from_iter(steps.chunk_by(is_one_await).filter_map(<[_]>::last));
    let before = steps.partition_point(|(place, _)| *place < first_swap);
    let mut rows = Vec::new();
    for (column, task) in tasks.iter().enumerate() {
        rows.push(format!("  {}: {task}", ["A", "B"][column]));
    }
    rows.push(format!("\n  {:>9}  {:COLUMN$}  B", "time", "A"));
    for (_, step) in steps.into_iter().skip(before.saturating_sub(LEAD_IN)).take(MOST_SHOWN) {
        let indent = if step.task.identity == tasks[0].identity { 0 } else { COLUMN + 2 };
        let mut time = format!("{:.3}ms", step.time.as_secs_f64() * 1e3);
        for line in step.outermost(depth) {
            let texts = [line.location(), line.source().map(|source| format!("| {source}"))];
            for text in texts.into_iter().flatten() {
                rows.push(format!("  {:>9}  {:indent$}{}", std::mem::take(&mut time), "", fit(&text)));
            }
        }
    }
    Some(format!(
        "These two tasks race. Each entry is a time at which one went on inside an await:\n{}",
        rows.join("\n")
    ))
}

impl Resumption {
    fn outermost(&self, count: usize) -> &[Frame] {
        &self.lines[..count.min(self.lines.len())]
    }
}

/// Two handlers of one server are spawned at one line, so such a pair is the likelier one.
fn racing_tasks<'a>(failing: &'a Record, passing: &Record) -> Option<([&'a Name; 2], usize)> {
    let places: FxHashMap<_, _> = numbered(passing).into_iter().zip(0..).collect();
    let expected = Vec::from_iter(numbered(failing).iter().map(|step| places.get(step).copied()));
    let mut pairs: Vec<([&Name; 2], usize, u32)> = Vec::new();
    for (late, step) in failing.resumptions.iter().enumerate().take(MOST_COMPARED) {
        for (early, other) in failing.resumptions[..late].iter().enumerate() {
            // A step that the passing run lacks counts as its last.
            let is_swapped = expected[early].unwrap_or(usize::MAX) > expected[late].unwrap_or(usize::MAX);
            if !is_swapped || step.task.identity == other.task.identity {
                continue;
            }
            let has =
                |pair: &[&Name; 2], step: &Resumption| pair.iter().any(|task| task.identity == step.task.identity);
            match pairs.iter_mut().find(|(pair, ..)| has(pair, step) && has(pair, other)) {
                Some((.., swaps)) => *swaps += 1,
                None => pairs.push(([&step.task, &other.task], early, 1)),
            }
        }
    }
    let likelihood =
        |([first, second], _, swaps): &([&Name; 2], usize, u32)| (first.identity.1 == second.identity.1, *swaps);
    pairs.into_iter().rev().max_by_key(likelihood).map(|(pair, first_swap, _)| (pair, first_swap))
}

/// What finds each step again in another run: its task, its lines, and how often the task has been there.
fn numbered(record: &Record) -> Vec<(Identity, &[Frame], u32)> {
    let mut counts = FxHashMap::default();
    let steps = record.resumptions.iter().take(MOST_COMPARED).map(|step| (step.task.identity, &step.lines[..]));
    steps.map(|step| (step.0, step.1, super::count(counts.entry(step).or_default()))).collect()
}

/// Source keeps its start, and a path its end.
fn fit(text: &str) -> String {
    let characters = Vec::from_iter(Plain(text).to_string().chars());
    match characters.len().checked_sub(COLUMN + 1) {
        None => String::from_iter(characters),
        Some(_) if text.starts_with('|') => String::from_iter(&characters[..COLUMN - 3]) + "...",
        Some(excess) => format!("...{}", String::from_iter(&characters[excess + 4..])),
    }
}
