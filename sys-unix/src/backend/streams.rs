//! Reading and writing.

use super::Backend;
use super::file_stream::READABLE;
use super::table::{Entry, Polled, Purpose, bad_id};
use crate::medium::Buffer;
use crate::poller::Poller;
use crate::{disks, passing, socket};
use phaseloop_scheduler::{Descriptors, IoId, Left, OpenFile, Role, Streams, Written};
use rustix::fs::FileType;
use std::io::{self, IoSlice, IsTerminal};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;

impl<P: Poller> Backend<P> {
    #[inline(always)]
    fn read_into(&mut self, io: IoId, buffer: Buffer<'_>) -> io::Result<(usize, Left)> {
        match self.handles.table.get_mut(io.0).ok_or_else(bad_id)? {
            Entry::File(stream) => stream.read(&mut self.offload, io, buffer),
            Entry::Polled(Polled { fd, medium, only_data, purpose, .. }) => {
                match purpose.as_deref() {
                    Some(Purpose::Receiver(queue)) => {
                        return passing::read(fd.as_fd(), buffer, queue).map(|count| (count, Left::MaybeMore));
                    }
                    Some(Purpose::EndedPipe) => return Ok((0, Left::MaybeMore)),
                    _ => {}
                }
                self.handles.poller.receive(io.slot(), buffer, |buffer| {
                    let room = buffer.room();
                    let count = medium.read(fd.as_fd(), buffer)?;
                    Ok((count, if *only_data && (1..room).contains(&count) { Left::Nothing } else { Left::MaybeMore }))
                })
            }
        }
    }
}

impl<P: Poller> Streams for Backend<P> {
    fn read(&mut self, io: IoId, buffer: &mut [u8]) -> io::Result<(usize, Left)> {
        self.read_into(io, Buffer::Slice(buffer))
    }

    fn read_chunk(&mut self, io: IoId, chunk: &mut Vec<u8>) -> io::Result<Left> {
        self.read_into(io, Buffer::SpareCapacity(chunk)).map(|(_, left)| left)
    }

    fn write(&mut self, io: IoId, data: &[IoSlice<'_>]) -> io::Result<Written> {
        let written = match self.handles.table.get(io.0).ok_or_else(bad_id)? {
            Entry::Polled(Polled { fd, medium, .. }) => medium.write(fd.as_fd(), data),
            Entry::File(stream) => stream.write(data),
        };
        if written.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock) {
            self.handles.poller.await_room(io.slot());
        }
        written.map(Written::Done)
    }

    fn write_file(&mut self, io: IoId, file: &Arc<dyn OpenFile>, offset: u64, len: usize) -> io::Result<usize> {
        self.sending.write(&mut self.handles, &mut self.offload, io, (file, offset, len))
    }

    fn shut_down(&mut self, io: IoId) -> io::Result<()> {
        let Ok(polled) = self.handles.polled(io) else { return Ok(()) };
        match polled.purpose.as_deref() {
            // Other processes may still write to it.
            Some(Purpose::Standard) => {}
            _ if polled.medium.is_socket() => self.handles.on_socket(io, socket::shut_down)?,
            // On FreeBSD each end of a pipe is open both ways. Its reader sees the end only once we have closed ours.
            None if disks::file_type(polled.fd.as_fd())? == FileType::Fifo => {
                polled.purpose = Some(Purpose::EndedPipe.into());
                self.handles.report_later(io, READABLE);
            }
            _ => {}
        }
        Ok(())
    }

    fn open_standard(&mut self, number: u8) -> io::Result<IoId> {
        let io = self.handles.adopt(standard(number)?, Role::Pipe)?;
        self.handles.polled(io).into_iter().for_each(|polled| polled.purpose = Some(Purpose::Standard.into()));
        Ok(io)
    }

    fn open_standard_file(&mut self, number: u8) -> io::Result<Arc<dyn OpenFile>> {
        self.handles.adopt_file(standard(number)?)
    }

    fn is_terminal(&mut self, io: IoId) -> bool {
        self.handles.polled(io).is_ok_and(|polled| polled.fd.is_terminal())
    }
}

fn standard(number: u8) -> io::Result<OwnedFd> {
    let all = [rustix::stdio::stdin(), rustix::stdio::stdout(), rustix::stdio::stderr()];
    all.get(usize::from(number)).ok_or_else(bad_id)?.try_clone_to_owned()
}
