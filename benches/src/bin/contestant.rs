//! phaseloop's entry in the comparison, with default settings. `PHASELOOP_BACKEND` chooses the backend.

use phaseloop::net::{TcpListener, TcpStream};
use phaseloop::stream::Flow;
use phaseloop::{fs, next_tick, set_immediate, set_timeout, spawn, spawn_blocking};
use phaseloop_benches::{FILE_SIZE, Meter, Workload, delay, far_delay, lacks_workload, percentile_99};
use std::cell::Cell;
use std::io;
use std::time::{Duration, Instant};

/// Each callback captures a reference to this.
struct Run {
    workload: Workload,
    meter: Meter,
    started: Cell<usize>,
    finished: Cell<usize>,
}

fn main() -> io::Result<()> {
    let workload = Workload::from_arguments();
    phaseloop::run(|| start(workload)).map(drop)
}

fn start(workload: Workload) {
    let (all, lanes) = (0..workload.operations, 0..workload.at_once);
    match workload.name.as_str() {
        "churn" => lanes.clone().for_each(|timer| _ = set_timeout(far_delay(timer), || ())),
        // With nothing to watch, a backend need not poll at all.
        "chain" => listen().on_connection(|_, _| ()),
        "echo" => return serve(|| ()),
        "late" => return serve(move || measure_lateness(Vec::with_capacity(workload.operations))),
        _ => {}
    }
    let run: &Run = Box::leak(Box::new(Run { workload, started: 0.into(), finished: 0.into(), meter: Meter::start() }));
    match run.workload.name.as_str() {
        "timers" => all.for_each(|timer| _ = set_timeout(delay(timer), || run.done())),
        "churn" => all.for_each(|timer| {
            set_timeout(far_delay(timer), || run.done()).clear();
            run.done();
        }),
        "chain" => run.chain(),
        "burst" => all.for_each(|_| _ = set_immediate(|| run.done())),
        "tick" => run.tick(),
        "spawn" => all.for_each(|_| _ = spawn(async { run.done() })),
        "pool" => lanes.for_each(|_| run.pool()),
        "read" => lanes.for_each(|_| run.read()),
        "stat" => lanes.for_each(|_| run.stat()),
        _ => lacks_workload(),
    }
}

impl Run {
    fn done(&self) {
        self.finished.update(|finished| finished + 1);
        if self.finished.get() == self.workload.operations {
            self.meter.finish(self.workload.operations);
        }
    }

    fn may_start(&self) -> bool {
        self.started.replace(self.started.get() + 1) < self.workload.operations
    }

    fn chain(&'static self) {
        set_immediate(|| {
            self.done();
            self.chain();
        });
    }

    fn tick(&'static self) {
        next_tick(|| {
            self.done();
            self.tick();
        });
    }

    fn pool(&'static self) {
        if self.may_start() {
            spawn_blocking(|| ()).on_done(|result| {
                result.unwrap();
                self.done();
                self.pool();
            });
        }
    }

    fn read(&'static self) {
        if self.may_start() {
            fs::read(self.workload.path).on_done(|content| {
                assert_eq!(content.unwrap().len(), FILE_SIZE);
                self.done();
                self.read();
            });
        }
    }

    fn stat(&'static self) {
        if self.may_start() {
            fs::metadata(self.workload.path).on_done(|metadata| {
                assert_eq!(metadata.unwrap().len(), FILE_SIZE as u64);
                self.done();
                self.stat();
            });
        }
    }
}

fn listen() -> TcpListener {
    TcpListener::bind("127.0.0.1:0").unwrap()
}

fn serve(on_first_connection: impl FnOnce() + 'static) {
    let (listener, mut on_first_connection) = (listen(), Some(on_first_connection));
    println!("{}", listener.local_addr().unwrap().port());
    listener.on_connection(move |_, stream| {
        let stream = stream.unwrap();
        stream.set_nodelay(true).unwrap();
        stream.on_data(echo);
        on_first_connection.take().into_iter().for_each(|f| f());
    });
}

fn echo(stream: &TcpStream, data: &[u8]) {
    if let Ok(Flow::Full) = stream.send(data) {
        stream.pause();
        stream.on_drain(TcpStream::resume);
    }
}

fn measure_lateness(mut times: Vec<Duration>) {
    if times.len() == times.capacity() {
        percentile_99(times).report();
    }
    let (delay, began) = (Duration::from_millis(1 + times.len() as u64 % 5), Instant::now());
    set_timeout(delay, move || {
        times.push(began.elapsed().saturating_sub(delay));
        measure_lateness(times);
    });
}
