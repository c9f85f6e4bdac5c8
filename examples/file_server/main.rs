//! Serves a folder over HTTP/1.1 on 127.0.0.1: `cargo run --release --example file_server DIR PORT`.
//!
//! Port 0 picks a free one. A file is sent a piece at a time, each after the client has taken the last, so memory does
//! not grow with its size.

mod request;
mod response;
mod site;

use phaseloop::net::{TcpListener, TcpStream};
use request::Next;
use site::Site;
use std::convert::Infallible;
use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Duration;
use std::{env, io};

/// How long a client may take to send a request, or to make room for more of a response.
const PATIENCE: Duration = Duration::from_secs(60);

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [dir, port] = &arguments[..] else {
        eprintln!("usage: file_server DIR PORT");
        return ExitCode::from(2);
    };
    let Some(port) = port.to_str().and_then(|port| port.parse().ok()) else {
        eprintln!("file_server: the port must be a number from 0 to 65535, not {port:?}");
        return ExitCode::from(2);
    };
    let Err(error) = phaseloop::block_on(listen(Path::new(dir), port)).flatten();
    eprintln!("file_server: {error}");
    ExitCode::FAILURE
}

async fn listen(dir: &Path, port: u16) -> io::Result<Infallible> {
    let site = Rc::new(Site::open(dir).await?);
    let listener = TcpListener::bind(([127, 0, 0, 1], port))?;
    println!("serving {dir:?} on {} at http://{}", phaseloop::backend_name(), listener.local_addr()?);
    loop {
        match listener.accept().await {
            // A client that fails or stalls ends only its own connection.
            Ok(client) => drop(phaseloop::spawn(serve(client, site.clone()))),
            Err(error) => eprintln!("file_server: cannot accept a connection: {error}"),
        }
    }
}

async fn serve(mut client: TcpStream, site: Rc<Site>) -> io::Result<()> {
    client.set_nodelay(true)?;
    loop {
        let request = match phaseloop::timeout(PATIENCE, request::read(&mut client)).await?? {
            Next::Request(request) => request,
            Next::Refused(status) => return response::send_last(&mut client, Err(status), true).await,
            Next::End => return Ok(()),
        };
        let found = site.find(&request.target).await;
        if !request.keeps_alive {
            return response::send_last(&mut client, found, request.wants_body).await;
        }
        response::send(&mut client, found, request.wants_body, "keep-alive").await?;
    }
}
