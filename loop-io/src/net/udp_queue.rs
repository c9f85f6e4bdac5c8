//! The sending side of a UDP socket.

use crate::feed::{Feed, FeedKind};
use crate::handle::Handle;
use crate::layer::Layer;
use phaseloop_core::Request;
use phaseloop_core::internal::{Core, Settler, Visit, closed, during};
use phaseloop_scheduler::IoId;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;

/// As in libuv.
pub(super) const DATAGRAMS_PER_TURN: u32 = 32;

pub(super) type Socket = Handle<Feed<Datagrams>>;

#[derive(Default)]
pub(super) struct Datagrams(RefCell<Sending>);

#[derive(Default)]
struct Sending {
    /// What the kernel had no room for.
    unsent: VecDeque<(Vec<u8>, Option<SocketAddr>, Settler<()>)>,
    unsent_bytes: usize,
    has_room: bool,
    unreported: VecDeque<(Settler<()>, io::Result<()>)>,
}

impl FeedKind for Datagrams {
    /// The datagram is in the loop's chunk, which has to be given back.
    type Item = (Vec<u8>, SocketAddr);

    const NAME: &'static str = "socket";

    fn take(&self, core: &Core, io: IoId) -> io::Result<Self::Item> {
        let mut chunk = Layer::of(core).chunk();
        match core.scheduler().sockets()?.receive_from(io, &mut chunk) {
            Ok(sender) => Ok((chunk, sender)),
            Err(error) => (Layer::of(core).recycle(chunk), Err(error)).1,
        }
    }

    /// These three are news of one earlier datagram.
    fn must_rest_after(error: &io::Error) -> bool {
        !matches!(
            error.kind(),
            ErrorKind::ConnectionRefused | ErrorKind::HostUnreachable | ErrorKind::NetworkUnreachable
        )
    }

    fn is_sending(&self) -> bool {
        !self.0.borrow().unsent.is_empty()
    }

    fn note_room(&self) {
        self.0.borrow_mut().has_room = true;
    }

    fn send_queued(socket: &Socket, core: &Core) -> Visit {
        if !socket.kind.is_sending() || !std::mem::take(&mut socket.kind.0.borrow_mut().has_room) {
            return Visit::Over;
        }
        socket.finish_unsent(core, |data, to| socket.send_now(data, to));
        Visit::Delivered
    }

    fn stop(socket: &Socket, core: &Core) {
        socket.finish_unsent(core, |_, _| Some(Err(closed("socket"))));
    }

    fn abandon(&self) {
        drop(self.0.take());
    }
}

impl Socket {
    pub(super) fn unsent(&self) -> usize {
        self.kind.0.borrow().unsent_bytes
    }

    pub(super) fn try_send(&self, data: &[u8], to: Option<SocketAddr>) -> io::Result<()> {
        if !self.kind.0.borrow().unsent.is_empty() {
            return Err(ErrorKind::WouldBlock.into());
        }
        self.send_now(data, to).unwrap_or_else(|| Err(ErrorKind::WouldBlock.into()))
    }

    pub(super) fn send(&self, data: &[u8], to: Option<SocketAddr>) -> Request<()> {
        let (request, settler) = Request::pending(self.registration.owner);
        let Some(core) = self.registration.owner.get() else { return request };
        let result = self.try_send(data, to);
        let sending = &mut *self.kind.0.borrow_mut();
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock) {
            sending.unsent.push_back((data.into(), to, settler));
            sending.unsent_bytes += data.len();
            sending.has_room &= sending.unsent.len() > 1;
            self.registration.hold_loop(&core, true);
        } else {
            sending.unreported.push_back((settler, result));
            self.report_write(&core, Self::report_oldest);
        }
        request
    }

    /// `None` if there is no room.
    fn send_now(&self, data: &[u8], to: Option<SocketAddr>) -> Option<io::Result<()>> {
        match (self.registration.on_socket(|sockets, io| sockets.send_to(io, data, to)), to) {
            (Ok(()), _) => Some(Ok(())),
            (Err(error), _) if error.kind() == ErrorKind::WouldBlock => None,
            (Err(error), Some(to)) => Some(Err(during(format_args!("send {} bytes to {to}", data.len()), error))),
            (Err(error), None) => Some(Err(during(format_args!("send {} bytes", data.len()), error))),
        }
    }

    /// Goes through the queue for as long as `finish` has a result.
    fn finish_unsent(&self, core: &Core, finish: impl Fn(&[u8], Option<SocketAddr>) -> Option<io::Result<()>>) {
        let sending = &mut *self.kind.0.borrow_mut();
        while let Some(result) = sending.unsent.front().and_then(|(data, to, _)| finish(data, *to))
            && let Some((data, _, settler)) = sending.unsent.pop_front()
        {
            sending.unsent_bytes -= data.len();
            sending.unreported.push_back((settler, result));
            self.in_tick(core, Self::report_oldest);
        }
    }

    /// Whichever send this report was queued for, so that they end in order.
    fn report_oldest(&self, _: &Core) {
        let oldest = self.kind.0.borrow_mut().unreported.pop_front();
        oldest.into_iter().for_each(|(settler, result)| settler.settle(result));
    }
}
