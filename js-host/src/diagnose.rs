//! What the host adds to the loop's reports: the script's stack, and an answer to `SIGINT` and `SIGTERM`.

use crate::lock;
use phaseloop::diagnostics::{Diagnostics, Report};
use phaseloop::signal::{self, Signal};
use phaseloop::{Loop, Remote};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Mutex, mpsc};
use std::thread::{self, ThreadId};
use std::time::Duration;

/// For each signal: whether the script listens for it, and how many more it has heard than [`answer`] has.
static SIGNALS: Mutex<BTreeMap<String, (bool, i64)>> = Mutex::new(BTreeMap::new());

/// A loop that is silent for this long is inside a blocking call.
const PATIENCE: Duration = Duration::from_millis(500);

/// The threads that are to print their stack when the engine next looks up from the script.
static STACK_REQUESTS: Mutex<Vec<ThreadId>> = Mutex::new(Vec::new());

/// In one write, so that threads do not mix their lines.
pub(crate) fn print(text: impl Display) {
    _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

/// Diagnostics whose reports go to standard error, and show the script's stack in place of Rust's.
pub fn diagnostics() -> Diagnostics {
    Diagnostics::new().without_stacks().on_report(on_report)
}

fn on_report(report: Report) {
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

/// On `SIGINT` and `SIGTERM`, prints what holds the script's loop, and ends the process unless the script listens for that signal.
///
/// It listens on a thread of its own, since that loop may be stuck, and returns once it does.
pub fn list_holders_on_interrupt(script: Remote) -> io::Result<()> {
    script.set_ref(false);
    let (started, outcome) = mpsc::channel();
    thread::Builder::new().name("ctrl-c".into()).spawn(move || {
        let listen = || {
            let listening = signal::listen([Signal::Int, Signal::Term]).map(|signals| {
                signals.set_ref(true);
                signals.on_signal(move |_, signal| answer(&script, signal));
            });
            _ = started.send(listening);
        };
        _ = started.send(helper_loop().and_then(|helper| helper.run(listen)).map(drop));
    })?;
    outcome.recv().map_err(io::Error::other)?
}

pub(crate) fn note_listening(signal: String, is_listening: bool) {
    lock(&SIGNALS).entry(signal).or_default().0 = is_listening;
}

pub(crate) fn note_heard(signal: Signal) {
    lock(&SIGNALS).entry(signal.to_string()).or_default().1 += 1;
}

fn answer(script: &Remote, signal: Signal) {
    // The script's listener may have run already, and removed itself.
    let &mut (is_listening, lead) =
        lock(&SIGNALS).entry(signal.to_string()).and_modify(|it| it.1 -= 1).or_insert((false, -1));
    match script.holders(PATIENCE) {
        Ok(holders) => print(format_args!("\nphaseloop: interrupted. The loop is held by:\n{holders}")),
        Err(error) => print(format_args!("\nphaseloop: interrupted, and {error}")),
    }
    if !is_listening && lead < 0 {
        // As a shell shows it for a process that the signal has ended.
        std::process::exit(if signal == Signal::Int { 130 } else { 143 });
    }
}
