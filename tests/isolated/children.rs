//! What children have to do with the whole process: only ours are reaped, and none takes on its signal settings.

use crate::fail;
use futures::future::try_join_all;
use nix::sys::signal::{SIGTERM, SigSet};
use phaseloop::process::{Command, ExitStatus, Stdio};
use phaseloop::signal::Signal;
use phaseloop::sleep;
use phaseloop_tests::{Rig, apply, in_own_process, ms, real_backends};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The children of this process that have not been reaped, dead or alive.
fn unreaped() -> Vec<u32> {
    let parent = format!("PPid:\t{}\n", std::process::id());
    let ids = std::fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    ids.filter(|id| std::fs::read_to_string(format!("/proc/{id}/status")).is_ok_and(|text| text.contains(&parent)))
        .collect()
}

fn a_hundred_exit_together(rig: &Rig) {
    let host_heard = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(libc::SIGCHLD, host_heard.clone()).unwrap();
    let mut hosts_own = std::process::Command::new("sh").args(["-c", "exit 42"]).spawn().unwrap();
    rig.block_on(async {
        let start = |code| Command::new("sh").arg("-c").arg(format!("read x; exit {code}")).stdin(Stdio::Piped).spawn();
        let mut children: Vec<_> = (0..100).map(|code| start(code).unwrap()).collect();
        let inputs: Vec<_> = children.iter_mut().map(|child| child.stdin.take()).collect();
        children.truncate(50);
        drop(inputs);
        let statuses = try_join_all(children.iter().map(|child| child.wait())).await.unwrap();
        assert_eq!(statuses, Vec::from_iter((0..50).map(ExitStatus::Code)));
        while unreaped() != [hosts_own.id()] {
            sleep(ms(5)).await;
        }
        Command::new("sleep").arg("0.05").spawn().unwrap();
    });
    assert_eq!(hosts_own.wait().unwrap().code(), Some(42));
    assert!(host_heard.load(Ordering::SeqCst));
    // The last one has outlived its loop.
    while !unreaped().is_empty() {
        std::thread::sleep(ms(5));
    }
}

#[apply(real_backends)]
fn each_exit_is_reported_and_the_hosts_child_is_left_alone(rig: &Rig) {
    in_own_process(&[], || a_hundred_exit_together(rig));
}

#[apply(real_backends)]
fn that_holds_without_pidfds_too(rig: &Rig) {
    in_own_process(&[], || {
        fail(&[libc::SYS_pidfd_open], libc::ENOSYS);
        a_hundred_exit_together(rig);
    });
}

/// The signal is sent before the input ends, so a child that does not hear it exits with 0.
fn assert_ends_a_child(rig: &Rig, signal: Signal) {
    let status = rig.block_on(async {
        let mut child = Command::new("cat").stdin(Stdio::Piped).spawn().unwrap();
        child.kill(signal).unwrap();
        child.stdin = None;
        child.wait().await.unwrap()
    });
    assert_eq!(status, ExitStatus::Signal(signal));
}

#[apply(real_backends)]
fn a_child_hears_a_signal_that_we_ignore(rig: &Rig) {
    in_own_process(&[], || {
        // SAFETY: this installs no handler.
        unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
        assert_ends_a_child(rig, Signal::Hup);
        signal_hook::low_level::raise(libc::SIGHUP).unwrap();
    });
}

#[apply(real_backends)]
fn a_child_hears_a_signal_that_we_block(rig: &Rig) {
    in_own_process(&[], || {
        SigSet::from(SIGTERM).thread_block().unwrap();
        assert_ends_a_child(rig, Signal::Term);
        assert!(SigSet::thread_get_mask().unwrap().contains(SIGTERM));
    });
}
