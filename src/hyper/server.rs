//! A server's settings, and its accepting.

use super::connection::Protocol;
use super::service::Servable;
use crate::net::TcpListener;
use futures_rustls::rustls::ServerConfig;
use futures_util::future::{Either, select};
use phaseloop_scheduler::Site;
use std::any::Any;
use std::error::Error;
use std::marker::PhantomData;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, future, io};

/// A limit that is longer than this cannot be added to every system's clock.
const LONGEST_HEAD_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

/// Serves HTTP/1.1 and HTTP/2 with an axum `Router`, or anything else that is [`Servable`]. Await the result to run it.
///
/// ```no_run
/// use axum::{Router, routing::get};
///
/// phaseloop::block_on(async {
///     let listener = phaseloop::net::TcpListener::bind("127.0.0.1:3000")?;
///     phaseloop::hyper::serve(listener, Router::new().route("/", get(async || "Hello, world!"))).await
/// })??;
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// An error or a handler's panic ends only its own connection, or its own request over HTTP/2. The panic is printed as usual.
/// If descriptors run out, clients wait until there are some again.
#[track_caller]
pub fn serve<S: Servable<Kind>, Kind>(listener: TcpListener, mut service: S) -> Serve<S, Kind> {
    // Until it has been given a state, a router builds each route anew for each request. `axum::serve` does the same.
    if let Some(router) = (&mut service as &mut dyn Any).downcast_mut::<axum::Router>() {
        *router = std::mem::take(router).with_state(());
    }
    let (stopped, on_error) = (Box::pin(future::pending()), Rc::new(|_: &(dyn Error + 'static)| ()));
    Serve {
        site: Site::caller(),
        listener,
        service,
        stopped,
        on_error,
        tls: None,
        head_timeout: Duration::from_secs(30),
        kind: PhantomData,
    }
}

/// A server that has not started. Awaiting it fails only if its listener is closed through another handle.
///
/// Cancelling the wait closes the listener and all connections at once. A connection that has been upgraded, as for a
/// WebSocket, belongs to its handler: the server neither closes it nor waits for it. Over HTTP/2 a WebSocket is one request
/// among others, so a graceful shutdown waits until its handler has closed it.
#[must_use = "a server does nothing until it is awaited"]
pub struct Serve<S, Kind> {
    listener: TcpListener,
    service: S,
    stopped: Pin<Box<dyn Future<Output = ()>>>,
    on_error: Rc<OnError>,
    tls: Option<Arc<ServerConfig>>,
    head_timeout: Duration,
    site: Site,
    kind: PhantomData<Kind>,
}

type OnError = dyn Fn(&(dyn Error + 'static));

impl<S: Servable<Kind>, Kind: 'static> Serve<S, Kind> {
    /// Once `stopped` has finished, closes the listener and idle connections, finishes the requests under way, and ends.
    pub fn with_graceful_shutdown(self, stopped: impl Future<Output = ()> + 'static) -> Self {
        Self { stopped: Box::pin(stopped), ..self }
    }

    /// Serves over TLS. Unless `config` names protocols for ALPN, it offers HTTP/2 and HTTP/1.1.
    pub fn with_tls(self, config: impl Into<Arc<ServerConfig>>) -> Self {
        let mut config = config.into();
        if config.alpn_protocols.is_empty() {
            Arc::make_mut(&mut config).alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        }
        Self { tls: Some(config), ..self }
    }

    /// How long a client has to send the head of a request, its TLS handshake included. The default is 30 s, and the most
    /// is a year.
    ///
    /// An idle HTTP/1.1 connection is closed after this time too. An idle HTTP/2 one gets a ping, and as long again to answer.
    pub fn with_head_timeout(self, limit: Duration) -> Self {
        Self { head_timeout: limit.min(LONGEST_HEAD_TIMEOUT), ..self }
    }

    /// Calls `f` with each error of accepting, and each that ends a connection. Most are a client's doing.
    pub fn on_error(self, f: impl Fn(&(dyn Error + 'static)) + 'static) -> Self {
        Self { on_error: Rc::new(f), ..self }
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> io::Result<std::net::SocketAddr> {
        self.listener.local_addr()
    }

    async fn run(self) -> io::Result<()> {
        let Self { listener, service, mut stopped, on_error, tls, head_timeout, site, .. } = self;
        let running = Running { listener, protocol: Rc::new(Protocol::new(site, tls.map(Into::into), head_timeout)) };
        while let Either::Right((accepted, _)) = select(&mut stopped, pin!(running.listener.accept())).await {
            let (protocol, service, on_error) = (running.protocol.clone(), service.clone(), on_error.clone());
            match accepted {
                Ok(client) => running.protocol.tasks.spawn(async move {
                    protocol.serve(client, service).await.unwrap_or_else(|error| on_error(&*error));
                }),
                Err(error) if error.kind() == io::ErrorKind::NotConnected && crate::os_error_code(&error).is_none() => {
                    return Err(error);
                }
                // The listener rests for a moment by itself.
                Err(error) => on_error(&error),
            }
        }
        running.listener.close();
        running.protocol.tasks.drain().await;
        Ok(())
    }
}

struct Running {
    listener: TcpListener,
    protocol: Rc<Protocol>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.listener.close();
        self.protocol.tasks.abort();
    }
}

impl<S: Servable<Kind>, Kind: 'static> IntoFuture for Serve<S, Kind> {
    type Output = io::Result<()>;
    type IntoFuture = Pin<Box<dyn Future<Output = io::Result<()>>>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.run())
    }
}

impl<S, Kind> fmt::Debug for Serve<S, Kind> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Serve");
        fields.field("listener", &self.listener).field("has_tls", &self.tls.is_some());
        fields.field("head_timeout", &self.head_timeout).finish_non_exhaustive()
    }
}
