//! A TCP listener. It starts an overlapped accept only when the loop has found the backlog empty.

use crate::operation::Operation;
use crate::port::Bell;
use crate::win32::{is_any, would_block};
use crate::winsock;
use phaseloop_scheduler::BindOptions;
use socket2::{Domain, Socket, Type};
use std::io;
use std::net::SocketAddr;
use windows_sys::Win32::Foundation::ERROR_NETNAME_DELETED;
use windows_sys::Win32::Networking::WinSock::{WSAECONNABORTED, WSAECONNRESET, WSAENOTCONN};

/// These errors belong to a connection that is gone already, and not to the listener.
const ABOUT_ONE_CONNECTION: [u32; 4] =
    [WSAECONNRESET as u32, WSAECONNABORTED as u32, WSAENOTCONN as u32, ERROR_NETNAME_DELETED];

pub(crate) struct Listener {
    accepting: Option<(Operation, Socket)>,
    pub(crate) socket: Socket,
    domain: Domain,
    bell: Bell,
}

impl Listener {
    pub(crate) fn bind(address: SocketAddr, options: &BindOptions, bell: Bell) -> io::Result<Self> {
        let socket = winsock::bind(address, Type::STREAM, options)?;
        // A plain number is cut to 200. A negative one is `SOMAXCONN_HINT`.
        let backlog = options.backlog.unwrap_or(u32::MAX).min(65_535) as i32;
        socket.listen(if backlog > 200 { -backlog } else { backlog })?;
        bell.attach(winsock::handle(&socket))?;
        Ok(Self { accepting: None, socket, domain: Domain::for_address(address), bell })
    }

    pub(crate) fn accept(&mut self) -> io::Result<Socket> {
        loop {
            match self.accept_once() {
                Err(error) if is_any(&error, &ABOUT_ONE_CONNECTION) => {}
                accepted => return accepted.and_then(|client| client.set_nonblocking(true).map(|()| client)),
            }
        }
    }

    fn accept_once(&mut self) -> io::Result<Socket> {
        if self.accepting.is_some() {
            let Some((operation, client)) = self.accepting.take_if(|(operation, _)| operation.has_ended()) else {
                return would_block();
            };
            return operation
                .socket_outcome(&self.socket)
                .and_then(|()| winsock::finish_accept(&self.socket, &client))
                .map(|()| client);
        }
        match self.socket.accept() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                let client = winsock::open(self.domain, Type::STREAM)?;
                self.accepting = Some((winsock::start_accept(&self.bell, &self.socket, &client)?, client));
                Err(error)
            }
            accepted => accepted.map(|(client, _)| client),
        }
    }
}
