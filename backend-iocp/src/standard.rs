//! The standard streams. Their handles have no overlapped calls, so a call that may wait is made on a thread.

use crate::pipe::first_chunk;
use crate::port::{Bell, READABLE, WRITABLE};
use crate::win32::{invalid, lock, would_block};
use phaseloop_scheduler::{CHUNK_SIZE, Written};
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, IoSlice, IsTerminal, Read, Write};
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::sync::{Mutex, mpsc};
use std::thread;
use windows_sys::Win32::Storage::FileSystem::{FILE_TYPE_PIPE, GetFileType};

/// A read cannot be taken back. So it belongs to the process, and what it gets goes to whichever stream asks next.
static INPUT: Mutex<Input> = Mutex::new(Input { unread: VecDeque::new(), end: None, waiting: Vec::new() });

struct Input {
    unread: VecDeque<u8>,
    end: Option<io::Result<usize>>,
    /// A read is under way while there are any.
    waiting: Vec<Bell>,
}

/// The way to a thread that writes, and back.
type Writer = (mpsc::Sender<Vec<u8>>, mpsc::Receiver<io::Result<()>>);

pub(crate) struct Standard {
    number: u8,
    pub(crate) file: File,
    writer: Option<Writer>,
    bell: Bell,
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

    pub(crate) fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut input = lock(&INPUT);
        if !input.unread.is_empty() {
            return input.unread.read(buffer);
        } else if let Some(end) = input.end.take() {
            return end;
        } else if input.waiting.is_empty() {
            thread::Builder::new().name("phaseloop-stdin".into()).spawn(read_once)?;
        }
        input
            .waiting
            .retain(|other| other.slot != self.bell.slot || !std::sync::Arc::ptr_eq(&other.port, &self.bell.port));
        input.waiting.push(self.bell.clone());
        would_block()
    }

    /// A console and a file are written at the call, as in Node. Only a pipe can stay full.
    pub(crate) fn write(&mut self, data: &[IoSlice<'_>]) -> io::Result<Written> {
        let copy = first_chunk(data);
        let len = copy.len();
        // SAFETY: the handle is open.
        if unsafe { GetFileType(self.file.as_raw_handle()) } == FILE_TYPE_PIPE {
            let writer = self.writer.take().map_or_else(|| self.start_writer(), Ok)?;
            return self.writer.insert(writer).0.send(copy).map(|()| Written::Begun(len)).map_err(io::Error::other);
        }
        // std turns UTF-8 into what a console takes.
        let written = match self.number {
            1 if self.file.is_terminal() => io::stdout().write_all(&copy).and_then(|()| io::stdout().flush()),
            2 if self.file.is_terminal() => io::stderr().write_all(&copy),
            _ => self.file.write_all(&copy),
        };
        written.map(|()| Written::Done(len))
    }

    fn start_writer(&self) -> io::Result<Writer> {
        let ((chunks, unwritten), (written, outcomes)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
        let (mut pipe, bell) = (self.file.try_clone()?, self.bell.clone());
        thread::Builder::new().name("phaseloop-stdout".into()).spawn(move || {
            for chunk in unwritten {
                _ = written.send(pipe.write_all(&chunk));
                bell.ring(WRITABLE);
            }
        })?;
        Ok((chunks, outcomes))
    }

    pub(crate) fn finish_write(&self) -> io::Result<()> {
        self.writer.as_ref().and_then(|(_, outcomes)| outcomes.try_recv().ok()).unwrap_or_else(would_block)
    }
}

/// std turns what a console gives into UTF-8.
fn read_once() {
    let mut chunk = vec![0; CHUNK_SIZE];
    let read = io::stdin().read(&mut chunk);
    let mut input = lock(&INPUT);
    match read {
        Ok(count @ 1..) => input.unread.extend(&chunk[..count]),
        end => input.end = Some(end),
    }
    input.waiting.drain(..).for_each(|bell| bell.ring(READABLE));
}
