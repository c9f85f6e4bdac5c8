//! tokio on one thread: in a `LocalSet`, or with `VARIANT` set as a `LocalRuntime`.

mod suite;

use phaseloop_benches::Workload;
use std::time::Duration;
use suite::{POOL_THREADS, Runtime, connection_buffer};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

struct Tokio;

impl Runtime for Tokio {
    fn spawn(task: impl Future<Output = ()> + 'static) {
        tokio::task::spawn_local(task);
    }

    fn sleep(delay: Duration) -> impl Future<Output = ()> + 'static {
        tokio::time::sleep(delay)
    }

    async fn yield_now() {
        tokio::task::yield_now().await
    }

    async fn pool_job() {
        tokio::task::spawn_blocking(|| ()).await.unwrap()
    }

    async fn read(path: &'static str) -> usize {
        tokio::fs::read(path).await.unwrap().len()
    }

    async fn stat(path: &'static str) -> u64 {
        tokio::fs::metadata(path).await.unwrap().len()
    }

    async fn echo(listener: std::net::TcpListener) {
        listener.set_nonblocking(true).unwrap();
        let listener = tokio::net::TcpListener::from_std(listener).unwrap();
        loop {
            let (mut stream, _) = listener.accept().await.unwrap();
            stream.set_nodelay(true).unwrap();
            Self::spawn(async move {
                let mut buffer = vec![0; connection_buffer()];
                while let Ok(len @ 1..) = stream.read(&mut buffer).await {
                    if stream.write_all(&buffer[..len]).await.is_err() {
                        break;
                    }
                }
            });
        }
    }
}

fn main() {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder.enable_all().max_blocking_threads(POOL_THREADS);
    let workload = suite::run::<Tokio>(Workload::from_arguments());
    if std::env::var_os("VARIANT").is_some() {
        builder.build_local(Default::default()).unwrap().block_on(workload);
    } else {
        tokio::task::LocalSet::new().block_on(&builder.build().unwrap(), workload);
    }
}
