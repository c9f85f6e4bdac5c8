//! Reading and writing, and the console.

use super::Backend;
use super::table::{Entry, bad_id};
use crate::console::{self, RawMode};
use crate::open_file::RealFile;
use crate::port::WRITABLE;
use crate::standard::{self, Standard};
use crate::win32::{is_would_block, lacks, would_block};
use phaseloop_pool::{Blocking, Lane};
use phaseloop_scheduler::{CHUNK_SIZE, Event, IoId, Left, OpenFile, Streams, Terminals, WindowSize, Written};
use std::io::{self, IoSlice};
use std::sync::{Arc, mpsc};

/// How far a piece of a file has come on its way to a stream.
pub(super) enum FilePiece {
    Reading(mpsc::Receiver<io::Result<Vec<u8>>>),
    Read(Vec<u8>),
    Writing(usize),
}

impl Backend {
    /// Gives the next stage, or else the count of what has been written.
    fn advance(&mut self, io: IoId, piece: FilePiece) -> io::Result<Result<usize, FilePiece>> {
        match piece {
            FilePiece::Reading(reading) => match reading.try_recv() {
                Ok(data) => self.advance(io, FilePiece::Read(data?)),
                Err(_) => Ok(Err(FilePiece::Reading(reading))),
            },
            FilePiece::Read(data) if data.is_empty() => Ok(Ok(0)),
            FilePiece::Read(data) => match self.write(io, &[IoSlice::new(&data)]) {
                written if is_would_block(&written) => Ok(Err(FilePiece::Read(data))),
                Ok(Written::Begun(count)) => Ok(Err(FilePiece::Writing(count))),
                Ok(Written::Done(count)) => Ok(Ok(count)),
                Err(error) => Err(error),
            },
            FilePiece::Writing(count) => match self.finish_write(io) {
                finished if is_would_block(&finished) => Ok(Err(piece)),
                finished => finished.map(|()| Ok(count)),
            },
        }
    }
}

impl Streams for Backend {
    fn read(&mut self, io: IoId, buffer: &mut [u8]) -> io::Result<(usize, Left)> {
        let count = match self.handles.get(io)? {
            Entry::Socket(socket) => return socket.read(buffer),
            Entry::Pipe(pipe) => pipe.read(buffer),
            Entry::Standard(standard) => standard.read(buffer),
            _ => bad_id(),
        };
        Ok((count?, Left::MaybeMore))
    }

    fn write(&mut self, io: IoId, data: &[IoSlice<'_>]) -> io::Result<Written> {
        match self.handles.get(io)? {
            Entry::Socket(socket) => socket.write(data).map(Written::Done),
            Entry::Pipe(pipe) => pipe.write(data),
            Entry::Standard(standard) => standard.write(data),
            _ => bad_id(),
        }
    }

    fn finish_write(&mut self, io: IoId) -> io::Result<()> {
        match self.handles.get(io)? {
            Entry::Pipe(pipe) => pipe.finish_write(),
            Entry::Standard(standard) => standard.finish_write(),
            _ => bad_id(),
        }
    }

    fn write_file(&mut self, io: IoId, file: &Arc<dyn OpenFile>, offset: u64, len: usize) -> io::Result<usize> {
        let next = match self.sending.remove(io.0).map(|piece| self.advance(io, piece)).transpose()? {
            Some(Ok(count)) => return Ok(count),
            Some(Err(next)) => next,
            None => {
                let (file, (sender, reading)) = (file.clone(), mpsc::sync_channel(1));
                let read =
                    Blocking::Other(Box::new(move || _ = sender.send(file.read(Some(offset), len.min(CHUNK_SIZE)))));
                self.offload.submit(Lane::Files, read, Event::Ready(io, WRITABLE), None)?;
                FilePiece::Reading(reading)
            }
        };
        self.sending.insert(io.0, next);
        would_block()
    }

    fn shut_down(&mut self, io: IoId) -> io::Result<()> {
        match self.handles.get(io)? {
            Entry::Socket(socket) => socket.shut_down()?,
            Entry::Pipe(pipe) => pipe.shut_down(),
            _ => {}
        }
        Ok(())
    }

    fn open_standard(&mut self, number: u8) -> io::Result<IoId> {
        self.handles.add(|bell| Standard::open(number, bell).map(Entry::Standard))
    }

    fn open_standard_file(&mut self, number: u8) -> io::Result<Arc<dyn OpenFile>> {
        standard::duplicate(number).map(RealFile::shared)
    }

    fn is_terminal(&mut self, io: IoId) -> bool {
        matches!(self.handles.get(io), Ok(Entry::Standard(standard)) if standard.is_terminal())
    }
}

impl Terminals for Backend {
    fn enter_raw_mode(&mut self, _: IoId) -> io::Result<Box<dyn Send + Sync>> {
        Ok(Box::new(RawMode::enter()?))
    }

    fn window_size(&mut self, _: IoId) -> io::Result<WindowSize> {
        console::window_size()
    }

    fn set_window_size(&mut self, _: IoId, _: WindowSize) -> io::Result<()> {
        lacks("setting a window's size")
    }
}
