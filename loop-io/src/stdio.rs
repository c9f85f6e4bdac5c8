//! Standard input, output and error, whether each is a pipe, a terminal or a file.
//!
//! A loop has one stream for each, which stays open when its handles are dropped. Closing one leaves the process's
//! descriptor open, and the next call gives a new stream. The descriptors are shared with other processes, so their flags
//! are left alone.
//!
//! Output to a file is written at the call, as in Node. What a pipe or a terminal has no room for is queued, and holds
//! the loop, under `block_on` too. `println!` keeps working, but passes what is queued.

use crate::fs::File;
use crate::layer::{Layer, Part};
use crate::stream::{PipeStream, Sides};
use phaseloop_core::internal::{current, during};
use phaseloop_scheduler::Site;
use std::cell::RefCell;
use std::io;
use std::path::Path;

/// A loop's three streams, once they have been asked for.
#[derive(Default)]
struct Standard([RefCell<Option<PipeStream>>; 3]);

impl Part for Standard {
    fn abandon(&self) -> bool {
        self.0.iter().filter_map(RefCell::take).count() > 0
    }
}

/// Standard input. It is read, and holds the loop, only while it has a data callback or a task waits for it, and
/// [`pause`](PipeStream::pause) ends both.
#[track_caller]
pub fn stdin() -> io::Result<PipeStream> {
    standard(0, "stdin", Sides::ReadOnDemand)
}

/// Standard output.
#[track_caller]
pub fn stdout() -> io::Result<PipeStream> {
    standard(1, "stdout", Sides::Write)
}

/// Standard error.
#[track_caller]
pub fn stderr() -> io::Result<PipeStream> {
    standard(2, "stderr", Sides::Write)
}

/// Standard input (0), output (1) or error (2) as a file, for calls that block or that run on the pool.
#[track_caller]
pub fn as_file(number: u8) -> io::Result<File> {
    let (core, name) = (current("stdio::as_file"), format!("standard stream {number}"));
    let opened = core.scheduler().streams().and_then(|streams| streams.open_standard_file(number));
    let file = opened.map_err(|error| during(format_args!("open {name}"), error))?;
    Ok(File::new(core.id(), file, Path::new(&name).into()))
}

/// Waits for what is queued. A failure is the stream's to report.
#[doc(hidden)]
pub async fn flush() {
    for shared in &Layer::part::<Standard>(&current("block_on")).0 {
        let stream = shared.borrow().clone();
        if let Some(stream) = stream.filter(|stream| stream.unsent() > 0) {
            _ = stream.flushed().await;
        }
    }
}

#[track_caller]
fn standard(number: u8, name: &str, sides: Sides) -> io::Result<PipeStream> {
    let core = current(name);
    let shared = &Layer::part::<Standard>(&core).0[usize::from(number)];
    let stream = match shared.take().filter(|stream| !stream.is_closed()) {
        Some(stream) => stream,
        None => {
            let opened = core.scheduler().streams().and_then(|streams| streams.open_standard(number));
            let io = opened.map_err(|error| during(format_args!("open {name}"), error))?;
            PipeStream::open_sides(&core, io, Site::caller(), sides)
        }
    };
    shared.replace(Some(stream.clone()));
    Ok(stream)
}
