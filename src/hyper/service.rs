//! The two kinds of tower service that a server can run.

use crate::net::TcpStream;
use hyper::body::{Body, Incoming};
use hyper::{Request, Response};
use std::error::Error;
use std::future::poll_fn;
use std::net::SocketAddr;
use tower_service::Service;

pub(super) type BoxError = Box<dyn Error + Send + Sync>;

/// What [`serve`](super::serve) takes, which is one of two things. `Kind` tells them apart, and is inferred.
///
/// - A tower service from requests to responses, such as an axum `Router`. It is cloned for each request.
/// - A tower service from the peer's `SocketAddr` to such a service. It is called for each connection. axum's
///   `into_make_service` and `into_make_service_with_connect_info::<SocketAddr>` give one.
///
/// Neither has to be `Send`.
pub trait Servable<Kind>: Clone + 'static {
    #[doc(hidden)]
    type Handler: Handler;

    #[doc(hidden)]
    fn handler_for(self, client: &TcpStream) -> impl Future<Output = Result<Self::Handler, BoxError>>;
}

/// A service from requests to responses.
pub trait Handler: Clone + 'static {
    type Body: Body<Error: Into<BoxError>> + 'static;

    fn answer(self, request: Request<Incoming>) -> impl Future<Output = Result<Response<Self::Body>, BoxError>>;
}

impl<S, B> Handler for S
where
    S: Service<Request<Incoming>, Response = Response<B>, Error: Into<BoxError>> + Clone + 'static,
    B: Body<Error: Into<BoxError>> + 'static,
{
    type Body = B;

    fn answer(self, request: Request<Incoming>) -> impl Future<Output = Result<Response<B>, BoxError>> {
        call(self, request)
    }
}

async fn call<S: Service<T, Error: Into<BoxError>>, T>(mut service: S, argument: T) -> Result<S::Response, BoxError> {
    poll_fn(|cx| service.poll_ready(cx)).await.map_err(Into::into)?;
    service.call(argument).await.map_err(Into::into)
}

#[derive(Debug)]
pub enum OfRequests {}

#[derive(Debug)]
pub enum OfPeers {}

impl<S: Handler> Servable<OfRequests> for S {
    type Handler = S;

    async fn handler_for(self, _: &TcpStream) -> Result<S, BoxError> {
        Ok(self)
    }
}

impl<M: Service<SocketAddr, Response: Handler, Error: Into<BoxError>> + Clone + 'static> Servable<OfPeers> for M {
    type Handler = M::Response;

    async fn handler_for(self, client: &TcpStream) -> Result<M::Response, BoxError> {
        call(self, client.peer_addr()?).await
    }
}
