//! The first process, and the servers.

use crate::support;
use futures::future::{self, Either};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt, select_biased};
use phaseloop::net::{TcpListener, TcpStream};
use phaseloop::os::unix::{Channel, Descriptor};
use phaseloop::process::{Child, Command, Stdio};
use phaseloop::signal::{self, Signal};
use phaseloop::{sleep, timeout};
use std::time::Duration;
use std::{env, io};

const SERVERS: usize = 2;

/// How long a client may be silent.
const IDLE_LIMIT: Duration = Duration::from_secs(5);

pub(crate) fn main() -> std::process::ExitCode {
    let main = async {
        match Channel::to_parent()? {
            Some(parent) => serve(parent).await,
            None => supervise(support::port()?).await,
        }
    };
    support::report(phaseloop::block_on(main).flatten())
}

async fn supervise(port: u16) -> io::Result<()> {
    let signals = signal::listen([Signal::Hup, Signal::Int, Signal::Term])?;
    let listener = TcpListener::bind(("127.0.0.1", port))?;
    // Once the program has been built anew, the system knows this process's file only as deleted. Its own process group keeps
    // Ctrl-C from a server.
    let command = Command::new(env::current_exe()?).stdin(Stdio::Null).own_process_group(true).channel(true).clone();
    let start = || start(&command, &listener);
    let mut servers = future::try_join_all((0..SERVERS).map(|_| start())).await?;
    println!("serving with {SERVERS} processes at http://{}", listener.local_addr()?);
    loop {
        let any_exit = future::select_all(servers.iter().map(Child::wait));
        match future::select(signals.recv().boxed(), any_exit).await {
            Either::Left((Ok(Signal::Hup), _)) => {
                let replace_all = async {
                    for server in &mut servers {
                        stop(&std::mem::replace(server, start().await?)).await?;
                    }
                    io::Result::Ok(())
                };
                replace_all.await.map_or_else(|error| println!("cannot restart: {error}"), |()| println!("restarted"));
            }
            Either::Left(_) => return future::try_join_all(servers.iter().map(stop)).await.map(drop),
            Either::Right(((status, place, _), _)) => {
                println!("process {} has ended with {}", servers[place].id(), status?);
                // One that crashes as it starts must not keep us busy.
                sleep(Duration::from_millis(100)).await;
                match start().await {
                    Ok(new) => servers[place] = new,
                    Err(error) => println!("cannot replace it: {error}"),
                }
            }
        }
    }
}

/// Gives a server that is accepting.
async fn start(command: &Command, listener: &TcpListener) -> io::Result<Child> {
    let server = command.spawn()?;
    let channel = server.channel.as_ref().expect("it was asked for");
    channel.send_with_descriptors("listen", [listener.try_clone_fd()?])?;
    channel.recv().await?.ok_or_else(|| io::Error::other("a server did not start"))?;
    Ok(server)
}

async fn stop(server: &Child) -> io::Result<()> {
    server.channel.iter().for_each(Channel::close);
    server.wait().await.map(drop)
}

async fn serve(parent: Channel) -> io::Result<()> {
    let socket = parent.recv().await?.and_then(|mut message| message.descriptors.pop());
    let listener = TcpListener::from_fd(socket.ok_or_else(|| io::Error::other("no listener came"))?)?;
    parent.send("ready")?;
    let mut clients = FuturesUnordered::new();
    loop {
        select_biased! {
            _ = parent.recv().fuse() => break,
            _ = clients.select_next_some() => {}
            client = listener.accept().fuse() => match client {
                Ok(client) => clients.push(answer(client, &listener)),
                Err(error) => eprintln!("cannot accept a connection: {error}"),
            },
        }
    }
    listener.close();
    clients.count().await;
    Ok(())
}

/// Answers requests that have no body. Once the listener has closed, it tells the client that this answer is the last, since closing
/// unannounced could cross a request.
async fn answer(mut client: TcpStream, listener: &TcpListener) -> io::Result<()> {
    let (body, mut is_last) = (format!("process {}\n", std::process::id()), false);
    while let Some(line) = timeout(IDLE_LIMIT, client.next_line()).await?? {
        is_last |=
            line.eq_ignore_ascii_case("connection: close") || line.ends_with(" HTTP/1.0") || listener.is_closed();
        if line.is_empty() {
            let connection = if is_last { "close" } else { "keep-alive" };
            client.send(
                format!("HTTP/1.1 200 OK\r\nConnection: {connection}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
                    .as_bytes(),
            )?;
            timeout(IDLE_LIMIT, client.flushed()).await??;
            if is_last {
                break;
            }
        }
    }
    Ok(())
}
