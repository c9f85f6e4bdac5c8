//! Answering the requests that need no waiting.

use crate::child::{self, Child};
use crate::signals::Catcher;
use crate::socket::{self, SocketFile};
use crate::system::{Attachment, System, bad_id};
use crate::{Medium, adopt, offload, options};
use phaseloop_core::scheduler::{Control, Endpoint, IoId, Program, Reply, Role, Spawned, unsupported};
use phaseloop_core::signal::Signal;
use socket2::{Domain, SockRef, Socket, Type};
use std::io::{self, IsTerminal};
use std::os::fd::{AsFd, OwnedFd};

/// Makes a backend's source out of a descriptor that can be polled.
type Watch<'a, S> = &'a mut dyn FnMut(OwnedFd, Medium, IoId) -> io::Result<S>;

impl<S: AsFd> System<S> {
    /// Answers a request. `watch` takes each new descriptor that can be polled.
    pub fn control(&mut self, request: Control<'_>, watch: Watch<'_, S>) -> io::Result<Reply> {
        let done = |()| Reply::Done;
        match request {
            Control::Listen(on, options) => {
                let socket = socket::bind_stream(on, options)?;
                let file = if let Endpoint::Path(path) = on { SocketFile::at(path) } else { None };
                socket.listen(options.backlog.and_then(|backlog| backlog.try_into().ok()).unwrap_or(i32::MAX))?;
                let io = self.add(socket.into(), socket::medium(on), watch)?;
                self.attachments.extend(file.map(|_file| (io, Attachment::SocketFile { _file })));
                Ok(Reply::Io(io))
            }
            Control::BindUdp(address, options) => {
                self.add(socket::bind_udp(address, options)?.into(), Medium::Socket, watch).map(Reply::Io)
            }
            Control::ConnectUdp(io, Some(peer)) => {
                self.on_socket(io, |socket| socket::connect(&socket, &peer.into())).map(done)
            }
            Control::ConnectUdp(io, None) => self.on_socket(io, socket::disconnect).map(done),
            Control::SendTo(io, data, to) => self.on_socket(io, |socket| socket::send_to(socket, data, to)).map(done),
            Control::SocketPair => {
                let (first, second) = Socket::pair(Domain::UNIX, Type::STREAM, None)?;
                first.set_nonblocking(true).and(second.set_nonblocking(true))?;
                let first = self.add(first.into(), Medium::Socket, &mut *watch)?;
                let second =
                    self.add(second.into(), Medium::Socket, watch).inspect_err(|_| drop(self.remove(first)))?;
                Ok(Reply::Pair(first, second))
            }
            Control::LocalAddress(io) => self.on_socket(io, |socket| socket::address_reply(socket.local_addr()?)),
            Control::PeerAddress(io) => self.on_socket(io, |socket| socket::address_reply(socket.peer_addr()?)),
            Control::Shutdown(io) if self.is_shut_down_by_closing(io) => Ok(Reply::Done),
            Control::Shutdown(io) => self.on_socket(io, socket::shut_down).map(done),
            Control::SetOption(io, option) => self.on_socket(io, |socket| options::set(socket, option)).map(done),
            Control::GetOption(io, query) => {
                self.on_socket(io, |socket| options::get(socket, query)).map(Reply::Number)
            }
            Control::File(op) => self.prepare(op)?.run().map(|finished| self.reply_for(finished)),
            Control::Lookup(host, port) => offload::resolve(host, port).map(Reply::Addresses),
            Control::OpenStdioFile(number) => self.adopt(standard(number)?, Role::File, watch).map(Reply::Io),
            Control::OpenStdio(number) => {
                let io = self.adopt(standard(number)?, Role::Pipe, watch)?;
                self.attachments.insert(io, Attachment::Standard);
                Ok(Reply::Io(io))
            }
            Control::IsTerminal(io) => Ok(Reply::Bool(self.fd(io)?.is_terminal())),
            Control::Spawn(program) => self.spawn(program, watch),
            Control::Kill(io, signal) => self.child(io)?.kill(signal).map(done),
            Control::KillProcess(pid, signal) => child::kill(pid, signal).map(done),
            Control::KillGroup(id, signal) => child::kill_group(id, signal).map(Reply::Bool),
            Control::Reap(io) => self.child(io)?.reap().map(Reply::Exited),
            Control::OpenSignals => {
                let (reader, writer) = io::pipe()?;
                rustix::io::ioctl_fionbio(&writer, true)?;
                let io = self.add_pipe(reader.into(), watch)?;
                self.attachments.insert(io, Attachment::Catcher(Catcher::new(writer.into())));
                Ok(Reply::Io(io))
            }
            Control::CatchSignal(io, signal, starts) => match self.attachments.get_mut(&io) {
                Some(Attachment::Catcher(catcher)) if starts => catcher.start(signal).map(done),
                Some(Attachment::Catcher(catcher)) => catcher.stop(signal).map(done),
                _ => Err(bad_id()),
            },
            Control::Adopt(fd, role) => self.adopt(fd, role, watch).map(Reply::Io),
            Control::Goes(io, direction) => adopt::goes(self.fd(io)?, direction).map(Reply::Bool),
            Control::Duplicate(io) => self.fd(io)?.try_clone_to_owned().map(Reply::Fd),
            _ => Err(unsupported("Unix", "this request")),
        }
    }

    fn on_socket<T>(&self, io: IoId, call: impl FnOnce(SockRef<'_>) -> io::Result<T>) -> io::Result<T> {
        call(SockRef::from(&self.fd(io)?))
    }

    /// A standard stream can be a socket too, but other processes may still write to it.
    fn is_shut_down_by_closing(&self, io: IoId) -> bool {
        !self.medium(io).is_some_and(Medium::is_socket)
            || matches!(self.attachments.get(&io), Some(Attachment::Standard))
    }

    fn adopt(&mut self, fd: OwnedFd, role: Role, watch: Watch<'_, S>) -> io::Result<IoId> {
        let reopened = if role == Role::Pipe { adopt::reopen_terminal(fd.as_fd()) } else { None };
        let fd = reopened.unwrap_or(fd);
        match adopt::examine(fd.as_fd(), role)? {
            Some(medium) => self.add(fd, medium, watch),
            None => Ok(self.add_file(fd.into())),
        }
    }

    fn add_pipe(&mut self, pipe: OwnedFd, watch: Watch<'_, S>) -> io::Result<IoId> {
        rustix::io::ioctl_fionbio(&pipe, true)?;
        self.add(pipe, Medium::PIPE, watch)
    }

    fn child(&mut self, io: IoId) -> io::Result<&mut Child> {
        if let Some(Attachment::Child(child)) = self.attachments.get_mut(&io) { Ok(child) } else { Err(bad_id()) }
    }

    fn spawn(&mut self, program: &Program, watch: Watch<'_, S>) -> io::Result<Reply> {
        let (child, ends) = Child::spawn(program)?;
        let mut pipes = [None; 3];
        let add_all = || {
            for (pipe, end) in pipes.iter_mut().zip(ends) {
                *pipe = end.map(|end| self.add_pipe(end, watch)).transpose()?;
            }
            self.add(child.exit_descriptor()?, Medium::PIPE, watch)
        };
        match add_all() {
            Ok(io) => {
                let spawned = Spawned::new(io, child.pid(), pipes);
                self.attachments.insert(io, Attachment::Child(child));
                Ok(Reply::Child(Box::new(spawned)))
            }
            // The caller learns that it did not start, so it must not run on.
            Err(error) => {
                pipes.into_iter().flatten().for_each(|pipe| drop(self.remove(pipe)));
                child.kill(Signal::Kill).and(Err(error))
            }
        }
    }
}

fn standard(number: u8) -> io::Result<OwnedFd> {
    let all = [rustix::stdio::stdin(), rustix::stdio::stdout(), rustix::stdio::stderr()];
    all.get(usize::from(number)).ok_or_else(bad_id)?.try_clone_to_owned()
}
