//! compio on io_uring. With `VARIANT` set, it defers completions and echoes through its buffer pool.

mod suite;

use compio::BufResult;
use compio::io::{AsyncRead, AsyncReadAt, AsyncReadMulti, AsyncWriteExt};
use compio::net::TcpStream;
use futures::StreamExt;
use phaseloop_benches::Workload;
use std::time::Duration;
use suite::{POOL_THREADS, Runtime, connection_buffer};

struct Compio;

impl Runtime for Compio {
    fn spawn(task: impl Future<Output = ()> + 'static) {
        compio::runtime::spawn(task).detach();
    }

    fn sleep(delay: Duration) -> impl Future<Output = ()> + 'static {
        compio::time::sleep(delay)
    }

    async fn pool_job() {
        compio::runtime::spawn_blocking(|| ()).await.unwrap()
    }

    async fn read(path: &'static str) -> usize {
        let file = compio::fs::File::open(path).await.unwrap();
        let BufResult(len, _) = file.read_at(Vec::with_capacity(2 * phaseloop_benches::FILE_SIZE), 0).await;
        file.close().await.unwrap();
        len.unwrap()
    }

    async fn stat(path: &'static str) -> u64 {
        compio::fs::metadata(path).await.unwrap().len()
    }

    async fn echo(listener: std::net::TcpListener) {
        let listener = compio::net::TcpListener::from_std(listener).unwrap();
        let multishot = is_variant();
        loop {
            let (stream, _) = listener.accept().await.unwrap();
            stream.set_nodelay(true).unwrap();
            if multishot { Self::spawn(echo_multishot(stream)) } else { Self::spawn(echo_plain(stream)) }
        }
    }
}

async fn echo_plain(mut stream: TcpStream) {
    let mut buffer = Vec::with_capacity(connection_buffer());
    while let BufResult(Ok(1..), filled) = stream.read(buffer).await {
        let BufResult(Ok(()), sent) = stream.write_all(filled).await else { break };
        buffer = sent;
        buffer.clear();
    }
}

async fn echo_multishot(stream: TcpStream) {
    let (mut reader, mut writer) = (&stream, &stream);
    let mut messages = std::pin::pin!(reader.read_multi(0));
    while let Some(message) = messages.next().await {
        let has_failed = match message {
            Ok(message) => writer.write_all(message).await.is_err(),
            // The pool has run out of buffers. The stream starts again when it is next asked.
            Err(error) => error.kind() != std::io::ErrorKind::ResourceBusy,
        };
        if has_failed {
            break;
        }
    }
}

fn is_variant() -> bool {
    std::env::var_os("VARIANT").is_some()
}

fn main() {
    let mut driver = compio::driver::ProactorBuilder::new();
    driver.capacity(2048);
    driver.single_issuer(true).coop_taskrun(true).taskrun_flag(true).thread_pool_limit(POOL_THREADS);
    if is_variant() {
        driver.defer_taskrun(true);
        driver
            .buffer_pool_size(u16::try_from((2 << 20) / connection_buffer()).unwrap().try_into().unwrap())
            .buffer_pool_buffer_len(connection_buffer());
    }
    let runtime = compio::runtime::Runtime::builder().with_proactor(driver).build().unwrap();
    runtime.block_on(suite::run::<Compio>(Workload::from_arguments()));
}
