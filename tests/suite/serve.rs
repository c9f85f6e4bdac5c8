//! axum behind `hyper::serve`, asked by hyper-util's client through `hyper::Connector`.

use axum::Router;
use axum::body::Body;
use axum::extract::{ConnectInfo, Request};
use axum::http::{StatusCode, Version};
use axum::routing::{get, post};
use futures::channel::oneshot;
use futures::{AsyncReadExt, AsyncWriteExt, FutureExt};
use http_body_util::BodyExt;
use hyper_util::client::legacy::Client;
use phaseloop::hyper::{Connector, Executor, serve};
use phaseloop::net::TcpStream;
use phaseloop::{fs, sleep, spawn, spawn_blocking, timeout};
use phaseloop_tests::net::listen;
use phaseloop_tests::{Rig, apply, every_backend, ms, pattern};
use std::error::Error;
use std::net::SocketAddr;
use std::sync::Arc;
use tokio::sync::Barrier;

type Asker = Client<Connector, Body>;

fn clients() -> [(Asker, Version); 2] {
    [Version::HTTP_11, Version::HTTP_2].map(|version| {
        (Client::builder(Executor).http2_only(version == Version::HTTP_2).build(Connector::new()), version)
    })
}

async fn fetch(client: &Asker, address: SocketAddr, path: &str) -> Result<String, Box<dyn Error>> {
    let response = client.get(format!("http://{address}{path}").parse()?).await?;
    Ok(String::from_utf8(response.into_body().collect().await?.to_bytes().into())?)
}

async fn use_the_loop() -> String {
    sleep(ms(1)).await;
    let manifest = fs::read_to_string("Cargo.toml").await.unwrap();
    spawn_blocking(move || manifest[..9].into()).await.unwrap()
}

async fn shout(request: Request) -> StatusCode {
    spawn(async {
        let upgraded = hyper::upgrade::on(request).await.unwrap();
        let mut io = hyper_util::rt::TokioIo::new(upgraded);
        let byte = tokio::io::AsyncReadExt::read_u8(&mut io).await.unwrap();
        tokio::io::AsyncWriteExt::write_u8(&mut io, byte.to_ascii_uppercase()).await.unwrap();
    });
    StatusCode::SWITCHING_PROTOCOLS
}

fn app() -> Router {
    Router::new()
        .route("/", get(use_the_loop))
        .route("/echo", post(async |body: Body| body))
        .route("/panic", get(async || -> () { panic!("on purpose") }))
        .route("/shout", get(shout))
        .route("/peer", get(async |ConnectInfo(peer): ConnectInfo<SocketAddr>| peer.to_string()))
}

fn start() -> SocketAddr {
    let (listener, address) = listen();
    spawn(serve(listener, app()).into_future());
    address
}

#[apply(every_backend)]
fn both_versions_answer_and_outlive_a_panic(rig: &Rig) {
    rig.block_on(async {
        let (address, data) = (start(), pattern(3 << 20));
        for (client, version) in clients() {
            assert!(fetch(&client, address, "/panic").await.is_err());
            assert_eq!(fetch(&client, address, "/").await.unwrap(), "[package]");
            let request = Request::post(format!("http://{address}/echo")).body(data.clone().into()).unwrap();
            let response = client.request(request).await.unwrap();
            assert_eq!(response.version(), version);
            assert!(response.into_body().collect().await.unwrap().to_bytes() == data);
        }
    });
}

#[apply(every_backend)]
fn a_connection_can_be_upgraded(rig: &Rig) {
    rig.block_on(async {
        let (mut client, mut answer) = (TcpStream::connect(start()).await.unwrap(), String::new());
        client
            .write_all(b"GET /shout HTTP/1.1\r\nHost: a\r\nConnection: upgrade\r\nUpgrade: shout\r\n\r\nq")
            .await
            .unwrap();
        client.read_to_string(&mut answer).await.unwrap();
        assert!(answer.starts_with("HTTP/1.1 101") && answer.ends_with("\r\n\r\nQ"), "{answer}");
    });
}

#[apply(every_backend)]
fn a_handler_gets_the_peers_address(rig: &Rig) {
    rig.block_on(async {
        let (listener, address) = listen();
        spawn(serve(listener, app().into_make_service_with_connect_info::<SocketAddr>()).into_future());
        let (mut client, mut answer) = (TcpStream::connect(address).await.unwrap(), String::new());
        let own_address = client.local_addr().unwrap().to_string();
        client.write_all(b"GET /peer HTTP/1.0\r\n\r\n").await.unwrap();
        client.read_to_string(&mut answer).await.unwrap();
        assert!(answer.ends_with(&own_address), "{answer}");
    });
}

#[apply(every_backend)]
fn a_client_that_does_not_finish_its_head_is_closed(rig: &Rig) {
    let (log, stopwatch) = (rig.log, rig.stopwatch());
    rig.block_on(async {
        let (listener, address) = listen();
        spawn(serve(listener, app()).with_head_timeout(ms(50)).on_error(move |_| log.say("error")).into_future());
        let starts = ["", "PRI * HTTP", "GET / HTTP/1.1\r\n", "GET /missing HTTP/1.1\r\nHost: a\r\n\r\nGET /"];
        for start in starts {
            let (began, mut client) = (stopwatch(), TcpStream::connect(address).await.unwrap());
            _ = client.write_all(start.as_bytes()).await;
            _ = client.read_to_end(&mut Vec::new()).await;
            assert!(stopwatch() - began >= ms(50));
        }
    });
    log.expect(&["error"; 4]);
}

#[apply(every_backend)]
fn a_graceful_shutdown_finishes_requests_and_takes_no_more(rig: &Rig) {
    rig.block_on(async {
        for (client, _) in clients() {
            let ((listener, address), (stop, stopped)) = (listen(), oneshot::channel::<()>());
            let gate = Arc::new(Barrier::new(2));
            let handlers_gate = gate.clone();
            let slow = async move || (handlers_gate.wait().await, handlers_gate.wait().await, "done").2;
            let server = serve(listener, Router::new().route("/", get(slow))).with_graceful_shutdown(stopped.map(drop));
            let (mut server, mut idle) = (spawn(server.into_future()), TcpStream::connect(address).await.unwrap());
            let shut_down = async {
                gate.wait().await;
                drop(stop);
                assert_eq!(idle.read(&mut [0]).await.unwrap(), 0);
                assert!(TcpStream::connect(address).await.is_err() && timeout(ms(5), &mut server).await.is_err());
                gate.wait().await;
            };
            assert_eq!(futures::join!(fetch(&client, address, "/"), shut_down).0.unwrap(), "done");
            server.await.unwrap().unwrap();
        }
    });
}

#[apply(every_backend)]
fn cancelling_it_closes_everything(rig: &Rig) {
    rig.block_on(async {
        let (listener, address) = listen();
        let mut client = TcpStream::connect(address).await.unwrap();
        assert!(timeout(ms(20), serve(listener, app())).await.is_err());
        assert_eq!(client.read(&mut [0]).await.unwrap_or(0), 0);
        assert!(TcpStream::connect(address).await.is_err());
    });
}

#[apply(every_backend)]
fn the_connector_does_not_send_https_in_the_clear(rig: &Rig) {
    rig.block_on(async {
        let [(client, _), _] = clients();
        let error = client.get(format!("https://{}/", start()).parse().unwrap()).await.unwrap_err();
        assert!(error.source().unwrap().to_string().contains("under_tls"), "{error:?}");
    });
}

#[cfg(feature = "tls")]
#[apply(every_backend)]
fn tls_offers_both_versions(rig: &Rig) {
    use phaseloop::hyper::rustls::{ClientConfig, RootCertStore, ServerConfig};
    let provider = Arc::new(phaseloop::hyper::rustls::crypto::aws_lc_rs::default_provider());
    let identity = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    let (certificate, mut roots) = (identity.cert.der().clone(), RootCertStore::empty());
    roots.add(certificate.clone()).unwrap();
    let server = ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], identity.signing_key.into());
    let mut client = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(roots)
        .with_no_client_auth();
    rig.block_on(async {
        let (listener, address) = listen();
        spawn(serve(listener, app()).with_tls(server.unwrap()).into_future());
        for protocol in [&b"h2"[..], b"http/1.1"] {
            client.alpn_protocols = vec![protocol.into()];
            let (connector, stream) =
                (futures_rustls::TlsConnector::from(Arc::new(client.clone())), TcpStream::connect(address));
            let stream = connector.connect("localhost".try_into().unwrap(), stream.await.unwrap()).await.unwrap();
            assert_eq!(stream.get_ref().1.alpn_protocol(), Some(protocol));
            let io = phaseloop::hyper::Io(stream);
            let request = Request::get("https://localhost/").body(Body::empty()).unwrap();
            let response = if protocol == b"h2" {
                let (mut sender, connection) = hyper::client::conn::http2::handshake(Executor, io).await.unwrap();
                spawn(connection);
                sender.send_request(request).await
            } else {
                let (mut sender, connection) = hyper::client::conn::http1::handshake(io).await.unwrap();
                spawn(connection);
                sender.send_request(request).await
            };
            assert_eq!(response.unwrap().into_body().collect().await.unwrap().to_bytes(), "[package]");
        }
    });
}

#[test]
fn a_client_and_a_server_can_be_explored() {
    phaseloop::sim::Explorer::new().seeds(0..100).check(|| {
        phaseloop::block_on(async {
            let address = start();
            for (client, _) in clients() {
                assert_eq!(fetch(&client, address, "/").await.unwrap(), "[package]");
            }
        })
    });
}
