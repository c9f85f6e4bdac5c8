//! Connections for hyper-util's client.

use super::runtime::Io;
use crate::net::TcpStream;
use hyper::Uri;
use hyper_util::client::legacy::connect::{Connected, Connection};
use phaseloop_core::embed::with_site;
use phaseloop_core::internal::invalid;
use phaseloop_scheduler::Site;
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
#[derive(Clone, Copy, Debug)]
pub struct Connector {
    allows_https: bool,
    site: Site,
}

impl Connector {
    /// A connector for `http` addresses. It refuses `https` ones, since it would not encrypt them.
    #[track_caller]
    pub fn new() -> Self {
        Self { allows_https: false, site: Site::caller() }
    }

    /// A connector that also takes `https` addresses, for a wrapper that adds TLS, such as hyper-rustls's.
    #[track_caller]
    pub fn under_tls() -> Self {
        Self { allows_https: true, ..Self::new() }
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
        let address = (host.trim_matches(['[', ']']), uri.port_u16().unwrap_or(usual_port));
        let stream = with_site(self.site, || TcpStream::connect(address)).await?;
        stream.set_nodelay(true)?;
        Ok(Io(stream))
    }
}

impl Default for Connector {
    #[track_caller]
    fn default() -> Self {
        Self::new()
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
