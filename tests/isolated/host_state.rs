//! Children and signals work whatever the host has set, and a fork harms nothing.

use futures::AsyncWriteExt;
use phaseloop::os::unix::UnixListener;
use phaseloop::process::{self, Command};
use phaseloop::signal::{self, Signal};
use phaseloop::sleep;
use phaseloop_tests::net::pair;
use phaseloop_tests::{Rig, apply, in_own_process, ms, open_descriptors, real_backends, wait_until};
use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

fn set_action(signal: i32, action: libc::sighandler_t) {
    // SAFETY: the action is no handler.
    unsafe { libc::signal(signal, action) };
}

#[apply(real_backends)]
fn a_childs_status_is_known_although_sigchld_is_ignored(rig: &Rig) {
    in_own_process(&[], || {
        set_action(libc::SIGCHLD, libc::SIG_IGN);
        let output = rig.block_on(async { Command::new("sh").args(["-c", "exit 3"]).output().await });
        assert_eq!(output.unwrap().status.code(), Some(3));
    });
}

#[apply(real_backends)]
fn a_failed_start_is_reported_whichever_descriptors_the_child_gets(rig: &Rig) {
    in_own_process(&[], || {
        rig.block_on(async {
            for number in 3..40 {
                let null = std::fs::File::open("/dev/null").unwrap();
                let started = Command::new("./missing").descriptor(number, null).spawn();
                assert_eq!(started.unwrap_err().kind(), ErrorKind::NotFound, "{number}");
            }
        });
    });
}

#[apply(real_backends)]
fn a_later_listener_and_a_later_handler_of_the_hosts_work(rig: &Rig) {
    in_own_process(&[], || {
        for action in [libc::SIG_DFL, libc::SIG_IGN, libc::SIG_DFL] {
            set_action(libc::SIGTERM, action);
            rig.block_on(async {
                let signals = signal::listen([Signal::Term]).unwrap();
                process::kill(std::process::id(), Signal::Term).unwrap();
                assert_eq!(signals.recv().await.unwrap(), Signal::Term);
            });
        }
        let heard = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register(libc::SIGTERM, heard.clone()).unwrap();
        signal_hook::low_level::raise(libc::SIGTERM).unwrap();
        assert!(heard.load(SeqCst));
    });
}

#[apply(real_backends)]
fn after_a_fork_the_old_loop_says_why_not_and_the_parent_goes_on(rig: &Rig) {
    in_own_process(&[], || {
        let (event_loop, dir) = (rig.build(), tempfile::tempdir().unwrap());
        let path = dir.path().join("socket");
        let ((mut client, mut server), listener) =
            event_loop.block_on(async { (pair().await, UnixListener::bind(&path).unwrap()) }).unwrap();
        event_loop.block_on(async { sleep(ms(1)).await }).unwrap();
        // SAFETY: the other threads only wait, and the child ends without returning.
        let child = unsafe { libc::fork() };
        if child == 0 {
            let says_why = event_loop
                .block_on(async { sleep(ms(1)).await })
                .is_err_and(|error| error.to_string().contains("fork"));
            drop((client, server, listener, event_loop));
            let can_start_anew = rig.build().block_on(async { pair().await }).is_ok();
            // SAFETY: it has no precondition.
            unsafe { libc::_exit(i32::from(!(says_why && can_start_anew))) };
        }
        let mut status = -1;
        // SAFETY: the pointer is to a number.
        assert_eq!((unsafe { libc::waitpid(child, &mut status, 0) }, status), (child, 0));
        let line = event_loop.block_on(async { client.write_all(b"alive\n").await.and(server.next_line().await) });
        assert_eq!(line.unwrap().unwrap().unwrap(), "alive");
        assert!(path.exists());
    });
}

#[apply(real_backends)]
fn a_worker_that_has_exited_holds_no_descriptor(rig: &Rig) {
    in_own_process(&[], || {
        rig.block_on(async {
            let (before, worker) = (open_descriptors(), phaseloop::Worker::<()>::spawn(drop));
            worker.join().await.unwrap();
            wait_until(|| open_descriptors() == before);
        });
    });
}

#[apply(real_backends)]
fn a_loop_that_has_ended_interrupts_no_later_call(rig: &Rig) {
    let release = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap();
    if rig.backend() == phaseloop::Backend::IoUring && ["6.1.", "6.2."].iter().any(|old| release.starts_with(old)) {
        return phaseloop_tests::say_skipped("before Linux 6.3, a ring is closed with its loop");
    }
    in_own_process(&[], || {
        let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_read_timeout(Some(ms(100))).unwrap();
        drop(rig.block_on(pair()));
        assert_eq!(socket.recv(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);
    });
}
