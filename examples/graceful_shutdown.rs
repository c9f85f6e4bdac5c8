//! A server at 127.0.0.1 that finishes its work before it exits: `cargo run --example graceful_shutdown PORT`.
//!
//! It answers each line in capitals, after a while. On `SIGINT` or `SIGTERM` it stops accepting, answers the lines that
//! it has read, and exits because nothing holds the loop. A second signal has its default action, and ends it at once.

use futures::future::{Either, FutureExt, LocalBoxFuture, Shared, select};
use futures::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt};
use phaseloop::net::{TcpListener, TcpStream};
use phaseloop::signal::{self, Signal};
use phaseloop::{set_timeout, sleep, spawn};
use std::io;
use std::time::Duration;

mod support;

const WORK: Duration = Duration::from_millis(500);
const GRACE: Duration = Duration::from_secs(10);
const LONGEST_LINE: u64 = 4096;

type Shutdown = Shared<LocalBoxFuture<'static, ()>>;

fn main() -> std::process::ExitCode {
    support::report(support::port().and_then(|port| {
        let exit = phaseloop::try_run(|| start(port))?;
        println!("exiting with {} clients unanswered", exit.unfinished_tasks().len());
        Ok(())
    }))
}

fn start(port: u16) -> io::Result<()> {
    let (signals, listener) =
        (signal::listen([Signal::Int, Signal::Term])?, TcpListener::bind(([127, 0, 0, 1], port))?);
    println!("serving on {} at tcp://{}", phaseloop::backend_name(), listener.local_addr()?);

    let to_close = listener.clone();
    let shut_down = async move {
        _ = signals.recv().await;
        drop(signals);
        to_close.close();
        println!("shutting down");
        // It does not hold the loop, so it fires only if a client does.
        set_timeout(GRACE, phaseloop::stop).set_ref(false);
    };
    let shutdown = shut_down.boxed_local().shared();
    spawn(shutdown.clone());
    listener.on_connection(move |_, client| match client {
        Ok(client) => drop(spawn(serve(client, shutdown.clone()))),
        Err(error) => eprintln!("cannot accept a connection: {error}"),
    });
    Ok(())
}

async fn serve(mut client: TcpStream, shutdown: Shutdown) -> io::Result<()> {
    loop {
        let (mut line, mut limited) = (String::new(), (&mut client).take(LONGEST_LINE));
        match select(limited.read_line(&mut line), shutdown.clone()).await {
            Either::Left((Ok(1..), _)) => {}
            _ => return Ok(()),
        }
        sleep(WORK).await;
        client.write_all(line.to_uppercase().as_bytes()).await?;
    }
}
