//! The kernel says no, or interrupts.

use crate::{fail, intercept};
use futures::AsyncWriteExt;
use phaseloop::net::UdpSocket;
use phaseloop::os::unix::Descriptor;
use phaseloop::stream::PipeStream;
use phaseloop::{Backend, Builder, Loop, Worker, fs, sleep, spawn_blocking};
use phaseloop_tests::net::with_blocking_peer;
use phaseloop_tests::{Rig, apply, in_own_process, ms, real_backends};
use rustix::process::{Resource, Rlimit, Uid, setrlimit};
use std::io::{ErrorKind, IoSlice};
use std::sync::atomic::{AtomicBool, Ordering};

fn set_signal_action(signal: i32, action: libc::sighandler_t) {
    // SAFETY: the action is one of the constants, or a handler that does nothing.
    assert_ne!(unsafe { libc::signal(signal, action) }, libc::SIG_ERR);
}

#[test]
fn where_io_uring_is_forbidden_auto_falls_back_and_says_why() {
    in_own_process(&[], || {
        for (errno, cause) in [(libc::EPERM, "forbidden"), (libc::ENOSYS, "lacks"), (libc::ENOMEM, "ulimit -l")] {
            fail(&[libc::SYS_io_uring_setup], errno);
            let event_loop = Loop::new().unwrap();
            assert_eq!(event_loop.backend_name(), "epoll");
            let [passed_over] = event_loop.passed_over() else { panic!("{event_loop:?}") };
            assert_eq!(passed_over.backend, Backend::IoUring);
            assert!(passed_over.reason.to_string().contains(cause), "{passed_over}");
            let by_name = Builder::new().backend(Backend::IoUring).build().unwrap_err();
            assert_eq!(by_name.to_string(), passed_over.to_string());
        }
    });
}

#[test]
fn a_ring_that_can_be_made_but_not_entered_is_passed_over_too() {
    in_own_process(&[], || {
        fail(&[libc::SYS_io_uring_enter], libc::EPERM);
        assert_eq!(Loop::new().unwrap().backend_name(), "epoll");
    });
}

#[test]
fn a_backend_named_by_the_variable_never_falls_back() {
    in_own_process(&[("PHASELOOP_BACKEND", "io_uring")], || {
        fail(&[libc::SYS_io_uring_setup], libc::EPERM);
        let error = Loop::new().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::PermissionDenied);
        assert!(error.to_string().starts_with("PHASELOOP_BACKEND: the iouring backend is not available"), "{error}");
    });
}

#[test]
fn asking_for_epoll_makes_no_io_uring_call() {
    in_own_process(&[("PHASELOOP_BACKEND", "epoll")], || {
        let calls = [libc::SYS_io_uring_setup, libc::SYS_io_uring_enter, libc::SYS_io_uring_register];
        intercept(&calls, seccompiler::SeccompAction::KillProcess);
        assert!(!phaseloop::block_on(async { fs::read("Cargo.toml").await }).unwrap().unwrap().is_empty());
    });
}

#[apply(real_backends)]
fn a_pool_that_cannot_start_a_thread_gives_an_error_or_makes_do(rig: &Rig) {
    in_own_process(&[], || {
        rig.block_on(async {
            fs::metadata(".").await.unwrap();
            fail(&[libc::SYS_clone, libc::SYS_clone3], libc::EAGAIN);
            let error = spawn_blocking(|| ()).await.unwrap_err();
            assert!(error.to_string().starts_with("cannot start a phaseloop-job thread"), "{error}");
            futures::future::try_join_all((0..20).map(|_| fs::metadata("."))).await.unwrap();
            let worker = Worker::<()>::spawn(|_| unreachable!());
            let error = worker.join().await.unwrap_err();
            assert!(error.to_string().starts_with("cannot run the worker"), "{error}");
            assert_eq!(worker.port().recv().await, None);
        });
    });
}

#[apply(real_backends)]
fn signals_neither_fail_a_wait_nor_make_a_timer_early(rig: &Rig) {
    extern "C" fn ignore(_: i32) {}
    in_own_process(&[], || {
        set_signal_action(libc::SIGUSR1, ignore as *const () as _);
        // SAFETY: it has no preconditions.
        let (this_thread, is_over) = (unsafe { libc::pthread_self() }, AtomicBool::new(false));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over.load(Ordering::SeqCst) {
                    // SAFETY: that thread is waiting for this scope.
                    unsafe { libc::pthread_kill(this_thread, libc::SIGUSR1) };
                    std::thread::sleep(ms(1));
                }
            });
            let elapsed = rig.stopwatch();
            let slept = rig.build().block_on(async { sleep(ms(100)).await }).map(|()| elapsed());
            is_over.store(true, Ordering::SeqCst);
            assert!(slept.unwrap() >= ms(100));
        });
    });
}

#[apply(real_backends)]
fn writing_to_a_peer_that_has_gone_raises_no_sigpipe(rig: &Rig) {
    in_own_process(&[], || {
        set_signal_action(libc::SIGPIPE, libc::SIG_DFL);
        rig.block_on(async {
            let ((plain, _), (mut vectored, _)) = (with_blocking_peer().await, with_blocking_peer().await);
            sleep(ms(5)).await;
            while plain.send(b"x").is_ok() {}
            while vectored.write_vectored(&[IoSlice::new(b"x"); 2]).await.is_ok() {}
            assert_eq!(plain.send(b"x").unwrap_err().kind(), ErrorKind::BrokenPipe);

            let (queued, peer) = with_blocking_peer().await;
            peer.shutdown(std::net::Shutdown::Write).unwrap();
            queued.send(&vec![0; 24 << 20]).unwrap();
            sleep(ms(5)).await;
            drop(peer);
            assert_eq!(queued.flushed().await.unwrap_err().kind(), ErrorKind::BrokenPipe);

            let without_reader = || std::io::pipe().unwrap().1;
            let pipe = PipeStream::from_fd(without_reader()).unwrap();
            assert_eq!(pipe.send(b"x").unwrap_err().kind(), ErrorKind::BrokenPipe);
            let file = fs::File::from_fd(without_reader()).unwrap();
            assert_eq!(file.write_next("x").await.unwrap_err().kind(), ErrorKind::BrokenPipe);
        });
    });
}

#[apply(real_backends)]
fn a_short_write_is_not_success(rig: &Rig) {
    in_own_process(&[], || {
        let dir = tempfile::tempdir().unwrap();
        set_signal_action(libc::SIGXFSZ, libc::SIG_IGN);
        setrlimit(Resource::Fsize, Rlimit { current: Some(1000), maximum: Some(1000) }).unwrap();
        let (path, data) = (|name| dir.path().join(name), [0; 2000]);
        let results = rig.block_on(async {
            [
                fs::write(path("write"), data).await,
                fs::append(path("append"), data).await,
                fs::blocking::write(path("blocking"), data),
                fs::File::create(path("next")).await.unwrap().write_next(data).await,
                fs::File::create(path("at")).await.unwrap().write_at(0, data).await,
                fs::File::create(path("traits")).await.unwrap().write_all(&data).await,
            ]
        });
        assert_eq!(results.map(|written| written.unwrap_err().kind()), [ErrorKind::FileTooLarge; 6]);
    });
}

#[apply(real_backends)]
fn a_loop_keeps_no_privileges_that_the_process_has_dropped(rig: &Rig) {
    if !rustix::process::geteuid().is_root() {
        return phaseloop_tests::say_skipped("it needs root");
    }
    in_own_process(&[], || {
        let secret = tempfile::NamedTempFile::new().unwrap();
        let set_user = |user: Uid| {
            // SAFETY: it has no preconditions. Unlike the system call, it changes every thread.
            assert_eq!(unsafe { libc::seteuid(user.as_raw()) }, 0);
        };
        rig.block_on(async {
            fs::read(secret.path()).await.unwrap();
            set_user(Uid::from_raw(65534));
            assert_eq!(fs::read(secret.path()).await.unwrap_err().kind(), ErrorKind::PermissionDenied);
            assert_eq!(fs::File::open(secret.path()).await.unwrap_err().kind(), ErrorKind::PermissionDenied);
            set_user(Uid::ROOT);
        });
    });
}

/// Loopback never runs out of room, so the kernel is made to say that it has.
#[apply(real_backends)]
fn datagrams_that_find_no_room_wait_and_each_reports_once(rig: &Rig) {
    in_own_process(&[], || {
        rig.block_on(async {
            let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
            let address = socket.local_addr().unwrap();
            fail(&[libc::SYS_sendto, libc::SYS_sendmsg], libc::EAGAIN);
            let sends = ["one", "three"].map(|text| socket.send_to(text.as_bytes(), address));
            sleep(ms(5)).await;
            assert_eq!(socket.unsent(), 8);
            assert_eq!(socket.try_send_to(b"x", address).unwrap_err().kind(), ErrorKind::WouldBlock);
            let too_late = socket.send_to(b"x", address);
            // The newest filter wins.
            fail(&[libc::SYS_sendto, libc::SYS_sendmsg], libc::EPERM);
            for send in sends.into_iter().chain([too_late]) {
                assert_eq!(send.await.unwrap_err().kind(), ErrorKind::PermissionDenied);
            }
            fail(&[libc::SYS_sendto, libc::SYS_sendmsg], libc::EAGAIN);
            let abandoned = socket.send_to(b"x", address);
            socket.close();
            assert_eq!(abandoned.await.unwrap_err().kind(), ErrorKind::NotConnected);
            assert_eq!(socket.unsent(), 0);
        });
    });
}
