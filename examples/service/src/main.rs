//! A service for notes, written with tokio's libraries. Only this file knows about phaseloop.
//!
//! `DATABASE_URL` and `REDIS_URL` name its servers. It listens on 127.0.0.1 at `PORT`, or 3000. If `WEBHOOK_URL` is set,
//! it posts each new note there. `SIGTERM` or Ctrl-C ends it once the requests under way have been answered.

mod notes;

use anyhow::Context;
use phaseloop::net::TcpListener;
use phaseloop::signal::{self, Signal};
use std::env;

#[phaseloop::main(tokio_runtime)]
async fn main() -> anyhow::Result<()> {
    let variable = |name| env::var(name).with_context(|| format!("cannot read {name}"));
    let port: u16 = variable("PORT").map_or(Ok(3000), |port| port.parse()).context("PORT is not a port")?;
    let router =
        notes::router(&variable("DATABASE_URL")?, &variable("REDIS_URL")?, variable("WEBHOOK_URL").ok()).await?;

    let signals = signal::listen([Signal::Term, Signal::Int])?;
    let listener = TcpListener::bind(([127, 0, 0, 1], port))?;
    println!("serving on {} at http://{}", phaseloop::backend_name(), listener.local_addr()?);
    let stopped = async move { drop(signals.recv().await) };
    Ok(phaseloop::hyper::serve(listener, router).with_graceful_shutdown(stopped).await?)
}
