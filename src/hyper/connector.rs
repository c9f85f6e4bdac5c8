//! Connections for hyper-util's client.

use super::runtime::Io;
use crate::net::TcpStream;
use hyper::Uri;
use hyper_util::client::legacy::connect::{Connected, Connection};
use phaseloop_core::internal::invalid;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

/// Connects hyper-util's client over this crate's sockets, so that it needs no tokio and can be simulated.
///
/// ```
/// use hyper_util::client::legacy::Client;
/// use phaseloop::hyper::{Connector, Executor};
///
/// let client: Client<Connector, String> = Client::builder(Executor).build(Connector::new());
/// ```
///
/// The client has to stay on the thread of the loop that first uses it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Connector {
    allows_https: bool,
}

impl Connector {
    /// A connector for `http` addresses. It refuses `https` ones, since it would not encrypt them.
    pub fn new() -> Self {
        Self::default()
    }

    /// A connector that also takes `https` addresses, for a wrapper that adds TLS, such as hyper-rustls's.
    pub fn under_tls() -> Self {
        Self { allows_https: true }
    }

    async fn connect(self, uri: Uri) -> io::Result<Io<TcpStream>> {
        let (host, usual_port) = match (uri.scheme_str(), uri.host()) {
            (Some("http"), Some(host)) => (host, 80),
            (Some("https"), Some(host)) if self.allows_https => (host, 443),
            (Some("https"), _) => {
                return Err(invalid("an https address needs `Connector::under_tls` and a TLS wrapper"));
            }
            _ => return Err(invalid("the address has to start with http:// and a host")),
        };
        let stream = TcpStream::connect((host.trim_matches(['[', ']']), uri.port_u16().unwrap_or(usual_port))).await?;
        stream.set_nodelay(true)?;
        Ok(Io(stream))
    }
}

impl tower_service::Service<Uri> for Connector {
    type Response = Io<TcpStream>;
    type Error = io::Error;
    type Future = Pin<Box<dyn Future<Output = io::Result<Self::Response>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        Box::pin(self.connect(uri))
    }
}

impl Connection for Io<TcpStream> {
    fn connected(&self) -> Connected {
        Connected::new()
    }
}
