//! Children that are joined by pipes.

use super::{Child, Command};
use phaseloop_core::internal::{current, invalid};
use phaseloop_scheduler::{Signal, Stdio};
use std::io;

/// Starts each command with the output of the one before as its input, like `a | b` in a shell. Gives a child for each.
///
/// The data does not pass through this process. All other streams are as the commands set them. If one cannot start, those before it
/// are killed.
#[doc(alias = "pipe")]
#[track_caller]
pub fn pipeline<'a>(commands: impl IntoIterator<Item = &'a mut Command>) -> io::Result<Vec<Child>> {
    let commands = Vec::from_iter(commands);
    if commands.iter().any(|command| command.0.terminal.is_some()) {
        return Err(invalid("a command that has a terminal of its own cannot be part of a pipeline"));
    }
    let (core, mut children, mut input) = (current("process::pipeline"), Vec::<Child>::new(), None);
    for (place, command) in commands.iter().enumerate() {
        let (mut command, is_last) = (Command::clone(command), place + 1 == commands.len());
        (command.0.input, command.0.feeds_next_child) = (input, !is_last);
        // The one before has sent its output elsewhere.
        if place > 0 && input.is_none() {
            command.stdin(Stdio::Null);
        }
        if !is_last {
            command.stdout(Stdio::Piped);
        }
        let started = command.start(&core);
        input.into_iter().for_each(|io| core.scheduler().close(io));
        let mut spawned = started.inspect_err(|_| children.iter().for_each(|child| _ = child.kill(Signal::Kill)))?;
        input = spawned.pipes[1].take_if(|_| !is_last);
        children.push(Child::open(&core, spawned, &command.0)?);
    }
    Ok(children)
}
