//! HTTP with [hyper](https://docs.rs/hyper) 1.
//!
//! With the `serve` feature, `serve` runs an axum router or another tower service, and `Connector` runs hyper-util's client.
//! [`Io`], [`Timer`] and [`Executor`] are for using hyper directly, as `examples/hyper_server.rs` does.

#[cfg(feature = "serve")]
mod connection;
#[cfg(feature = "serve")]
mod connector;
#[cfg(feature = "serve")]
mod preface;
mod runtime;
#[cfg(feature = "serve")]
mod server;
#[cfg(feature = "serve")]
mod service;
#[cfg(feature = "serve")]
mod tasks;

pub use runtime::{Executor, Io, Timer};
#[cfg(feature = "serve")]
pub use {
    connector::Connector,
    futures_rustls::rustls,
    server::{Serve, serve},
    service::Servable,
};
