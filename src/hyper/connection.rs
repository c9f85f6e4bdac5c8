//! One connection of a server, from its TLS handshake to its close.

use super::preface::WholePreface;
use super::runtime::{Io, Timer};
use super::service::{BoxError, Handler, Servable};
use super::tasks::{Spawner, Tasks};
use crate::net::TcpStream;
use futures_io::{AsyncRead, AsyncWrite};
use futures_rustls::TlsAcceptor;
use hyper::service::service_fn;
use hyper_util::server::conn::auto;
use phaseloop_core::embed::with_site;
use phaseloop_scheduler::Site;
use std::cell::Cell;
use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::Poll;
use std::time::Duration;

/// What the connections of one server share.
pub(super) struct Protocol {
    pub(super) tasks: Rc<Tasks>,
    http: auto::Builder<Spawner>,
    tls: Option<TlsAcceptor>,
    head_timeout: Duration,
    site: Site,
}

impl Protocol {
    pub(super) fn new(site: Site, tls: Option<TlsAcceptor>, head_timeout: Duration) -> Self {
        let (tasks, timer) = (Tasks::new(site), with_site(site, Timer::new));
        let mut http = auto::Builder::new(Spawner(tasks.clone()));
        http.http1().timer(timer).header_read_timeout(head_timeout);
        // A client that stops in the middle of a head cannot answer a ping. WebSockets need the extended CONNECT.
        http.http2()
            .timer(timer)
            .keep_alive_interval(head_timeout)
            .keep_alive_timeout(head_timeout)
            .enable_connect_protocol();
        Self { tasks, http, tls, head_timeout, site }
    }

    pub(super) async fn serve<Kind>(&self, client: TcpStream, service: impl Servable<Kind>) -> Result<(), BoxError> {
        client.set_nodelay(true)?;
        // hyper's own limit starts only once the version of HTTP is known.
        let mut first_head = with_site(self.site, || crate::sleep(self.head_timeout));
        let handler = service.handler_for(&client).await?;
        let Some(tls) = &self.tls else { return self.speak_http(client, handler, first_head).await };
        // In a box, so that a connection without TLS does not need room for it.
        Box::pin(async {
            let (mut handshake, mut watch) = (tls.accept(client), self.tasks.watch());
            let stream = poll_fn(|cx| match Pin::new(&mut first_head).poll(cx) {
                Poll::Ready(()) => Poll::Ready(Err(took_too_long())),
                _ if watch.is_draining(cx) => Poll::Ready(Err(io::ErrorKind::Interrupted.into())),
                _ => Pin::new(&mut handshake).poll(cx),
            });
            self.speak_http(stream.await?, handler, first_head).await
        })
        .await
    }

    async fn speak_http(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        handler: impl Handler,
        first_head: crate::Sleep,
    ) -> Result<(), BoxError> {
        let first_head = Rc::new(Cell::new(Some(first_head)));
        let until_a_request = first_head.clone();
        let service = service_fn(move |request| {
            until_a_request.set(None);
            handler.clone().answer(request)
        });
        let mut connection = pin!(self.http.serve_connection_with_upgrades(Io(WholePreface::new(stream)), service));
        let (mut watch, mut was_told) = (self.tasks.watch(), false);
        poll_fn(|cx| {
            if watch.is_draining(cx) && !std::mem::replace(&mut was_told, true) {
                connection.as_mut().graceful_shutdown();
            }
            let polled = connection.as_mut().poll(cx);
            let Some(mut limit) = first_head.take().filter(|_| polled.is_pending()) else { return polled };
            let has_passed = Pin::new(&mut limit).poll(cx);
            first_head.set(Some(limit));
            has_passed.map(|()| Err(took_too_long().into()))
        })
        .await
    }
}

fn took_too_long() -> io::Error {
    io::Error::new(io::ErrorKind::TimedOut, "the client did not send a request in time")
}
