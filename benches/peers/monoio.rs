//! monoio on io_uring.

mod suite;

use monoio::io::{AsyncReadRent, AsyncWriteRentExt};
use phaseloop_benches::Workload;
use std::time::Duration;
use suite::{POOL_THREADS, Runtime, connection_buffer};

struct Monoio;

impl Runtime for Monoio {
    fn spawn(task: impl Future<Output = ()> + 'static) {
        monoio::spawn(task);
    }

    fn sleep(delay: Duration) -> impl Future<Output = ()> + 'static {
        monoio::time::sleep(delay)
    }

    async fn pool_job() {
        monoio::spawn_blocking(|| ()).await.unwrap()
    }

    async fn read(path: &'static str) -> usize {
        let file = monoio::fs::File::open(path).await.unwrap();
        let (len, _) = file.read_at(Vec::with_capacity(2 * phaseloop_benches::FILE_SIZE), 0).await;
        file.close().await.unwrap();
        len.unwrap()
    }

    async fn stat(path: &'static str) -> u64 {
        monoio::fs::metadata(path).await.unwrap().len()
    }

    async fn echo(listener: std::net::TcpListener) {
        let listener = monoio::net::TcpListener::from_std(listener).unwrap();
        loop {
            let (mut stream, _) = listener.accept().await.unwrap();
            stream.set_nodelay(true).unwrap();
            Self::spawn(async move {
                let mut buffer = Vec::with_capacity(connection_buffer());
                while let (Ok(1..), filled) = stream.read(buffer).await {
                    let (Ok(_), sent) = stream.write_all(filled).await else { break };
                    buffer = sent;
                }
            });
        }
    }
}

fn main() {
    let mut ring = monoio_uring::IoUring::builder();
    ring.setup_single_issuer().setup_coop_taskrun();
    monoio::RuntimeBuilder::<monoio::IoUringDriver>::new()
        .uring_builder(ring)
        .with_entries(2048)
        .attach_thread_pool(Box::new(monoio::blocking::DefaultThreadPool::new(POOL_THREADS)))
        .enable_timer()
        .build()
        .unwrap()
        .block_on(suite::run::<Monoio>(Workload::from_arguments()));
}
