//! Listening, connecting and looking up.

use super::convert::{OrThrow, Word, to_js};
use super::stream::Stream;
use super::{Exports, Handle, Js, Text};
use crate::callback::Callback;
use phaseloop::Canceller;
use phaseloop::net::{self, BindOptions, TcpListener, TcpStream};
use phaseloop::os::unix::{UnixListener, UnixStream};
use rquickjs::convert::List;
use rquickjs::{Ctx, Error, FromJs, Object, Result, Value};
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

enum Listener {
    Tcp(TcpListener),
    Unix(UnixListener),
}

/// An IP address and a port, as a pair.
pub(super) struct Address(pub(super) SocketAddr);

impl<'js> FromJs<'js> for Address {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let List((Text(ip), port)): List<(Text, u16)> = List::from_js(ctx, value)?;
        let address = if ip.contains(':') { format!("[{ip}]:{port}") } else { format!("{ip}:{port}") };
        address.parse().map(Self).map_err(|_| Error::new_from_js("string", "IP address"))
    }
}

pub(super) struct Binding(pub(super) BindOptions);

impl<'js> FromJs<'js> for Binding {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let given = Object::from_js(ctx, value)?;
        let options = BindOptions::new().reuse_port(given.get("reusePort")?).only_v6(given.get("ipv6Only")?);
        let options = given.get::<_, Option<u32>>("backlog")?.into_iter().fold(options, BindOptions::backlog);
        Ok(Self(options.reuse_address(given.get("reuseAddress")?)))
    }
}

to_js! {
    Listener, |listener, ctx| Handle::new(listener);
    [SocketAddr; 2], |addresses, ctx| Vec::from(addresses.map(Js));
}

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("ipVersion", |Text(text)| match text.parse() {
        Ok(IpAddr::V4(_)) => 4,
        Ok(IpAddr::V6(_)) => 6,
        Err(_) => 0,
    })?;
    exports.add("lookup", |Text(host), done: Callback| done.after("GetAddrInfoReqWrap", net::lookup((host, 0))))?;
    install_listeners(exports)?;
    install_connections(exports)
}

fn install_listeners(exports: &Exports<'_>) -> Result<()> {
    exports.add("listenTcp", |Address(address), Binding(options), accepted: Callback| {
        let listener = TcpListener::bind_with(address, &options);
        let listener = listener.inspect(|listener| listener.on_connection(move |_, stream| accepted.finish(stream)));
        OrThrow(listener.map(Listener::Tcp))
    })?;
    exports.add("listenUnix", |path: Word, accepted: Callback| {
        let listener = UnixListener::bind(path);
        let listener = listener.inspect(|listener| listener.on_connection(move |_, stream| accepted.finish(stream)));
        OrThrow(listener.map(Listener::Unix))
    })?;
    exports.add("listenerAddress", |listener: Handle<Listener>| match &*listener {
        Listener::Tcp(listener) => Js(listener.local_addr().ok()),
        Listener::Unix(_) => Js(None),
    })?;
    exports.add("refListener", |listener: Handle<Listener>, referenced| match &*listener {
        Listener::Tcp(listener) => listener.set_ref(referenced),
        Listener::Unix(listener) => listener.set_ref(referenced),
    })?;
    exports.add("closeListener", |listener: Handle<Listener>| match &*listener {
        Listener::Tcp(listener) => listener.close(),
        Listener::Unix(listener) => listener.close(),
    })
}

fn install_connections(exports: &Exports<'_>) -> Result<()> {
    exports.add("connectTcp", |Address(to), from: Option<Address>, done: Callback| {
        let request = from.map_or_else(|| TcpStream::connect(to), |Address(from)| TcpStream::connect_from(from, to));
        let canceller = Handle::new(request.canceller());
        done.after("ConnectWrap", request);
        canceller
    })?;
    exports.add("connectUnix", |path: Word, done: Callback| {
        let request = UnixStream::connect(path);
        let canceller = Handle::new(request.canceller());
        done.after("ConnectWrap", request);
        canceller
    })?;
    exports.add("cancel", |canceller: Handle<Canceller>| canceller.cancel())?;
    exports.add("addresses", |stream: Handle<Stream>| {
        Js(tcp(&stream).and_then(|stream| Ok([stream.local_addr()?, stream.peer_addr()?])).ok())
    })?;
    // As in Node, these do nothing to a stream that has no such option, or has closed.
    exports
        .add("setNoDelay", |stream: Handle<Stream>, on| _ = tcp(&stream).and_then(|stream| stream.set_nodelay(on)))?;
    exports.add("setKeepAlive", |stream: Handle<Stream>, seconds: Option<u64>| {
        _ = tcp(&stream).and_then(|stream| stream.set_keepalive(seconds.map(Duration::from_secs)));
    })?;
    exports.add("reset", |stream: Handle<Stream>| _ = tcp(&stream).and_then(TcpStream::reset))
}

fn tcp(stream: &Stream) -> io::Result<&TcpStream> {
    if let Stream::Tcp(stream) = stream { Ok(stream) } else { Err(io::ErrorKind::InvalidInput.into()) }
}
