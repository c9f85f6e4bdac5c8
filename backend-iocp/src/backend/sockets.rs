//! Opening sockets and named pipes, and looking names up. A path is the name of a pipe.

use super::Backend;
use super::table::{Entry, bad_id};
use crate::listener::Listener;
use crate::pipe::Pipe;
use crate::pipe_listener::{Dialling, PipeListener};
use crate::port::READABLE;
use crate::socket::OpenSocket;
use crate::win32::{lacks, lock, would_block};
use crate::winsock;
use phaseloop_pool::{SystemNames, socket_options};
use phaseloop_scheduler::{BindOptions, Endpoint, IoId, Label, Lookup, OpId, Site, SocketOption, SocketQuery, Sockets};
use socket2::{SockAddr, Socket, Type};
use std::io;
use std::net::SocketAddr;
use std::os::windows::io::AsRawHandle;

impl Backend {
    fn any_socket(&mut self, io: IoId) -> io::Result<&Socket> {
        match self.handles.get(io)? {
            Entry::Socket(OpenSocket { socket, .. }) | Entry::Listener(Listener { socket, .. }) => Ok(socket),
            _ => bad_id(),
        }
    }

    fn address(&mut self, io: IoId, ask: fn(&Socket) -> io::Result<SockAddr>) -> io::Result<Endpoint> {
        match self.handles.get(io)? {
            Entry::Pipe(pipe) => Ok(Endpoint::Path(pipe.name.clone())),
            Entry::PipeListener(listener) => Ok(Endpoint::Path(listener.name.clone())),
            _ => ask(self.any_socket(io)?)?.as_socket().map_or_else(bad_id, |address| Ok(Endpoint::Ip(address))),
        }
    }
}

impl Sockets for Backend {
    fn listen(&mut self, on: &Endpoint, options: &BindOptions, _: Site) -> io::Result<IoId> {
        self.handles.add(|bell| match on {
            Endpoint::Ip(address) => Listener::bind(*address, options, bell).map(Entry::Listener),
            Endpoint::Path(name) => PipeListener::bind(name, bell).map(Entry::PipeListener),
            _ => lacks("this address family"),
        })
    }

    fn accept(&mut self, listener: IoId) -> io::Result<IoId> {
        match self.handles.get(listener)? {
            Entry::Listener(listener) => {
                let client = listener.accept()?;
                self.handles.add(|bell| OpenSocket::accepted(client, bell).map(Entry::Socket))
            }
            Entry::PipeListener(listener) => {
                let (client, name) = (listener.accept()?, listener.name.clone());
                self.handles.add(|bell| Ok(Entry::Pipe(Pipe::new(client, name, bell).into())))
            }
            _ => bad_id(),
        }
    }

    fn connect(&mut self, to: &Endpoint, from: Option<SocketAddr>, _: Site) -> io::Result<IoId> {
        self.handles.add(|bell| match to {
            Endpoint::Ip(address) => OpenSocket::connect(*address, from, bell).map(Entry::Socket),
            Endpoint::Path(name) => Dialling::start(name, bell).map(Entry::Dialling),
            _ => lacks("this address family"),
        })
    }

    fn finish_connect(&mut self, io: IoId) -> io::Result<()> {
        let (bell, entry) = (self.handles.bell(io), self.handles.get(io)?);
        let Entry::Dialling(Dialling { name, outcome }) = entry else {
            return self.handles.socket(io)?.finish_connect();
        };
        let pipe = lock(outcome).take().unwrap_or_else(would_block)?;
        bell.attach(pipe.as_raw_handle())?;
        bell.ring(READABLE);
        *entry = Entry::Pipe(Pipe::new(pipe, name.clone(), bell).into());
        Ok(())
    }

    fn pair(&mut self) -> io::Result<[IoId; 2]> {
        lacks("Unix sockets")
    }

    fn bind_udp(&mut self, address: SocketAddr, options: &BindOptions) -> io::Result<IoId> {
        self.handles.add(|bell| OpenSocket::new(winsock::bind(address, Type::DGRAM, options)?, bell).map(Entry::Socket))
    }

    fn connect_udp(&mut self, io: IoId, peer: Option<SocketAddr>) -> io::Result<()> {
        self.handles.socket(io)?.set_peer(peer)
    }

    fn send_to(&mut self, io: IoId, data: &[u8], to: Option<SocketAddr>) -> io::Result<()> {
        self.handles.socket(io)?.send_to(data, to)
    }

    fn receive_from(&mut self, io: IoId, chunk: &mut Vec<u8>) -> io::Result<SocketAddr> {
        chunk.clear();
        self.handles.socket(io)?.receive_from(chunk)
    }

    fn local_addr(&mut self, io: IoId) -> io::Result<Endpoint> {
        self.address(io, Socket::local_addr)
    }

    fn peer_addr(&mut self, io: IoId) -> io::Result<Endpoint> {
        self.address(io, Socket::peer_addr)
    }

    fn set_option(&mut self, io: IoId, option: SocketOption) -> io::Result<()> {
        socket_options::set(self.any_socket(io)?, option)
    }

    fn option(&mut self, io: IoId, query: SocketQuery) -> io::Result<u64> {
        socket_options::get(self.any_socket(io)?, query)
    }

    fn start_lookup(&mut self, id: OpId, lookup: Lookup, label: Label) -> io::Result<()> {
        self.offload.start_lookup(id, lookup, label)
    }

    fn block_on_lookup(&mut self, lookup: Lookup) -> io::Result<()> {
        lookup.run(&SystemNames);
        Ok(())
    }
}
