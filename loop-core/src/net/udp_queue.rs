//! The sending side of a UDP socket.

use crate::error::{closed, during};
use crate::request::operations::Recipient;
use crate::request::{Request, Settler};
use crate::resource::Handle;
use crate::resource::feed::{Feed, Source};
use crate::run::config::Config;
use crate::run::state::Core;
use crate::scheduler::{Control, Direction, IoId, Op, OpId, Reply};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;

/// As in libuv.
const DATAGRAMS_PER_TURN: u32 = 32;

pub(super) type Socket = Handle<Feed<Datagrams>>;

#[derive(Default)]
pub(super) struct Datagrams(RefCell<Sending>);

#[derive(Default)]
struct Sending {
    /// What the kernel had no room for.
    unsent: VecDeque<(Vec<u8>, Option<SocketAddr>, Settler<()>)>,
    unsent_bytes: usize,
    /// Its recipient holds a handle, so that a socket that has been dropped still sends.
    wait_for_room: Option<OpId>,
    unreported: VecDeque<(Settler<()>, io::Result<()>)>,
}

impl Source for Datagrams {
    const NAME: &'static str = "socket";

    fn op(&self, io: IoId, _: &Config) -> Op {
        Op::ReceiveFrom { io, per_turn: DATAGRAMS_PER_TURN }
    }

    fn read_ahead(_: &Config) -> u32 {
        DATAGRAMS_PER_TURN
    }

    /// These three are news of one earlier datagram.
    fn must_rest_after(error: &io::Error) -> bool {
        !matches!(
            error.kind(),
            ErrorKind::ConnectionRefused | ErrorKind::HostUnreachable | ErrorKind::NetworkUnreachable
        )
    }

    /// The backend's buffer is far larger than most datagrams.
    fn store(item: Reply, core: &Core) -> Reply {
        let Reply::Datagram(buffer, sender) = item else { return item };
        let data = buffer.clone();
        core.scheduler().recycle(buffer);
        Reply::Datagram(data, sender)
    }

    fn stop(socket: &Socket, core: &Core) {
        let wait_for_room = socket.source.0.borrow_mut().wait_for_room.take();
        wait_for_room.into_iter().for_each(|op| core.discard_op(op));
        socket.finish_unsent(core, |_, _| Some(Err(closed("socket"))));
    }

    fn abandon(&self) {
        drop(self.0.take());
    }
}

impl Socket {
    pub(super) fn unsent(&self) -> usize {
        self.source.0.borrow().unsent_bytes
    }

    pub(super) fn try_send(&self, data: &[u8], to: Option<SocketAddr>) -> io::Result<()> {
        if !self.source.0.borrow().unsent.is_empty() {
            return Err(ErrorKind::WouldBlock.into());
        }
        self.send_now(data, to).unwrap_or_else(|| Err(ErrorKind::WouldBlock.into()))
    }

    pub(super) fn send(&self, data: &[u8], to: Option<SocketAddr>) -> Request<()> {
        let (request, settler) = Request::pending(self.registration.owner);
        let Some(core) = self.registration.owner.get() else { return request };
        let result = self.try_send(data, to);
        let sending = &mut *self.source.0.borrow_mut();
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock) {
            sending.unsent.push_back((data.into(), to, settler));
            sending.unsent_bytes += data.len();
            self.wait_for_room(&core, sending);
        } else {
            sending.unreported.push_back((settler, result));
            self.report_write(&core, Self::report_oldest);
        }
        request
    }

    /// `None` if there is no room.
    fn send_now(&self, data: &[u8], to: Option<SocketAddr>) -> Option<io::Result<()>> {
        match (self.registration.control(|io| Control::SendTo(io, data, to)), to) {
            (Ok(reply), _) => Some(reply.into_done()),
            (Err(error), _) if error.kind() == ErrorKind::WouldBlock => None,
            (Err(error), Some(to)) => Some(Err(during(format_args!("send {} bytes to {to}", data.len()), error))),
            (Err(error), None) => Some(Err(during(format_args!("send {} bytes", data.len()), error))),
        }
    }

    fn wait_for_room(&self, core: &Core, sending: &mut Sending) {
        if sending.wait_for_room.is_none() && !sending.unsent.is_empty() {
            let (socket, op) = (self.clone(), Op::Ready(self.registration.io, Direction::Write));
            let recipient = Recipient::once(move |result| socket.on_room(result));
            sending.wait_for_room = Some(core.submit(self.registration.site, op, recipient));
        }
    }

    fn on_room(&self, waited: io::Result<Reply>) {
        let Some(core) = self.registration.core() else { return };
        self.finish_unsent(&core, |data, to| match &waited {
            Ok(_) => self.send_now(data, to),
            Err(error) => Some(Err(crate::error::duplicate(error))),
        });
        let sending = &mut *self.source.0.borrow_mut();
        sending.wait_for_room = None;
        self.wait_for_room(&core, sending);
    }

    /// Goes through the queue for as long as `finish` has a result.
    fn finish_unsent(&self, core: &Core, finish: impl Fn(&[u8], Option<SocketAddr>) -> Option<io::Result<()>>) {
        let sending = &mut *self.source.0.borrow_mut();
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
        let oldest = self.source.0.borrow_mut().unreported.pop_front();
        oldest.into_iter().for_each(|(settler, result)| settler.settle(result));
    }
}
