//! The watchdog names the line that blocks, and does not disturb it.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use axum::{Router, routing::get};
use hyper_util::client::legacy::Client;
use phaseloop::diagnostics::{Diagnostics, Report, Stall};
use phaseloop::hyper::{Connector, Executor, serve};
use phaseloop::{Loop, Worker, spawn, yield_now};
use phaseloop_tests::net::listen;
use phaseloop_tests::{Rig, apply, in_own_process, ms, named_backends, real_backends};
use std::hint::black_box;
use std::io::ErrorKind;
use std::net::UdpSocket;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};
use std::thread;

/// What has been reported. It is leaked so that closures can copy it.
#[derive(Default)]
struct Heard {
    /// The line of this file that the latest report has named.
    line: AtomicU32,
    reports: Mutex<Vec<Report>>,
}

impl Heard {
    fn is_yet_to_name(&self, line: u32) -> bool {
        self.line.load(SeqCst) != line
    }

    fn blocked(&self) -> Vec<(Stall, String)> {
        let reports = self.reports.lock().unwrap_or_else(PoisonError::into_inner);
        let blocked = |report: &Report| {
            if let Report::Blocked(stall) = report { Some((stall.clone(), report.to_string())) } else { None }
        };
        reports.iter().filter_map(blocked).collect()
    }
}

fn line_of(stall: &Stall) -> Option<u32> {
    stall.place()?.line.as_ref().filter(|(file, _)| file.ends_with("suite/stacks.rs")).map(|&(_, line)| line)
}

fn watched(rig: &Rig, threshold: u64) -> (Loop, &'static Heard) {
    let heard: &Heard = Box::leak(Box::default());
    let diagnostics = Diagnostics::new().threshold(ms(threshold)).on_report(|report| {
        let line = if let Report::Blocked(stall) = &report { line_of(stall) } else { None };
        heard.reports.lock().unwrap().push(report);
        line.into_iter().for_each(|line| heard.line.store(line, SeqCst));
    });
    (rig.builder().diagnostics(diagnostics).build().unwrap(), heard)
}

/// Blocks on the line of its call until that has been named. On a busy machine a stall may get no sample, so it tries again.
macro_rules! block_until_named {
    ($heard:expr, $work:expr) => {
        while $heard.line.load(SeqCst) != line!() {
            let began = std::time::Instant::now();
            while $heard.line.load(SeqCst) != line!() && began.elapsed().as_secs() < 3 {
                $work;
            }
            yield_now().await;
        }
    };
}

#[apply(real_backends)]
fn one_task_blocks_in_four_ways_and_each_line_is_named(rig: &Rig) {
    let ((event_loop, heard), lock) = (watched(rig, 40), Mutex::new(()));
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(ms(200))).unwrap();
    let main = async {
        block_until_named!(heard, black_box((0..10_000u64).fold(1, u64::wrapping_add)));
        block_until_named!(heard, black_box(vec![vec![0u8; 100]; 100]));
        block_until_named!(heard, assert_eq!(socket.recv(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock));
        let held = std::sync::Barrier::new(2);
        thread::scope(|scope| {
            let line = line!() + 7;
            let (lock, held) = (&lock, &held);
            scope.spawn(move || {
                let _guard = (lock.lock(), held.wait());
                phaseloop_tests::wait_until(|| !heard.is_yet_to_name(line));
            });
            held.wait();
            drop(lock.lock());
        });
    };
    event_loop.block_on(main).unwrap();
    let blocked = heard.blocked();
    let (_, text) = blocked.iter().find(|(_, text)| text.contains("socket.recv")).unwrap();
    assert!(text.lines().nth(1).unwrap().contains("suite/stacks.rs:") && text.contains("UdpSocket"), "{text}");
}

#[apply(real_backends)]
fn a_workers_line_is_named(rig: &Rig) {
    let (event_loop, heard) = watched(rig, 40);
    let main = async {
        let sleepy = async move { block_until_named!(heard, thread::sleep(ms(200))) };
        Worker::<()>::spawn(|_| drop(spawn(sleepy))).join().await
    };
    assert_eq!(event_loop.block_on(main).unwrap().unwrap(), 0);
}

#[apply(real_backends)]
fn handlers_are_told_apart_under_both_versions_of_http(rig: &Rig) {
    let (event_loop, heard) = watched(rig, 40);
    let first =
        async move || block_until_named!(heard, std::process::Command::new("sleep").arg("0.2").output().unwrap());
    let second = async move || block_until_named!(heard, thread::sleep(ms(200)));
    let main = async {
        let (listener, address) = listen();
        spawn(serve(listener, Router::new().route("/1", get(first)).route("/2", get(second))).into_future());
        for version in [1, 2] {
            let client = Client::builder(Executor).http2_only(version == 2).build::<_, String>(Connector::new());
            client.get(format!("http://{address}/{version}").parse().unwrap()).await.unwrap();
        }
    };
    event_loop.block_on(main).unwrap();
    for (stall, text) in heard.blocked() {
        assert!(!stall.site.file().contains("src/hyper"), "{text}");
    }
    assert!(heard.blocked().iter().any(|(_, text)| text.contains("called through") && text.contains("axum")));
}

#[apply(named_backends)]
fn a_thousand_stalls_in_the_allocator_and_in_short_system_calls_are_not_disturbed(rig: &Rig) {
    extern "C" fn hosts_handler(_: i32) {}
    in_own_process(&[], || {
        let (signal, handler) = (libc::SIGRTMAX() - 1, hosts_handler as *const () as libc::sighandler_t);
        // SAFETY: the handler does nothing.
        unsafe { libc::signal(signal, handler) };
        let (event_loop, heard) = watched(rig, 1);
        let main = async {
            // On a slow machine, so short a stall seldom gets a sample.
            for _ in (0..).take_while(|&stalls| stalls < 1000 || heard.line.load(SeqCst) == 0) {
                let began = std::time::Instant::now();
                while began.elapsed() < ms(3) {
                    black_box(vec![vec![0u8; 2000]; 200]);
                    let nap = libc::timespec { tv_sec: 0, tv_nsec: 1000 };
                    // SAFETY: the one pointer is to a time. Any handler would make this call fail.
                    assert_eq!(unsafe { libc::nanosleep(&nap, std::ptr::null_mut()) }, 0);
                }
                yield_now().await;
            }
        };
        event_loop.block_on(main).unwrap();
        drop(event_loop);
        assert!(heard.blocked().iter().any(|(stall, _)| line_of(stall).is_some()));
        // SAFETY: as above.
        assert_eq!(unsafe { libc::signal(signal, libc::SIG_DFL) }, handler);
    });
}
