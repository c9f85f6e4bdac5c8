//! The standard streams. Their handles have no overlapped calls, so a call that may wait is made on a thread.

use crate::pipe::first_chunk;
use crate::port::{Bell, WRITABLE};
use crate::stdin;
use crate::win32::{invalid, is_pipe, would_block};
use phaseloop_scheduler::Written;
use std::fs::File;
use std::io::{self, IoSlice, IsTerminal, Write};
use std::os::windows::io::AsHandle;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

/// A pipe cannot be asked whether it has room. One that has takes a write within this time, so that an exit does not lose it.
const PATIENCE: Duration = Duration::from_millis(20);

pub(crate) struct Standard {
    number: u8,
    file: File,
    writer: Option<Writer>,
    bell: Bell,
}

/// The way to a thread that writes, and back.
struct Writer {
    chunks: mpsc::Sender<Vec<u8>>,
    outcomes: mpsc::Receiver<(io::Result<()>, Duration)>,
    /// The last write had to wait for the reader, so the loop does not wait for the next.
    is_held_up: bool,
}

impl Writer {
    fn outcome(&mut self, patience: Duration) -> Option<io::Result<()>> {
        let (written, time) = self.outcomes.recv_timeout(patience).ok()?;
        self.is_held_up = time > Duration::from_millis(1);
        Some(written)
    }
}

pub(crate) fn duplicate(number: u8) -> io::Result<File> {
    let handle = match number {
        0 => io::stdin().as_handle().try_clone_to_owned(),
        1 => io::stdout().as_handle().try_clone_to_owned(),
        2 => io::stderr().as_handle().try_clone_to_owned(),
        _ => Err(invalid("there is no such standard stream")),
    };
    handle.map(File::from)
}

impl Standard {
    pub(crate) fn open(number: u8, bell: Bell) -> io::Result<Self> {
        Ok(Self { number, file: duplicate(number)?, writer: None, bell })
    }

    /// std would ask a pipe for its name, which waits for a write that is under way.
    pub(crate) fn is_terminal(&self) -> bool {
        !is_pipe(&self.file) && self.file.is_terminal()
    }

    pub(crate) fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        stdin::read(&self.file, buffer, &self.bell)
    }

    /// A console and a file are written at the call, as in Node. Only a pipe can stay full.
    pub(crate) fn write(&mut self, data: &[IoSlice<'_>]) -> io::Result<Written> {
        let copy = first_chunk(data);
        let len = copy.len();
        let written = match self.number {
            _ if is_pipe(&self.file) => {
                let writer = self.writer.take().map_or_else(|| self.start_writer(), Ok)?;
                let writer = self.writer.insert(writer);
                writer.chunks.send(copy).map_err(io::Error::other)?;
                let patience = if writer.is_held_up { Duration::ZERO } else { PATIENCE };
                let Some(written) = writer.outcome(patience) else { return Ok(Written::Begun(len)) };
                written
            }
            // std turns UTF-8 into what a console takes.
            1 if self.is_terminal() => io::stdout().write_all(&copy).and_then(|()| io::stdout().flush()),
            2 if self.is_terminal() => io::stderr().write_all(&copy),
            _ => self.file.write_all(&copy),
        };
        written.map(|()| Written::Done(len))
    }

    fn start_writer(&self) -> io::Result<Writer> {
        let ((chunks, unwritten), (written, outcomes)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
        let (mut pipe, bell) = (self.file.try_clone()?, self.bell.clone());
        thread::Builder::new().name("phaseloop-stdout".into()).spawn(move || {
            for chunk in unwritten {
                let start = Instant::now();
                _ = written.send((pipe.write_all(&chunk), start.elapsed()));
                bell.ring(WRITABLE);
            }
        })?;
        Ok(Writer { chunks, outcomes, is_held_up: false })
    }

    pub(crate) fn finish_write(&mut self) -> io::Result<()> {
        self.writer.as_mut().and_then(|writer| writer.outcome(Duration::ZERO)).unwrap_or_else(would_block)
    }
}

impl Drop for Standard {
    fn drop(&mut self) {
        if self.number == 0 {
            stdin::close(&self.bell);
        }
    }
}
