//! How fast schedules are explored, and how often the ten races show: `cargo bench -p phaseloop-benches --bench simulation`.

#[path = "../tests/simulation/programs.rs"]
mod programs;

use phaseloop::net::{TcpListener, TcpStream};
use phaseloop::sim::{Explorer, Settings, Simulator};
use phaseloop::{fs, next_tick, set_immediate, set_timeout, spawn_blocking};
use programs::{PROGRAMS, Program, Twin};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::time::{Duration, Instant};

const RUNS: u64 = 1000;

fn main() {
    println!("| Schedules so far | A second | Peak memory |\n|---|---|---|");
    for seeds in [0..10_000, 10_000..100_000, 100_000..1_000_000] {
        let began = Instant::now();
        Explorer::new().seeds(seeds.clone()).check(|| phaseloop::run(fifty_callbacks).map(drop));
        let rate = (seeds.end - seeds.start) as f64 / began.elapsed().as_secs_f64();
        println!("| {} | {rate:.0} | {} |", seeds.end, peak_memory());
    }

    panic::set_hook(Box::new(|_| ()));
    println!("\n| Race | First seed | Of {RUNS} seeds | Of {RUNS} real runs |\n|---|---|---|---|");
    for (name, program) in PROGRAMS {
        let seeds = (0..RUNS).filter(|&seed| Simulator::seeded(seed, Settings::new()).enter(|| fails(program)));
        let (seeds, real) = (Vec::from_iter(seeds), (0..RUNS).filter(|_| fails(program)).count());
        println!("| {name} | {} | {} | {real} |", seeds[0], seeds.len());
    }
}

fn fails(program: Program) -> bool {
    let dir = tempfile::tempdir().unwrap();
    !matches!(panic::catch_unwind(AssertUnwindSafe(|| program(Twin::Racy, dir.path()))), Ok(Ok(())))
}

/// Six rounds of seven callbacks, and a connection with about eight.
fn fifty_callbacks() {
    for round in 0..6 {
        let path = Path::new("/").join(format!("simulated-{round}"));
        fs::write(&path, "content").on_done(move |_| fs::read(path).on_done(|_| next_tick(|| ())));
        set_timeout(Duration::from_millis(round), || _ = set_immediate(|| ()));
        spawn_blocking(|| ()).on_done(|_| next_tick(|| ()));
    }
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    TcpStream::connect(listener.local_addr().unwrap()).on_done(|client| {
        let client = client.unwrap();
        client.send(b"ping").unwrap();
        client.end();
        client.on_data(|_, _| ());
    });
    listener.on_connection(|listener, server| {
        server.unwrap().on_data(|server, data| drop(server.send(data)));
        listener.close();
    });
}

fn peak_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim().into()
}
