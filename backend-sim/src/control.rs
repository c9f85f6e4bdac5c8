//! Answering the requests that need no waiting.

use crate::world::{Body, World};
use crate::{NAME, errno};
use phaseloop_core::internal::Key;
use phaseloop_core::scheduler::{Control, IoId, Reply, signal_byte, unsupported};
use phaseloop_core::signal::Signal;
use std::io;

impl World {
    pub(crate) fn control(&mut self, owner: Key, request: Control<'_>) -> io::Result<Reply> {
        let opened = |key| Reply::Io(IoId(key));
        Ok(match request {
            Control::Listen(on, options) => opened(self.listen(owner, on, options)?),
            Control::BindUdp(address, options) => opened(self.bind_udp(owner, address, options)?),
            Control::SocketPair => {
                self.socket_pair(owner).map(|[first, second]| Reply::Pair(IoId(first), IoId(second)))?
            }
            Control::OpenStdio(number @ ..=2) | Control::OpenStdioFile(number @ ..=2) => {
                opened(self.add(owner, Body::Standard(number)))
            }
            Control::OpenSignals => opened(self.unnamed_stream(owner)),
            Control::LocalAddress(io) => Reply::Address(self.socket(io.0)?.1),
            Control::PeerAddress(io) => Reply::Address(self.socket(io.0)?.2.ok_or_else(|| errno(libc::ENOTCONN))?),
            Control::GetOption(io, query) => Reply::Number(self.socket(io.0)?.0.get(query)?),
            Control::IsTerminal(_) => Reply::Bool(false),
            Control::Lookup(host, port) => self.network.look_up(host, port)?,
            request => self.obey(request).map(|()| Reply::Done)?,
        })
    }

    /// The requests that have no result.
    fn obey(&mut self, request: Control<'_>) -> io::Result<()> {
        match request {
            Control::ConnectUdp(io, peer) => self.udp(io.0)?.peer = peer,
            Control::SendTo(io, data, to) => self.send_datagram(io.0, data, to)?,
            Control::Shutdown(io) => self.shut_down(io.0)?,
            Control::SetOption(io, option) => self.socket(io.0)?.0.set(option)?,
            Control::CatchSignal(io, signal, true) => self.network.catchers.push((io.0, signal)),
            Control::CatchSignal(io, signal, false) => self.network.catchers.retain(|&other| other != (io.0, signal)),
            Control::KillProcess(pid, signal) if pid == std::process::id() => self.raise(signal)?,
            Control::Spawn(_) | Control::KillProcess(..) | Control::KillGroup(..) => {
                return Err(unsupported(NAME, "child processes or other processes"));
            }
            _ => return Err(unsupported(NAME, "real descriptors")),
        }
        Ok(())
    }

    pub(crate) fn raise(&mut self, signal: Signal) -> io::Result<()> {
        let catchers = Vec::from_iter(self.network.catchers.iter().copied().filter(|&(_, caught)| caught == signal));
        if catchers.is_empty() {
            return Err(unsupported(NAME, "a signal that no one listens for"));
        }
        catchers
            .into_iter()
            .try_for_each(|(catcher, _)| self.stream(catcher).map(|stream| stream.push(signal_byte(signal))))
    }
}
