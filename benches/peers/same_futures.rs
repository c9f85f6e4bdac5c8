//! The same futures on either runtime: `same-futures tokio|phaseloop WORKLOAD [FOLDER]`.
//!
//! A server prints its port. Any other workload prints the microseconds that one operation costs.

use axum::{Router, routing::get};
use hyper::{Response, server::conn::http1, service::service_fn};
use nix::time::ClockId;
use std::env;
use std::time::{Duration, Instant};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc::unbounded_channel;

const LOOPBACK: &str = "127.0.0.1:0";
const GREETING: &str = "Hello, world!\n";
const ROUNDS: u32 = 5000;

async fn echo(mut stream: impl AsyncRead + AsyncWrite + Unpin) {
    let mut buffer = vec![0; 64 * 1024];
    while let Ok(len @ 1..) = stream.read(&mut buffer).await
        && stream.write_all(&buffer[..len]).await.is_ok()
    {}
}

async fn http(io: impl hyper::rt::Read + hyper::rt::Write + Unpin) {
    let hello = service_fn(async |_| Ok::<_, hyper::Error>(Response::new(String::from(GREETING))));
    _ = http1::Builder::new().serve_connection(io, hello).await;
}

fn router() -> Router {
    Router::new().route("/", get(async || GREETING))
}

fn busy(micros: u64) {
    let began = Instant::now();
    while began.elapsed() < Duration::from_micros(micros) {}
}

fn say(cost: Duration) {
    println!("{}", cost.as_secs_f64() * 1e6);
}

async fn time_each(mut operation: impl AsyncFnMut(u32)) {
    let began = Instant::now();
    for round in 0..ROUNDS {
        operation(round).await;
    }
    say(began.elapsed() / ROUNDS);
}

/// The median lateness of short sleeps.
async fn lateness(sleep: impl AsyncFn(Duration)) {
    let mut times = Vec::new();
    for round in 0..200 {
        let (delay, began) = (Duration::from_millis(1 + round % 3), Instant::now());
        sleep(delay).await;
        times.push(began.elapsed() - delay);
    }
    times.sort();
    say(times[times.len() / 2]);
}

/// A job of 10 µs after each 30 µs of other work: the CPU that is spent beyond those 40.
async fn paced(job: impl AsyncFn(fn())) {
    let cpu = || Duration::from(ClockId::CLOCK_PROCESS_CPUTIME_ID.now().unwrap());
    let before = cpu();
    for _ in 0..ROUNDS {
        busy(30);
        job(|| busy(10)).await;
    }
    say(((cpu() - before) / ROUNDS).saturating_sub(Duration::from_micros(40)));
}

fn file(number: u32) -> String {
    format!("{}/{number}", env::args().nth(3).unwrap())
}

async fn on_tokio(workload: &str) {
    use tokio::net::{TcpListener, UdpSocket};
    use tokio::task::{spawn_blocking, spawn_local};
    match workload {
        "late" => lateness(async |delay| tokio::time::sleep(delay).await).await,
        "paced" => paced(async |job| spawn_blocking(job).await.unwrap()).await,
        "files" => time_each(async |number| drop(tokio::fs::read(file(number)).await.unwrap())).await,
        "trip" => {
            let ((ask, mut asked), (answer, mut answered)) = (unbounded_channel(), unbounded_channel());
            std::thread::spawn(move || std::iter::from_fn(|| asked.blocking_recv()).try_for_each(|it| answer.send(it)));
            time_each(async |number| assert_eq!(ask.send(number).ok().and(answered.recv().await), Some(number))).await;
        }
        "udp" => {
            let (socket, mut buffer) = (UdpSocket::bind(LOOPBACK).await.unwrap(), vec![0; 65_536]);
            println!("{}", socket.local_addr().unwrap().port());
            while let Ok((len, from)) = socket.recv_from(&mut buffer).await {
                socket.send_to(&buffer[..len], from).await.unwrap();
            }
        }
        _ => {
            let listener = TcpListener::bind(LOOPBACK).await.unwrap();
            println!("{}", listener.local_addr().unwrap().port());
            if workload.starts_with("axum") {
                return axum::serve(listener, router()).await.unwrap();
            }
            while let Ok((stream, _)) = listener.accept().await {
                _ = stream.set_nodelay(true);
                drop(if workload == "http" {
                    spawn_local(http(hyper_util::rt::TokioIo::new(stream)))
                } else {
                    spawn_local(echo(stream))
                });
            }
        }
    }
}

async fn on_phaseloop(workload: &str) {
    use phaseloop::net::{TcpListener, UdpSocket};
    use phaseloop::{Worker, spawn, spawn_blocking};
    match workload {
        "late" => lateness(async |delay| phaseloop::sleep(delay).await).await,
        "paced" => paced(async |job| spawn_blocking(job).await.unwrap()).await,
        "files" => time_each(async |number| drop(phaseloop::fs::read(file(number)).await.unwrap())).await,
        "trip" => {
            let worker = Worker::<u32>::spawn(|parent| parent.on_message(|parent, number| _ = parent.post(number)));
            let port = worker.port();
            time_each(async |number| assert_eq!(port.post(number).ok().and(port.recv().await), Some(number))).await;
        }
        "udp" => {
            let socket = UdpSocket::bind(LOOPBACK).unwrap();
            println!("{}", socket.local_addr().unwrap().port());
            while let Ok((data, from)) = socket.recv_from().await {
                drop(socket.send_to(&data, from));
            }
        }
        _ => {
            let listener = TcpListener::bind(LOOPBACK).unwrap();
            println!("{}", listener.local_addr().unwrap().port());
            if workload.starts_with("axum") {
                return phaseloop::hyper::serve(listener, router()).await.unwrap();
            }
            while let Ok(stream) = listener.accept().await {
                _ = stream.set_nodelay(true);
                drop(if workload == "http" { spawn(http(phaseloop::hyper::Io(stream))) } else { spawn(echo(stream)) });
            }
        }
    }
}

fn main() -> std::io::Result<()> {
    let [runtime, workload] = [1, 2].map(|place| env::args().nth(place).expect("it takes a runtime and a workload"));
    let builder = phaseloop::Builder::new();
    match (&*runtime, &*workload) {
        ("tokio", _) => {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            tokio::task::LocalSet::new().block_on(&runtime, on_tokio(&workload));
            Ok(())
        }
        (_, "axum-beside-tokio") => builder.tokio_runtime().build()?.block_on(on_phaseloop(&workload)),
        _ => builder.build()?.block_on(on_phaseloop(&workload)),
    }
}
