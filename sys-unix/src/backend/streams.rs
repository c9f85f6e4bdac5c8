//! Reading and writing.

use super::Backend;
use super::file_stream::READABLE;
use super::table::{Entry, Handles, Polled, Purpose, bad_id};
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
                let read = self.handles.poller.receive(io.slot(), buffer, |buffer| {
                    let room = buffer.room();
                    let count = medium.read(fd.as_fd(), buffer)?;
                    Ok((count, if *only_data && (1..room).contains(&count) { Left::Nothing } else { Left::MaybeMore }))
                })?;
                if read.0 == 0 {
                    self.handles.held.failure(&mut self.handles.poller, io)?;
                }
                Ok(read)
            }
        }
    }

    #[inline(always)]
    fn write_or_hold(&mut self, io: IoId, data: &[IoSlice<'_>]) -> io::Result<usize> {
        let Handles { table, held, poller, batch, .. } = &mut self.handles;
        let Polled { fd, medium, room, only_data, .. } = match table.get_mut(io.0).ok_or_else(bad_id)? {
            Entry::Polled(polled) => polled,
            Entry::File(stream) => return (held.send(poller), stream.write(data)).1,
        };
        let len = data.iter().fold(0, |len, slice| slice.len().saturating_add(len));
        // After news of an end or an error, the write may be the one that has to fail.
        let may_hold = held.wants(len, batch.len()) && *only_data && room.fits(fd.as_fd(), len);
        room.spend(len);
        // SAFETY: the table closes a descriptor only after `forget`, or after it has dropped `held`.
        #[expect(unsafe_code)]
        if may_hold && unsafe { held.hold(poller, (io, fd.as_fd()), data) } {
            return Ok(len);
        }
        held.clear_way(poller, io)?;
        medium.write(fd.as_fd(), data)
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
        let written = self.write_or_hold(io, data);
        if written.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock) {
            self.handles.await_room(io);
        }
        written.map(Written::Done)
    }

    fn send_held(&mut self, io: IoId) -> io::Result<()> {
        self.handles.held.failure(&mut self.handles.poller, io)
    }

    fn write_file(&mut self, io: IoId, file: &Arc<dyn OpenFile>, offset: u64, len: usize) -> io::Result<usize> {
        self.handles.held.clear_way(&mut self.handles.poller, io).inspect_err(|_| self.handles.await_room(io))?;
        self.handles.polled(io).into_iter().for_each(|polled| polled.room.ask_again());
        self.sending.write(&mut self.handles, &mut self.offload, io, (file, offset, len))
    }

    fn shut_down(&mut self, io: IoId) -> io::Result<()> {
        let is_due = self.handles.held.may_shut_down(&mut self.handles.poller, io)?;
        let Some(polled) = self.handles.polled(io).ok().filter(|_| is_due) else { return Ok(()) };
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
