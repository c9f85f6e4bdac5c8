//! `spawnSync`.

use super::{Plan, Started};
use crate::diagnose::helper_loop;
use crate::native::convert::{OrThrow, Word, or_throw, to_js};
use crate::native::{Failure, Js};
use nix::errno::Errno;
use phaseloop::os::unix::UnixStream;
use phaseloop::process::ExitStatus;
use phaseloop::signal::Signal;
use rquickjs::convert::List;
use std::cell::{Cell, RefCell};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::rc::Rc;
use std::time::Duration;

/// What came of a child that was waited for.
#[derive(Default)]
pub(super) struct Ended {
    pid: u32,
    status: Option<ExitStatus>,
    outputs: Vec<Option<Vec<u8>>>,
    error: Option<io::Error>,
}

to_js! {
    Ended, |Ended { pid, status, outputs, error }, ctx| {
        List((pid, Js(status), Vec::from_iter(outputs.into_iter().map(Js)), error.map(Failure)))
    };
}

/// Runs a child on a loop of its own, so that the script's stands still.
pub(super) fn run_to_end(
    plan: Plan,
    input: Option<Word>,
    millis: Option<u64>,
    most_bytes: f64,
    signal: String,
) -> OrThrow<Ended> {
    or_throw(|| {
        let (signal, ended) = (signal.parse()?, Rc::new(RefCell::new(Ended::default())));
        let mut outcome = Ok(());
        helper_loop()?.run(|| {
            let limits = Limits { time: millis.map(Duration::from_millis), bytes: most_bytes as usize, signal };
            outcome = plan.spawn().map(|started| supervise(started, input, &limits, &ended));
        })?;
        outcome.map(|()| ended.take())
    })
}

/// What Linux gives a socket by default.
const SOCKET_BUFFER: usize = 208 << 10;

struct Limits {
    time: Option<Duration>,
    bytes: usize,
    signal: Signal,
}

fn supervise(started: Started, input: Option<Word>, limits: &Limits, ended: &Rc<RefCell<Ended>>) {
    let outputs = (0..).zip(&started.streams).map(|(number, stream)| (number > 0 && stream.is_some()).then(Vec::new));
    *ended.borrow_mut() = Ended { pid: started.child.id(), outputs: outputs.collect(), ..Ended::default() };
    let (started, signal, room) = (Rc::new(started), limits.signal, Rc::new(Cell::new(limits.bytes)));
    let give_up = {
        let (started, ended) = (started.clone(), ended.clone());
        move |reason: Errno| {
            ended.borrow_mut().error.get_or_insert(reason.into());
            _ = started.child.kill(signal);
            started.streams.iter().flatten().for_each(UnixStream::destroy);
        }
    };
    if let Some(Some(stdin)) = started.streams.first() {
        let input = input.as_ref().map_or(&[][..], |input| input.0.as_bytes());
        // As in Node, a child may leave unread only as much as the kernel holds.
        let is_refused = stdin.send(input).is_err() && input.len() > SOCKET_BUFFER;
        if is_refused || stdin.unsent() > 0 {
            let ended = ended.clone();
            stdin.flushed().on_done(move |sent| {
                if sent.is_err() {
                    ended.borrow_mut().error.get_or_insert(Errno::EPIPE.into());
                }
            });
        }
        stdin.end();
        stdin.set_ref(false);
    }
    for (number, stream) in started.streams.iter().enumerate().skip(1) {
        let (ended, give_up, room) = (ended.clone(), give_up.clone(), room.clone());
        let Some(stream) = stream else { continue };
        stream.on_data(move |_, data| {
            ended.borrow_mut().outputs[number].get_or_insert_default().extend_from_slice(data);
            room.get().checked_sub(data.len()).map_or_else(|| give_up(Errno::ENOBUFS), |left| room.set(left));
        });
    }
    if let Some(time) = limits.time {
        phaseloop::set_timeout(time, move || give_up(Errno::ETIMEDOUT)).set_ref(false);
    }
    let ended = ended.clone();
    started.child.wait().on_done(move |status| ended.borrow_mut().status = status.ok());
}
