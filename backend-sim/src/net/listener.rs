//! Listening and connecting.

use super::stream::{Segment, Stream, TCP_BUFFER, UNIX_BUFFER};
use super::{Options, Protocol, as_seen_by, or_loopback};
use crate::schedule::{Kind, Subject};
use crate::world::{Body, World};
use crate::{codes, errno};
use phaseloop_scheduler::BindOptions;
use phaseloop_scheduler::Endpoint;
use phaseloop_scheduler::Site;
use phaseloop_scheduler::internal::Key;
use std::collections::VecDeque;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

/// The size of `sun_path` on Linux, less its end.
const LONGEST_PATH: usize = 107;

pub(crate) struct Listener {
    pub(super) local: Endpoint,
    pub(super) options: Options,
    pub(crate) waiting: VecDeque<Key>,
    site: Site,
    pub(crate) subject: Subject,
    file: Option<PathBuf>,
}

impl World {
    pub(crate) fn listen(&mut self, owner: Key, on: &Endpoint, options: &BindOptions, site: Site) -> io::Result<Key> {
        let (key, now) = (self.objects.next_key(), self.disk.now());
        let (local, buffers, file) = match on {
            Endpoint::Ip(address) => {
                (Endpoint::Ip(self.network.bind(key, Protocol::Tcp, *address, options)?), TCP_BUFFER, None)
            }
            Endpoint::Path(path) if !is_abstract(path)? => {
                (on.clone(), UNIX_BUFFER, Some(self.disk.tree().bind(path, key, now)?))
            }
            _ if self.listener_named(on).is_some() => return Err(errno(codes::EADDRINUSE)),
            _ => (on.clone(), UNIX_BUFFER, None),
        };
        let (options, waiting) = (Options::with_buffers(buffers), VecDeque::new());
        let subject = self.chooser.subject("listener", Some(site), "listener");
        Ok(self.add(owner, Body::Listener(Box::new(Listener { local, options, waiting, site, subject, file }))))
    }

    pub(crate) fn close_listener(&mut self, key: Key, listener: Listener) {
        for stream in listener.waiting {
            self.stream(stream).into_iter().for_each(|stream| stream.options.resets_on_close = true);
            self.close(stream);
        }
        if let Some(file) = listener.file.filter(|file| self.disk.tree().listener_at(file).ok() == Some(Some(key))) {
            _ = self.disk.tree().remove_file(&file, self.disk.now());
        }
    }

    fn listener_named(&self, name: &Endpoint) -> Option<Key> {
        let is_named = |body: &Body| matches!(body, Body::Listener(listener) if listener.local == *name);
        self.objects.key_at(self.objects.slots().find(|(_, object)| is_named(&object.body))?.0)
    }

    /// Gives the client's socket. A Unix socket is connected, or fails, at once.
    pub(crate) fn connect(
        &mut self,
        owner: Key,
        to: Endpoint,
        from: Option<SocketAddr>,
        site: Site,
    ) -> io::Result<Key> {
        let from = match to {
            Endpoint::Ip(to) => {
                let from = or_loopback(from.unwrap_or((Ipv4Addr::UNSPECIFIED, 0).into()), or_loopback(to, to));
                Some(if from.port() == 0 { self.network.free_address(from.ip())? } else { from })
            }
            _ => None,
        };
        let subject = match from {
            Some(from) => self.chooser.cause("client", Some(site), format_args!("connection from {from} to {to}")),
            None => self.chooser.cause("client", Some(site), format_args!("connection to {to}")),
        };
        let is_refused = self.chooser.happens(Kind::Refusal, &subject);
        let listener = match (&to, from) {
            (&Endpoint::Ip(to), Some(from)) => {
                let to = or_loopback(to, to);
                let stream = Stream::new(
                    [as_seen_by(to, from), to].map(Endpoint::Ip),
                    Options::with_buffers(TCP_BUFFER),
                    subject,
                );
                let client = self.add(owner, Body::Stream(stream.connecting()));
                self.send(client, Segment::Connect { is_refused });
                return Ok(client);
            }
            (Endpoint::Path(path), _) if !is_abstract(path)? => self.disk.tree().listener_at(path)?,
            _ => self.listener_named(&to),
        };
        let listener = listener.filter(|&key| !is_refused && self.listener(key).is_ok());
        let listener = listener.ok_or_else(|| errno(codes::ECONNREFUSED))?;
        let ends = [Endpoint::Path(PathBuf::new()), self.listener(listener)?.local.clone()];
        let client = self.add(
            owner,
            Body::Stream(Stream::new(ends.clone(), Options::with_buffers(UNIX_BUFFER), subject).connecting()),
        );
        self.admit(listener, client, ends).map(|()| client)
    }

    /// A TCP client's first packet has arrived.
    pub(super) fn answer(&mut self, client: Key, is_refused: bool) -> io::Result<()> {
        let &mut Stream { local: Endpoint::Ip(from), remote: Endpoint::Ip(to), .. } = self.stream(client)? else {
            return Ok(());
        };
        let listeners = self.network.bound_to(Protocol::Tcp, to);
        if listeners.is_empty() || is_refused {
            self.break_stream(client, codes::ECONNREFUSED);
            return Ok(());
        }
        let listener = listeners[usize::from(from.port()) % listeners.len()];
        let Endpoint::Ip(own) = self.listener(listener)?.local else { return Ok(()) };
        self.admit(listener, client, [from, to].map(|address| Endpoint::Ip(as_seen_by(own, address))))
    }

    fn admit(&mut self, listener: Key, client: Key, [from, to]: [Endpoint; 2]) -> io::Result<()> {
        let (owner, Listener { options, site, .. }) = (self.objects[listener.slot()].owner, self.listener(listener)?);
        let (options, site) = (options.clone(), *site);
        let subject = self.chooser.cause(
            "server",
            Some(site),
            format_args!("server's end of the connection from {from} to {to}"),
        );
        let server = self.add(owner, Body::Stream(Stream::new([to, from], options, subject)));
        self.join(client, server)?;
        self.listener(listener)?.waiting.push_back(server);
        self.has_news(listener);
        self.send(server, Segment::Accepted);
        Ok(())
    }

    pub(crate) fn accept(&mut self, listener: Key) -> io::Result<Key> {
        self.listener(listener)?.waiting.pop_front().ok_or_else(|| errno(codes::EAGAIN))
    }

    pub(crate) fn finish_connect(&mut self, client: Key) -> io::Result<()> {
        self.stream(client)?.finish_connect()
    }

    pub(crate) fn socket_pair(&mut self, owner: Key) -> io::Result<[Key; 2]> {
        let [first, second] = [(); 2].map(|()| self.unnamed_stream(owner));
        self.join(first, second).map(|()| [first, second])
    }

    fn unnamed_stream(&mut self, owner: Key) -> Key {
        let (ends, subject) =
            ([(); 2].map(|()| Endpoint::Path(PathBuf::new())), self.chooser.cause("pair", None, "socket of a pair"));
        self.add(owner, Body::Stream(Stream::new(ends, Options::with_buffers(UNIX_BUFFER), subject)))
    }

    fn join(&mut self, first: Key, second: Key) -> io::Result<()> {
        self.stream(first)?.peer = Some(second);
        self.stream(second)?.peer = Some(first);
        Ok(())
    }
}

/// Also checks that the path fits a socket's address.
fn is_abstract(path: &Path) -> io::Result<bool> {
    match path.as_os_str().as_encoded_bytes() {
        bytes if bytes.is_empty() || bytes.len() > LONGEST_PATH => Err(errno(codes::EINVAL)),
        bytes => Ok(bytes[0] == 0),
    }
}
