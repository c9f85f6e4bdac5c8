//! One run of the script.

use crate::arguments::Arguments;
use crate::limits;
use phaseloop_js::{CodeCache, Runtime, Script, diagnose, loop_builder};
use std::fmt::Display;
use std::io::{self, Write};

/// Gives its exit status.
pub(crate) fn run(arguments: &Arguments, code_cache: Option<&CodeCache>) -> io::Result<u8> {
    let words = arguments.command[1..].iter().map(|word| word.to_string_lossy());
    let script = Script::file(&arguments.command[0]).arguments(words);
    let runtime = Runtime::new().options(arguments.options()).stack_size(limits::stack_size()?);
    let runtime = code_cache.cloned().into_iter().fold(runtime, Runtime::code_cache);
    let runtime = if arguments.explore.is_none() { runtime.leak_heap() } else { runtime };
    let event_loop = loop_builder().diagnostics(arguments.diagnostics()).build()?;
    if arguments.diagnose.is_some() {
        diagnose::list_holders_on_interrupt(event_loop.remote())?;
    }
    // As in a shell, only the low byte counts.
    runtime.run_program(&event_loop, script).map(|code| code as u8)
}

pub(crate) fn complain(problem: impl Display) {
    _ = io::stderr().write_all(format!("phaseloop-js: {problem}\n").as_bytes());
}
