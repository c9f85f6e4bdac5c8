//! What each diagnostic adds to a callback: `cargo bench -p phaseloop-benches --bench diagnostics`.

use phaseloop::diagnostics::Diagnostics;
use phaseloop::net::{TcpListener, TcpStream};
use phaseloop::{Builder, next_tick, set_immediate, set_timeout};
use std::time::{Duration, Instant};

/// A name, how many callbacks or round trips, and what starts them.
type Work = (&'static str, u32, fn(u32));

const WORK: [Work; 4] = [
    ("a tick", 50_000, |count| (0..count).for_each(|_| next_tick(|| ()))),
    ("a timer", 50_000, |count| (0..count).for_each(|_| _ = set_timeout(Duration::ZERO, || ()))),
    ("a turn with one immediate", 50_000, turn),
    ("a TCP echo", 1000, echo),
];

fn main() {
    let dir = tempfile::tempdir().unwrap();
    let cheap = [
        ("watchdog", Diagnostics::new().watchdog()),
        ("and metrics", Diagnostics::new().watchdog().metrics()),
        ("ages", Diagnostics::new().ages()),
    ];
    // Last, since writing the file disturbs what follows.
    let traced = [("trace", Diagnostics::new().trace(dir.path().join("trace.json")))];
    for (settings, rounds) in [(&cheap[..], 101), (&traced, 5)] {
        WORK.into_iter().for_each(|work| compare(work, settings, rounds));
    }
}

/// Each setting takes turns with none, so that a change in the machine's speed meets both.
fn compare((name, count, start): Work, settings: &[(&str, Diagnostics)], rounds: usize) {
    let median = |measure: &dyn Fn() -> f64| {
        let mut values = Vec::from_iter((0..rounds).map(|_| measure()));
        values.sort_by(f64::total_cmp);
        values[rounds / 2]
    };
    let off = || nanos_each(Diagnostics::new(), count, start);
    print!("{name}: {:.1} ns", median(&off));
    for (setting, diagnostics) in settings {
        print!(", {setting} {:+.1}", median(&|| nanos_each(diagnostics.clone(), count, start) - off()));
    }
    println!();
}

fn nanos_each(diagnostics: Diagnostics, count: u32, start: fn(u32)) -> f64 {
    let event_loop = Builder::new().diagnostics(diagnostics).build().unwrap();
    // The first run grows the queues.
    let [_, time] = [(); 2].map(|()| {
        let began = Instant::now();
        event_loop.run(|| start(count)).unwrap();
        began.elapsed()
    });
    time.as_nanos() as f64 / f64::from(count)
}

fn turn(left: u32) {
    if left > 0 {
        set_immediate(move || turn(left - 1));
    }
}

fn echo(mut left: u32) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    TcpStream::connect(listener.local_addr().unwrap()).on_done(move |client| {
        let client = client.unwrap();
        client.send(&[7; 64]).unwrap();
        client.on_data(move |client, data| {
            left -= 1;
            if left > 0 { drop(client.send(data)) } else { client.destroy() }
        });
    });
    listener.on_connection(|listener, server| {
        server.unwrap().on_data(|server, data| drop(server.send(data)));
        listener.close();
    });
}
