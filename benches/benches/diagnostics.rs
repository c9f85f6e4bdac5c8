//! What each diagnostic adds to a callback: `cargo bench -p phaseloop-benches --bench diagnostics`.

use phaseloop::diagnostics::Diagnostics;
use phaseloop::net::{TcpListener, TcpStream};
use phaseloop::{Builder, next_tick, set_immediate, set_timeout};
use std::time::{Duration, Instant};

const ROUNDS: usize = 31;

/// A name, how many callbacks or round trips, and what starts them.
type Work = (&'static str, u32, fn(u32));

const WORK: [Work; 4] = [
    ("a tick", 50_000, |count| (0..count).for_each(|_| next_tick(|| ()))),
    ("a timer", 50_000, |count| (0..count).for_each(|_| _ = set_timeout(Duration::ZERO, || ()))),
    ("a turn with one immediate", 50_000, turn),
    ("a TCP echo", 2000, echo),
];

fn main() {
    let dir = tempfile::tempdir().unwrap();
    let settings = [
        ("off", Diagnostics::new()),
        ("watchdog", Diagnostics::new().watchdog()),
        ("and metrics", Diagnostics::new().watchdog().metrics()),
        ("ages", Diagnostics::new().ages()),
        ("trace", Diagnostics::new().trace(dir.path().join("trace.json"))),
    ];
    for (name, count, start) in WORK {
        // The settings take turns, so that a change in the machine's speed meets them all.
        let rounds = [(); ROUNDS].map(|()| settings.clone().map(|(_, setting)| nanos_each(setting, count, start)));
        let median = |of: &dyn Fn(&[f64; 5]) -> f64| {
            let mut values = rounds.each_ref().map(of);
            values.sort_by(f64::total_cmp);
            values[ROUNDS / 2]
        };
        print!("{name}: {:.1} ns", median(&|round| round[0]));
        for (column, (setting, _)) in settings.iter().enumerate().skip(1) {
            print!(", {setting} {:+.1}", median(&|round| round[column] - round[0]));
        }
        println!();
    }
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
