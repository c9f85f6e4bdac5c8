//! HTTPS on futures-rustls, with a certificate for `localhost` that is made at the start.
//!
//! `cargo run --example tls PORT [CERTIFICATE.pem]` starts the server at 127.0.0.1, asks it once with the client, and
//! goes on serving. Then try `curl --cacert CERTIFICATE.pem https://localhost:PORT/`, or `curl -k` without the file.

use futures::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, TryStreamExt, future, io::BufReader};
use futures_rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use futures_rustls::rustls::crypto::aws_lc_rs::default_provider;
use futures_rustls::rustls::{ClientConfig, RootCertStore, ServerConfig};
use futures_rustls::{TlsAcceptor, TlsConnector};
use phaseloop::net::{TcpListener, TcpStream};
use phaseloop::{fs, spawn, timeout};
use std::io::{self, Error};
use std::sync::Arc;
use std::time::Duration;

mod support;

const RESPONSE: &[u8] = b"HTTP/1.1 200 OK\r\nContent-Length: 16\r\nConnection: close\r\n\r\nHello over TLS!\n";
const LONGEST_REQUEST: u64 = 16 * 1024;
const PATIENCE: Duration = Duration::from_secs(30);

fn main() -> std::process::ExitCode {
    support::report(support::port().and_then(|port| phaseloop::block_on(start(port))?))
}

async fn start(port: u16) -> io::Result<()> {
    let made = rcgen::generate_simple_self_signed(["localhost".into(), "127.0.0.1".into()]).map_err(Error::other)?;
    if let Some(path) = std::env::args_os().nth(2) {
        fs::write(path, made.cert.pem()).await?;
    }
    let (certificate, key) = (made.cert.der().clone(), PrivatePkcs8KeyDer::from(made.signing_key.serialize_der()));
    let config = ServerConfig::builder_with_provider(default_provider().into()).with_safe_default_protocol_versions();
    let config =
        config.and_then(|config| config.with_no_client_auth().with_single_cert(vec![certificate.clone()], key.into()));
    let listener = TcpListener::bind(([127, 0, 0, 1], port))?;
    let address = listener.local_addr()?;
    println!("serving on {} at https://{address}", phaseloop::backend_name());

    let server = spawn(listen(listener, Arc::new(config.map_err(Error::other)?).into()));
    let response = ask(address.port(), certificate).await?;
    println!("the client got: {}", response.lines().last().unwrap_or_default());
    server.await
}

async fn listen(listener: TcpListener, acceptor: TlsAcceptor) {
    loop {
        match listener.accept().await {
            Ok(client) => drop(spawn(timeout(PATIENCE, serve(client, acceptor.clone())))),
            Err(error) => eprintln!("cannot accept a connection: {error}"),
        }
    }
}

async fn serve(client: TcpStream, acceptor: TlsAcceptor) -> io::Result<()> {
    let mut client = acceptor.accept(client).await?;
    let head = BufReader::new((&mut client).take(LONGEST_REQUEST)).lines();
    head.try_take_while(|line| future::ok(!line.is_empty())).try_for_each(|_| future::ok(())).await?;
    client.write_all(RESPONSE).await?;
    client.close().await
}

async fn ask(port: u16, trusted: CertificateDer<'static>) -> io::Result<String> {
    let mut roots = RootCertStore::empty();
    roots.add(trusted).map_err(Error::other)?;
    let config = ClientConfig::builder_with_provider(default_provider().into()).with_safe_default_protocol_versions();
    let config = config.map_err(Error::other)?.with_root_certificates(roots).with_no_client_auth();
    let connector = TlsConnector::from(Arc::new(config));
    let server = TcpStream::connect(("127.0.0.1", port)).await?;
    let mut server = connector.connect("localhost".try_into().map_err(Error::other)?, server).await?;
    server.write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n").await?;
    server.flush().await?;
    let mut response = String::new();
    server.read_to_string(&mut response).await?;
    Ok(response)
}
