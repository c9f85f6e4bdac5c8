//! hyper, tokio's traits, and channels from other crates.

use futures::{SinkExt, StreamExt};
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::rt::{Executor as _, Timer as _};
use hyper::service::service_fn;
use hyper::{Request, Response, client, server};
use phaseloop::fs::File;
use phaseloop::hyper::{Executor, Io, Timer};
use phaseloop::{keep_alive, spawn};
use phaseloop_tests::net::pair;
use phaseloop_tests::{Rig, apply, every_backend, ms, pattern, real_backends};
use std::thread;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt};

async fn echo(request: Request<Incoming>) -> hyper::Result<Response<Incoming>> {
    Ok(Response::new(request.into_body()))
}

#[apply(every_backend)]
fn hyper_streams_bodies_both_ways_over_http_1(rig: &Rig) {
    rig.block_on(async {
        let (client, server) = pair().await;
        let served = spawn(server::conn::http1::Builder::new().serve_connection(Io(server), service_fn(echo)));
        let (mut sender, connection) = client::conn::http1::handshake(Io(client)).await.unwrap();
        Executor.execute(connection);
        for len in [0, 3_000_000, 10] {
            sender.ready().await.unwrap();
            let request = Request::post("/").body(Full::new(Bytes::from(pattern(len)))).unwrap();
            assert!(sender.send_request(request).await.unwrap().collect().await.unwrap().to_bytes() == pattern(len));
        }
        drop(sender);
        served.await.unwrap().unwrap();
    });
}

#[apply(every_backend)]
fn hyper_runs_http_2_streams_on_the_executor(rig: &Rig) {
    rig.block_on(async {
        let (client, server) = pair().await;
        client.set_nodelay(true).and(server.set_nodelay(true)).unwrap();
        spawn(server::conn::http2::Builder::new(Executor).serve_connection(Io(server), service_fn(echo)));
        let (sender, connection) = client::conn::http2::handshake(Executor, Io(client)).await.unwrap();
        spawn(connection);
        let ask = async |len| {
            let request = Request::post("http://test/").body(Full::new(Bytes::from(pattern(len)))).unwrap();
            let response = sender.clone().send_request(request).await.unwrap();
            assert!(response.collect().await.unwrap().to_bytes() == pattern(len));
        };
        futures::future::join_all([1, 300_000, 70_000].map(ask)).await;
    });
}

#[apply(every_backend)]
fn hyper_gives_up_on_a_silent_client(rig: &Rig) {
    let elapsed = rig.stopwatch();
    let error = rig.block_on(async {
        let ((_client, server), mut builder) = (pair().await, server::conn::http1::Builder::new());
        builder.timer(Timer::new()).header_read_timeout(ms(20)).serve_connection(Io(server), service_fn(echo)).await
    });
    assert!(error.unwrap_err().is_timeout() && elapsed() >= ms(20));
}

#[apply(every_backend)]
fn hypers_timer_follows_the_loops_clock(rig: &Rig) {
    rig.block_on(async {
        let timer = Timer::new();
        let deadline = timer.now() + ms(10);
        timer.sleep_until(deadline).await;
        assert!(timer.now() >= deadline);
    });
}

#[apply(every_backend)]
fn streams_and_files_have_tokios_traits(rig: &Rig) {
    let (mut line, mut rest) = (String::new(), String::new());
    rig.block_on(async {
        let ((mut sender, mut receiver), mut file) = (pair().await, File::open("Cargo.toml").await.unwrap());
        tokio::io::copy(&mut file, &mut sender).await.and(sender.shutdown().await).unwrap();
        receiver.read_line(&mut line).await.and(receiver.read_to_string(&mut rest).await).unwrap();
    });
    assert_eq!(line + &rest, std::fs::read_to_string("Cargo.toml").unwrap());
}

#[apply(real_backends)]
fn foreign_channels_wake_tasks_from_other_threads(rig: &Rig) {
    let log = rig.log;
    let (mut to_thread, mut at_thread) = futures::channel::mpsc::channel::<u32>(0);
    let (to_loop, mut at_loop) = tokio::sync::mpsc::channel(1);
    let echo = thread::spawn(move || {
        while let Some(n) = futures::executor::block_on(at_thread.next()) {
            to_loop.blocking_send(n).unwrap();
        }
    });
    rig.run(|| {
        let hold = keep_alive();
        spawn(async move { to_thread.send_all(&mut futures::stream::iter(0..2000).map(Ok)).await });
        spawn(async move {
            let (_hold, mut sum) = (hold, 0);
            while let Some(n) = at_loop.recv().await {
                sum += n;
            }
            log.say(sum);
        });
    });
    echo.join().unwrap();
    log.expect(&["1999000"]);
}
