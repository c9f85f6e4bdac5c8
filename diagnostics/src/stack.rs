//! Where a stalled thread is.

use phaseloop_core::diagnostics::Plain;
use phaseloop_stacks::{Frame, resolve};
use std::collections::HashMap;
use std::fmt;

/// The most frames of the user's that a report shows, and the most of any kind if none is known to be the user's.
const MOST_SHOWN: usize = 12;

/// How often each list of return addresses has been seen.
pub(crate) type Samples = HashMap<Vec<usize>, u32>;

/// One place at which a stalled thread was found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stack {
    /// Innermost first. Samples that share their [`place`](Self::place) count as one stack, and these are the commonest.
    pub frames: Vec<Frame>,
    /// How many samples found it there.
    pub samples: u32,
}

impl Stack {
    /// The innermost frame of the user's own code.
    pub fn place(&self) -> Option<&Frame> {
        self.running().iter().find(|frame| frame.is_users)
    }

    /// Without the frames that have started the loop, since their lines are not the ones that block.
    fn running(&self) -> &[Frame] {
        let runs_the_loop = |frame: &Frame| {
            let is_in_a_turn = frame.line.as_ref().is_some_and(|(file, _)| file.ends_with("src/run/turn.rs"));
            frame.is_ours() && (is_in_a_turn || frame.function.as_ref().is_some_and(|name| name.contains("::run::")))
        };
        &self.frames[..self.frames.iter().position(runs_the_loop).unwrap_or(self.frames.len())]
    }

    /// The commonest first.
    pub(crate) fn all_of(samples: &Samples) -> Vec<Self> {
        let mut samples = Vec::from_iter(samples);
        samples.sort_unstable_by_key(|&(addresses, &count)| (std::cmp::Reverse(count), addresses));
        let mut stacks: Vec<Self> = Vec::new();
        for (addresses, &samples) in samples {
            let stack = Self { frames: resolve(addresses), samples };
            match stacks.iter_mut().find(|other| other.place() == stack.place()) {
                Some(other) => other.samples += samples,
                None => stacks.push(stack),
            }
        }
        stacks.sort_by_key(|stack| std::cmp::Reverse(stack.samples));
        stacks
    }
}

/// The user's frames, each on a line of its own, with the others folded. Each line starts with a line break.
impl fmt::Display for Stack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (frames, plain) = (self.running(), |frame: &Frame| Plain(&frame.to_string()).to_string());
        let Some(place) = frames.iter().position(|frame| frame.is_users) else {
            let named = frames.iter().filter(|frame| frame.function.is_some() && !frame.is_ours());
            return named.take(MOST_SHOWN).try_for_each(|frame| write!(f, "\n  in {}", plain(frame)));
        };
        write!(f, "\n  in {}", plain(&frames[place]))?;
        frames[place].source().iter().try_for_each(|source| write!(f, "\n      | {}", Plain(source)))?;
        if let Some(callee) = frames[..place].iter().rev().find_map(|frame| frame.function.as_ref()) {
            write!(f, "\n  which is inside {}", Plain(callee))?;
        }
        let mut callers =
            frames[place + 1..].chunk_by(|first, second| !first.is_users && !second.is_users).take(2 * MOST_SHOWN);
        callers.try_for_each(|run| match run {
            [frame] if frame.is_users => write!(f, "\n  called by {}", plain(frame)),
            _ => fold(f, run),
        })
    }
}

/// Names the crates of some frames, unless they are only the plumbing that every call has.
fn fold(f: &mut fmt::Formatter<'_>, frames: &[Frame]) -> fmt::Result {
    let mut libraries = Vec::new();
    for library in frames.iter().filter_map(Frame::library).map(|name| name.replace('_', "-")) {
        if !libraries.contains(&library) && !["core", "alloc", "std", "phaseloop"].contains(&&*library) {
            libraries.push(library);
        }
    }
    if libraries.is_empty() { Ok(()) } else { write!(f, "\n  called through {}", Plain(&libraries.join(", "))) }
}
