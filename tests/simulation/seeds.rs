//! What a seed may change, and what it may not.

use futures::future::join_all;
use futures::{AsyncBufReadExt, AsyncWriteExt};
use phaseloop::sim::{Settings, Simulator, explore};
use phaseloop::worker::Port;
use phaseloop::{Worker, block_on, fs, now, run, set_immediate, set_timeout, sleep, spawn, spawn_blocking};
use phaseloop_tests::net::{pair, read_all};
use phaseloop_tests::{Log, ms, pattern};
use std::collections::BTreeSet;
use std::time::Duration;

/// The distinct things that a program says under 300 seeds.
fn outputs(main: impl Fn(Log)) -> Vec<String> {
    let log = Log::default();
    let output = |seed| {
        Simulator::seeded(seed, Settings::new()).enter(|| run(|| main(log))).unwrap();
        log.take().join(" ")
    };
    Vec::from_iter(BTreeSet::from_iter((0..300).map(output)))
}

fn timeout_against_immediate(log: Log) {
    set_timeout(ms(0), log.says("timeout"));
    set_immediate(log.says("immediate"));
}

#[test]
fn orders_that_node_leaves_open_all_show_and_no_others() {
    assert_eq!(outputs(timeout_against_immediate), ["immediate timeout", "timeout immediate"]);
    let in_poll = |log| fs::read("Cargo.toml").on_done(move |_| timeout_against_immediate(log));
    assert_eq!(outputs(in_poll), ["immediate timeout"]);
    let stats = |log: Log| (1..=3).for_each(|number| fs::metadata(".").on_done(move |_| log.say(number)));
    assert_eq!(outputs(stats), ["1 2 3", "1 3 2", "2 1 3", "2 3 1", "3 1 2", "3 2 1"]);
}

/// Uses a bit of everything, and says when each thing happened.
fn trace(seed: u64) -> String {
    let (log, simulator) = (Log::default(), Simulator::seeded(seed, Settings::new()));
    let note = move |what: &str| log.say(format!("{what}@{}", Simulator::current().unwrap().elapsed().as_micros()));
    let main = || {
        fs::write("file", "x").on_done(move |_| note("write"));
        spawn_blocking(|| ()).on_done(move |_| note("job"));
        set_timeout(ms(1), move || note("timer"));
        Worker::spawn(|parent: Port<(), ()>| parent.post(()).unwrap()).port().on_message(move |_, ()| note("message"));
        spawn(async move {
            let (client, mut server) = pair().await;
            client.send(&pattern(100)).unwrap();
            note(&server.fill_buf().await.unwrap().len().to_string());
        });
    };
    simulator.enter(|| run(main)).unwrap();
    log.take().join(" ")
}

#[test]
fn a_seed_means_the_same_on_every_run_and_machine() {
    let traces = || Vec::from_iter((0..200).map(trace));
    assert_eq!(traces(), traces());
    assert!(BTreeSet::from_iter(traces()).len() > 150);
    assert_eq!(trace(7), "job@26 write@49 100@213 message@385 timer@1720");
}

#[test]
fn streams_and_ports_keep_their_order_and_timers_are_never_early() {
    explore(|| {
        block_on(async {
            let began = now();
            let timers = join_all([3, 1, 2].map(async |delay| {
                sleep(ms(delay)).await;
                assert!(began.elapsed() >= ms(delay));
            }));
            timers.await;
            let worker = Worker::spawn(|parent: Port<u8, ()>| (0..5).for_each(|n| parent.post(n).unwrap()));
            let (mut client, server) = pair().await;
            while let Some(number) = worker.port().recv().await {
                client.write_all(&[number; 3]).await.unwrap();
            }
            drop(client);
            assert!(read_all(server).await.into_iter().eq((0..15).map(|place| place / 3)));
        })
    });
}

#[test]
fn an_hour_of_timers_and_a_busy_wait_both_end() {
    let (simulator, hour) = (Simulator::seeded(1, Settings::new()), Duration::from_secs(3600));
    let main = async {
        let began = now();
        while began.elapsed() < ms(500) {}
        while began.elapsed() < hour {
            sleep(ms(1000)).await;
        }
    };
    simulator.enter(|| block_on(main)).unwrap();
    assert!((hour..hour + ms(1100)).contains(&simulator.elapsed()));
}
