//! Standard input, output and error, whether each is a pipe, a terminal or a file.
//!
//! A loop has one stream for each, which stays open when its handles are dropped. Closing one leaves the process's
//! descriptor open, and the next call gives a new stream. The descriptors are shared with other processes, so their flags
//! are left alone.
//!
//! Output to a file is written at the call, as in Node. What a pipe or a terminal has no room for is queued, and holds
//! the loop, under `block_on` too. `println!` keeps working, but passes what is queued.

use crate::diagnostics::Site;
use crate::error::during;
use crate::fs::File;
use crate::run::current;
use crate::run::state::Core;
use crate::scheduler::Control;
use crate::stream::{PipeStream, Sides};
use std::io;
use std::path::Path;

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
    let (core, name) = (current::get("stdio::as_file"), format!("standard stream {number}"));
    let opened = core.scheduler().control(Control::OpenStdioFile(number));
    let io = opened.map_err(|error| during(format_args!("open {name}"), error))?.into_io()?;
    Ok(File::new(core.id, io, Path::new(&name).into()))
}

/// Waits for what is queued. A failure is the stream's to report.
pub(crate) async fn flush(core: &Core) {
    for shared in &core.stdio {
        let stream = shared.take();
        shared.set(stream.clone());
        if let Some(stream) = stream.filter(|stream| stream.unsent() > 0) {
            _ = stream.flushed().await;
        }
    }
}

#[track_caller]
fn standard(number: u8, name: &str, sides: Sides) -> io::Result<PipeStream> {
    let core = current::get(name);
    let shared = &core.stdio[usize::from(number)];
    let stream = match shared.take().filter(|stream| !stream.is_closed()) {
        Some(stream) => stream,
        None => {
            let opened = core.scheduler().control(Control::OpenStdio(number));
            let io = opened.map_err(|error| during(format_args!("open {name}"), error))?.into_io()?;
            PipeStream::open_sides(&core, io, Site::caller(), sides)
        }
    };
    shared.set(Some(stream.clone()));
    Ok(stream)
}
