//! The workloads, written once for the runtimes that have only futures.

use phaseloop_benches::{FILE_SIZE, Meter, Workload, delay, far_delay, lacks_workload, percentile_99};
use std::cell::Cell;
use std::future::{pending, poll_fn};
use std::net::TcpListener;
use std::pin::pin;
use std::task::Poll;
use std::time::{Duration, Instant};

pub(crate) const POOL_THREADS: usize = 4;

/// For runtimes whose idiom is a read buffer for each connection.
/// Against a flood it is what phaseloop, Node and libuv read at once.
pub(crate) fn connection_buffer() -> usize {
    static SIZE: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *SIZE.get_or_init(|| if std::env::var_os("FLOOD").is_some() { 64 * 1024 } else { 1024 })
}

pub(crate) trait Runtime: 'static {
    fn spawn(task: impl Future<Output = ()> + 'static);
    fn sleep(delay: Duration) -> impl Future<Output = ()> + 'static;
    async fn pool_job();
    async fn read(path: &'static str) -> usize;
    async fn stat(path: &'static str) -> u64;
    async fn echo(listener: TcpListener);

    async fn yield_now() {
        let mut has_yielded = false;
        poll_fn(|cx| {
            if std::mem::replace(&mut has_yielded, true) {
                return Poll::Ready(());
            }
            cx.waker().wake_by_ref();
            Poll::Pending
        })
        .await
    }
}

thread_local! {
    static PARTS_LEFT: Cell<usize> = const { Cell::new(0) };
    static RUN: Cell<Option<(Meter, usize)>> = const { Cell::new(None) };
}

/// The run is over after `parts` calls of [`done`].
fn start(operations: usize, parts: usize) {
    PARTS_LEFT.set(parts);
    RUN.set(Some((Meter::start(), operations)));
}

fn done() {
    PARTS_LEFT.set(PARTS_LEFT.get() - 1);
    if PARTS_LEFT.get() == 0 {
        let (meter, operations) = RUN.take().unwrap();
        meter.finish(operations);
    }
}

pub(crate) async fn run<R: Runtime>(Workload { name, operations, at_once, path }: Workload) {
    start(operations, operations);
    match name.as_str() {
        "timers" => (0..operations).for_each(|timer| {
            R::spawn(async move {
                R::sleep(delay(timer)).await;
                done();
            })
        }),
        "churn" => churn::<R>(operations, at_once).await,
        "chain" => lanes::<R>(operations, 1, async || R::yield_now().await),
        "tick" => spawn_next::<R>(),
        "spawn" => (0..operations).for_each(|_| R::spawn(async { done() })),
        "pool" => lanes::<R>(operations, at_once, async || R::pool_job().await),
        "read" => lanes::<R>(operations, at_once, async move || assert_eq!(R::read(path).await, FILE_SIZE)),
        "stat" => lanes::<R>(operations, at_once, async move || assert_eq!(R::stat(path).await, FILE_SIZE as u64)),
        "echo" => R::echo(listen()).await,
        "late" => lateness::<R>(operations).await,
        _ => lacks_workload(),
    }
    pending().await
}

/// The cheapest form there is: no task. The first poll sets the timer, and the drop clears it.
async fn churn<R: Runtime>(operations: usize, pending: usize) {
    let mut others = Vec::from_iter((0..pending).map(|timer| Box::pin(R::sleep(far_delay(timer)))));
    assert!(poll_fn(|cx| Poll::Ready(others.iter_mut().all(|other| other.as_mut().poll(cx).is_pending()))).await);
    R::sleep(Duration::from_millis(2)).await;
    start(operations, 1);
    for timer in 0..operations {
        let mut timer = pin!(R::sleep(far_delay(timer)));
        assert!(poll_fn(|cx| Poll::Ready(timer.as_mut().poll(cx))).await.is_pending());
    }
    done();
}

/// Tasks that share the operations, and each run one at a time.
fn lanes<R: Runtime>(operations: usize, lanes: usize, operation: impl AsyncFn() + Copy + 'static) {
    start(operations, lanes);
    for lane in 0..lanes {
        R::spawn(async move {
            for _ in (lane..operations).step_by(lanes) {
                operation().await;
            }
            done();
        });
    }
}

fn spawn_next<R: Runtime>() {
    R::spawn(async {
        done();
        spawn_next::<R>();
    });
}

async fn lateness<R: Runtime>(timeouts: usize) {
    R::spawn(R::echo(listen()));
    let mut times = Vec::new();
    for timeout in 0..timeouts as u64 {
        let (delay, began) = (Duration::from_millis(1 + timeout % 5), Instant::now());
        R::sleep(delay).await;
        times.push(began.elapsed().saturating_sub(delay));
    }
    percentile_99(times).report();
}

fn listen() -> TcpListener {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    rustix::net::listen(&listener, 4096).unwrap();
    println!("{}", listener.local_addr().unwrap().port());
    listener
}
