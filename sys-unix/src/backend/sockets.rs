//! Opening sockets, and looking names up.

use super::Backend;
use super::file_stream::READABLE;
use super::table::Purpose;
use crate::medium::Medium;
use crate::poller::Poller;
use crate::{options, socket};
use phaseloop_pool::{SystemNames, socket_options};
use phaseloop_scheduler::{
    BindOptions, Descriptors, Direction, Endpoint, IoId, Label, Lookup, OpId, Readiness, Site, SocketOption,
    SocketQuery, Sockets,
};
use socket2::{Domain, SockRef, Socket, Type};
use std::io;
use std::net::SocketAddr;

impl<P: Poller> Backend<P> {
    fn add_stream(&mut self, socket: Socket, medium: Medium) -> io::Result<IoId> {
        match medium {
            Medium::Tcp => self.handles.add_connection(socket.into()),
            _ => self.handles.add(socket, medium, None),
        }
    }
}

impl<P: Poller> Sockets for Backend<P> {
    fn listen(&mut self, on: &Endpoint, options: &BindOptions, _: Site) -> io::Result<IoId> {
        let (socket, file) = socket::listen(on, options)?;
        self.handles.add(socket, Medium::of_stream_at(on), file.map(|_file| Purpose::Listener { _file }))
    }

    fn accept(&mut self, listener: IoId) -> io::Result<IoId> {
        let listener = self.handles.polled(listener)?;
        let (socket, medium) = (socket::accept(SockRef::from(&listener.fd))?, listener.medium);
        self.add_stream(socket, medium).inspect(|io| self.handles.poller.await_data(io.slot()))
    }

    fn connect(&mut self, to: &Endpoint, from: Option<SocketAddr>, _: Site) -> io::Result<IoId> {
        self.handles.send_held();
        let (socket, address) = socket::for_connecting(to, from)?;
        let refusal = match socket::connect(&socket, &address) {
            Err(error) if address.is_unix() => return Err(error),
            started => started.err().filter(|error| error.raw_os_error() != Some(libc::EINPROGRESS)),
        };
        let io = self.add_stream(socket, Medium::of_stream_at(to))?;
        match refusal {
            None => self.handles.await_room(io),
            Some(error) => {
                self.handles.polled(io)?.purpose = Some(Purpose::Refused(error).into());
                self.handles.report_later(io, Readiness { readable: false, writable: true });
            }
        }
        Ok(io)
    }

    fn finish_connect(&mut self, io: IoId) -> io::Result<()> {
        let polled = self.handles.polled(io)?;
        if let Some(Purpose::Refused(error)) = polled.purpose.take().map(|purpose| *purpose) {
            return Err(error);
        }
        let (connected, was_readable) = (socket::connection_result(SockRef::from(&polled.fd)), polled.was_readable);
        connected.inspect_err(|_| self.handles.await_room(io))?;
        self.handles.poller.await_data(io.slot());
        if was_readable {
            self.handles.report_later(io, READABLE);
        }
        Ok(())
    }

    fn pair(&mut self) -> io::Result<[IoId; 2]> {
        let (first, second) = Socket::pair(Domain::UNIX, Type::STREAM, None)?;
        first.set_nonblocking(true).and(second.set_nonblocking(true))?;
        let first = self.handles.add(first, Medium::Socket, None)?;
        let second =
            self.handles.add(second, Medium::Socket, None).inspect_err(|_| drop(self.handles.remove(first)))?;
        Ok([first, second])
    }

    fn bind_udp(&mut self, address: SocketAddr, options: &BindOptions) -> io::Result<IoId> {
        self.handles.add(socket::bind_udp(address, options)?, Medium::Socket, None)
    }

    fn connect_udp(&mut self, io: IoId, peer: Option<SocketAddr>) -> io::Result<()> {
        self.handles.on_socket(io, |socket| match peer {
            Some(peer) => socket::connect(&socket, &peer.into()),
            None => socket::disconnect(socket),
        })
    }

    fn send_to(&mut self, io: IoId, data: &[u8], to: Option<SocketAddr>) -> io::Result<()> {
        self.handles.send_held();
        socket::send_to(self.handles.fd(io)?, data, to).inspect_err(|error| {
            // It may be something other than the socket's buffer that is full, and then no edge follows.
            if error.kind() == io::ErrorKind::WouldBlock && self.handles.check_ready(io, Direction::Write).is_ok() {
                self.handles.report_later(io, Readiness { readable: false, writable: true });
            }
        })
    }

    #[cfg(target_os = "linux")]
    fn receive_from(&mut self, io: IoId, chunk: &mut Vec<u8>) -> io::Result<SocketAddr> {
        use super::table::{Entry, bad_id};
        let Some(Entry::Polled(socket)) = self.handles.table.get(io.0) else { return Err(bad_id()) };
        self.handles.datagrams.receive(io, std::os::fd::AsFd::as_fd(&socket.fd), !socket.is_shared, chunk)
    }

    #[cfg(not(target_os = "linux"))]
    fn receive_from(&mut self, io: IoId, chunk: &mut Vec<u8>) -> io::Result<SocketAddr> {
        socket::receive_from(self.handles.fd(io)?, chunk)
    }

    fn local_addr(&mut self, io: IoId) -> io::Result<Endpoint> {
        self.handles.on_socket(io, |socket| socket.local_addr().map(socket::endpoint))
    }

    fn peer_addr(&mut self, io: IoId) -> io::Result<Endpoint> {
        self.handles.on_socket(io, |socket| socket.peer_addr().map(socket::endpoint))
    }

    fn set_option(&mut self, io: IoId, option: SocketOption) -> io::Result<()> {
        self.handles.send_held();
        self.handles.polled(io).into_iter().for_each(|polled| polled.room.ask_again());
        self.handles.on_socket(io, |socket| options::set(socket, option))
    }

    fn option(&mut self, io: IoId, query: SocketQuery) -> io::Result<u64> {
        self.handles.on_socket(io, |socket| socket_options::get(&socket, query))
    }

    fn start_lookup(&mut self, id: OpId, lookup: Lookup, label: Label) -> io::Result<()> {
        self.offload.start_lookup(id, lookup, label)
    }

    fn block_on_lookup(&mut self, lookup: Lookup) -> io::Result<()> {
        lookup.run(&SystemNames);
        Ok(())
    }
}
