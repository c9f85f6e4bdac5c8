//! The service of `examples/hyper_server.rs` under wrk, on one thread of phaseloop or of tokio.

use futures::channel::oneshot;
use futures::future::select;
use http_body_util::Full;
use hyper::Response;
use hyper::body::Bytes;
use hyper::rt::{Read, Timer, Write};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use phaseloop::os::unix::Descriptor;
use phaseloop::{Backend, Builder};
use std::convert::Infallible;
use std::pin::pin;
use std::{io, net, thread};

pub(crate) fn rate(backend: Option<Backend>) -> io::Result<f64> {
    let listener = net::TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}/", listener.local_addr()?);
    let (is_needed, is_over) = oneshot::channel::<()>();
    let server = thread::spawn(move || match backend {
        Some(backend) => {
            let event_loop = Builder::new().backend(backend).build()?;
            event_loop.block_on(async { drop(select(pin!(on_phaseloop(listener)), is_over).await) })
        }
        None => {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            runtime.block_on(async { drop(select(pin!(on_tokio(listener)), is_over).await) });
            Ok(())
        }
    });
    let report = crate::output("wrk", &["-t1", "-c256", "-d3s", &url]);
    drop(is_needed);
    let report = server.join().unwrap().and(report)?;
    assert!(!report.contains("errors") && !report.contains("Non-2xx"), "{report}");
    Ok(report.lines().find_map(|line| line.strip_prefix("Requests/sec:")?.trim().parse().ok()).unwrap())
}

async fn on_phaseloop(listener: net::TcpListener) {
    let listener = phaseloop::net::TcpListener::from_fd(listener).unwrap();
    loop {
        let client = listener.accept().await.unwrap();
        client.set_nodelay(true).unwrap();
        phaseloop::spawn(serve(phaseloop::hyper::Io(client), phaseloop::hyper::Timer::new()));
    }
}

async fn on_tokio(listener: net::TcpListener) {
    listener.set_nonblocking(true).unwrap();
    let listener = tokio::net::TcpListener::from_std(listener).unwrap();
    loop {
        let (client, _) = listener.accept().await.unwrap();
        client.set_nodelay(true).unwrap();
        tokio::spawn(serve(TokioIo::new(client), TokioTimer::new()));
    }
}

async fn serve(client: impl Read + Write + Unpin, timer: impl Timer + Send + Sync + 'static) -> hyper::Result<()> {
    let answer = async |_| Ok::<_, Infallible>(Response::new(Full::<Bytes>::from("Hello, world!\n")));
    http1::Builder::new().timer(timer).serve_connection(client, service_fn(answer)).await
}
