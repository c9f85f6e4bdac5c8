//! hyper on phaseloop, at 127.0.0.1: `cargo run --release --features hyper --example hyper_server PORT`.

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use phaseloop::hyper::{Io, Timer};
use phaseloop::net::{TcpListener, TcpStream};
use std::convert::Infallible;
use std::error::Error;

mod support;

fn main() -> std::process::ExitCode {
    support::report(support::port().and_then(|port| phaseloop::block_on(listen(port))?))
}

async fn listen(port: u16) -> std::io::Result<()> {
    let listener = TcpListener::bind(([127, 0, 0, 1], port))?;
    println!("serving on {} at http://{}", phaseloop::backend_name(), listener.local_addr()?);
    loop {
        match listener.accept().await {
            // An error ends only that connection, but a panic ends the server. `phaseloop::hyper::serve` catches those too.
            Ok(client) => drop(phaseloop::spawn(serve(client))),
            Err(error) => eprintln!("cannot accept a connection: {error}"),
        }
    }
}

async fn serve(client: TcpStream) -> Result<(), Box<dyn Error>> {
    client.set_nodelay(true)?;
    Ok(http1::Builder::new().timer(Timer::new()).serve_connection(Io(client), service_fn(answer)).await?)
}

async fn answer(request: Request<Incoming>) -> Result<Response<Full<Bytes>>, Infallible> {
    let (status, body) = match request.uri().path() {
        "/" => (StatusCode::OK, "Hello, world!\n"),
        _ => (StatusCode::NOT_FOUND, "Not found\n"),
    };
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    Ok(response)
}
