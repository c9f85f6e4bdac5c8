//! What the host adds to the loop's reports: the script's stack, and an answer to Ctrl-C.

use crate::lock;
use phaseloop::diagnostics::{Diagnostics, Report};
use phaseloop::signal::{self, Signal};
use phaseloop::{Loop, Remote, stop};
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Mutex, mpsc};
use std::thread::{self, ThreadId};
use std::time::Duration;

/// A shell's status for a process that `SIGINT` has ended.
const INTERRUPTED: i32 = 130;

/// A loop that is silent for this long is inside a blocking call.
const PATIENCE: Duration = Duration::from_millis(500);

/// The threads that are to print their stack when the engine next looks up from the script.
static STACK_REQUESTS: Mutex<Vec<ThreadId>> = Mutex::new(Vec::new());

/// In one write, so that threads do not mix their lines.
pub(crate) fn print(text: impl Display) {
    _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

pub(crate) fn on_report(report: Report) {
    print(&report);
    match report {
        Report::Blocked(stall) | Report::Starved(stall, _) => {
            _ = request_stack(stall.thread.id(), stall.call.is_none())
        }
        Report::Recovered(stall) => _ = request_stack(stall.thread.id(), false),
        _ => {}
    }
}

pub(crate) fn take_stack_request() -> bool {
    request_stack(thread::current().id(), false)
}

/// Returns whether there was a request before.
pub(crate) fn request_stack(thread: ThreadId, is_wanted: bool) -> bool {
    let mut requests = lock(&STACK_REQUESTS);
    let was_wanted = requests.extract_if(.., |other| *other == thread).count() > 0;
    requests.extend(is_wanted.then_some(thread));
    was_wanted
}

/// A loop of the host's own, which no one wants reports on.
pub(crate) fn helper_loop() -> io::Result<Loop> {
    crate::loop_builder().diagnostics(Diagnostics::new().ignore_environment()).build()
}

/// Listens on a thread of its own, since the script's loop may be stuck. Returns once it does.
pub(crate) fn list_holders_on_interrupt(script: Remote) -> io::Result<()> {
    script.set_ref(false);
    let (started, outcome) = mpsc::channel();
    thread::Builder::new().name("ctrl-c".into()).spawn(move || {
        let listen = || match signal::listen([Signal::Int]) {
            Ok(signals) => {
                signals.set_ref(true);
                signals.on_signal(|_, _| stop());
                _ = started.send(Ok(()));
            }
            Err(error) => _ = started.send(Err(error)),
        };
        match helper_loop().and_then(|helper| helper.run(listen)) {
            Ok(exit) if exit.was_stopped() => {
                match script.holders(PATIENCE) {
                    Ok(holders) => print(format_args!("\nphaseloop: interrupted. The loop is held by:\n{holders}")),
                    Err(error) => print(format_args!("\nphaseloop: interrupted, and {error}")),
                }
                std::process::exit(INTERRUPTED);
            }
            listened => _ = started.send(listened.map(drop)),
        }
    })?;
    outcome.recv().map_err(io::Error::other)?
}
