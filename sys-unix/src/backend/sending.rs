//! The files that the pool is sending.

use super::table::{Entry, Handles, bad_id};
use crate::poller::Poller;
use crate::{medium, send_file};
use phaseloop_pool::{Blocking, Lane, Offload};
use phaseloop_scheduler::internal::KeyMap;
use phaseloop_scheduler::{Direction, Event, IoId, OpenFile, Readiness};
use std::io;
use std::os::fd::AsFd;
use std::sync::{Arc, mpsc};

/// By stream, where the outcome of its piece will arrive.
#[derive(Default)]
pub(super) struct Sending(KeyMap<mpsc::Receiver<io::Result<usize>>>);

/// A file, an offset and a length.
pub(super) type Piece<'a> = (&'a Arc<dyn OpenFile>, u64, usize);

impl Sending {
    pub(super) fn write<P: Poller>(
        &mut self,
        handles: &mut Handles<P>,
        offload: &mut Offload,
        io: IoId,
        piece: Piece<'_>,
    ) -> io::Result<usize> {
        if let Some(in_flight) = self.0.get_mut(io.0) {
            let outcome = in_flight.try_recv().map_err(|_| io::ErrorKind::WouldBlock)?;
            self.forget(io);
            if !outcome.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock) {
                return outcome;
            }
            // Room may have come since, and its event may have been spent on the wait for the pool.
            medium::check_ready(handles.fd(io)?, Direction::Write).inspect_err(|_| handles.await_room(io))?;
        }
        let ((file, offset, len), (sender, outcome)) = ((piece.0.clone(), piece.1, piece.2), mpsc::sync_channel(1));
        let work: Box<dyn FnOnce() -> io::Result<usize> + Send> = match handles.table.get(io.0).ok_or_else(bad_id)? {
            Entry::Polled(polled) => {
                let (to, medium) = (polled.fd.try_clone()?, polled.medium);
                Box::new(move || send_file::send(to.as_fd(), medium, &*file, offset, len))
            }
            Entry::File(stream) => {
                let to = stream.file.clone();
                Box::new(move || {
                    let data = file.read(Some(offset), len)?;
                    to.write(None, &data).map(|()| data.len())
                })
            }
        };
        let writable = Event::Ready(io, Readiness { readable: false, writable: true });
        offload.submit(Lane::Files, Blocking::Other(Box::new(move || _ = sender.send(work()))), writable, None)?;
        self.0.insert(io.0, outcome);
        Err(io::ErrorKind::WouldBlock.into())
    }

    #[inline]
    pub(super) fn forget(&mut self, io: IoId) {
        self.0.remove(io.0);
    }
}
