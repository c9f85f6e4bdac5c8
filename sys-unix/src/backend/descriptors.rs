//! Descriptors on their way into the loop, and out of it.

use super::file_stream::{FileStream, READABLE};
use super::table::{Entry, Handles, Purpose};
use crate::files::RealFile;
use crate::held::Room;
use crate::poller::Poller;
use crate::{adopt, channel, medium, passing};
use phaseloop_scheduler::{Credentials, DescriptorQueue, Descriptors, Direction, IoId, OpenFile, Role};
use rustix::io::{FdFlags, fcntl_setfd};
use std::io::{self, IoSlice};
use std::os::fd::{AsFd, OwnedFd};
use std::rc::Rc;
use std::sync::Arc;

impl<P: Poller> Descriptors for Handles<P> {
    fn adopt(&mut self, fd: OwnedFd, role: Role) -> io::Result<IoId> {
        fcntl_setfd(&fd, FdFlags::CLOEXEC)?;
        let Some(medium) = adopt::examine(fd.as_fd(), role)? else {
            let io = IoId(self.table.insert(Entry::File(FileStream::new(RealFile::adopt(fd)).into())));
            self.report_later(io, READABLE);
            return Ok(io);
        };
        let io = match (role == Role::Pipe).then(|| adopt::reopen_terminal(fd.as_fd())).flatten() {
            Some(own) => self.add_foreign(own, medium::Medium::OWN_TERMINAL),
            None => self.add_foreign(fd, medium),
        }?;
        self.polled(io)?.is_shared = true;
        Ok(io)
    }

    fn adopt_file(&mut self, fd: OwnedFd) -> io::Result<Arc<dyn OpenFile>> {
        fcntl_setfd(&fd, FdFlags::CLOEXEC)?;
        Ok(Arc::new(RealFile::adopt(fd)))
    }

    fn duplicate(&mut self, io: IoId) -> io::Result<OwnedFd> {
        if let Ok(polled) = self.polled(io) {
            (polled.is_shared, polled.room) = (true, Room::Unsure);
            polled.medium.share();
        }
        self.poller.share(io.slot());
        self.fd(io)?.try_clone_to_owned()
    }

    fn is_open_for(&mut self, io: IoId, direction: Direction) -> io::Result<bool> {
        adopt::is_open_for(self.fd(io)?, direction)
    }

    fn check_ready(&mut self, io: IoId, direction: Direction) -> io::Result<()> {
        medium::check_ready(self.fd(io)?, direction)
    }

    fn write_with(&mut self, io: IoId, data: &[IoSlice<'_>], descriptors: &[OwnedFd]) -> io::Result<usize> {
        passing::write(self.fd(io)?, data, descriptors).inspect_err(|_| self.await_room(io))
    }

    fn keep_descriptors(&mut self, io: IoId, queue: Rc<DescriptorQueue>) -> io::Result<()> {
        self.polled(io).map(|socket| socket.purpose = Some(Purpose::Receiver(queue).into()))
    }

    fn peer_credentials(&mut self, io: IoId) -> io::Result<Credentials> {
        passing::peer_credentials(self.fd(io)?)
    }

    fn take_parent_channel(&mut self) -> Option<OwnedFd> {
        channel::take()
    }
}
