//! Signals, which belong to the whole process.

use futures::StreamExt;
use phaseloop::signal::{self, Signal};
use phaseloop::{Worker, fs, next_tick, process, set_immediate, sleep};
use phaseloop_tests::{Rig, apply, in_own_process, ms, own_process_status, real_backends};
use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The handler has run by the time this returns, so the kernel merges none.
fn raise(signal: i32) {
    signal_hook::low_level::raise(signal).unwrap();
}

#[apply(real_backends)]
fn a_signal_comes_last_in_poll(rig: &Rig) {
    in_own_process(&[], || {
        let log = rig.log;
        rig.run(|| {
            signal::listen([Signal::Usr2]).unwrap().on_signal(move |_, signal| {
                log.say_phase(signal);
                next_tick(log.says("tick"));
            });
            raise(libc::SIGUSR2);
            log.say("sent");
            fs::metadata(".").on_done(move |_| log.say("stat"));
            set_immediate(log.says("immediate"));
            rig.busy()(500);
        });
        log.expect(&["sent", "stat", "SIGUSR2 in poll", "tick", "immediate"]);
    });
}

#[apply(real_backends)]
fn each_catch_is_delivered_once_and_in_order(rig: &Rig) {
    in_own_process(&[], || {
        rig.block_on(async {
            let both = signal::listen([Signal::Usr1, Signal::Usr2, Signal::Usr1]).unwrap();
            let second = signal::listen([Signal::Usr2]).unwrap();
            [libc::SIGUSR2, libc::SIGUSR1, libc::SIGUSR1, libc::SIGUSR2].into_iter().for_each(raise);
            let heard: Vec<_> = both.clone().take(4).collect().await;
            assert_eq!(heard, [Signal::Usr2, Signal::Usr1, Signal::Usr1, Signal::Usr2]);
            assert_eq!(second.take(2).collect::<Vec<_>>().await, [Signal::Usr2; 2]);
            assert!(phaseloop::timeout(ms(20), both.recv()).await.is_err());

            process::kill(std::process::id(), Signal::Usr2).unwrap();
            assert_eq!(both.recv().await.unwrap(), Signal::Usr2);
            both.close();
            both.close();
            assert_eq!(both.recv().await.unwrap_err().kind(), ErrorKind::NotConnected);
        });
    });
}

#[apply(real_backends)]
fn the_default_action_returns_with_the_last_listener(rig: &Rig) {
    let (status, output) = own_process_status(&[], || {
        rig.block_on(async {
            let [first, second] = [(); 2].map(|()| signal::listen([Signal::Term]).unwrap());
            drop(first);
            raise(libc::SIGTERM);
            println!("handled {}", second.recv().await.unwrap());
            second.close();
            raise(libc::SIGTERM);
        });
    });
    assert!(output.contains("handled SIGTERM"), "{output}");
    assert_eq!(status.signal(), Some(libc::SIGTERM));
}

#[apply(real_backends)]
fn a_listener_holds_the_loop_only_if_told_to(rig: &Rig) {
    in_own_process(&[], || {
        let log = rig.log;
        rig.run(|| signal::listen([Signal::Usr1]).unwrap().on_signal(|_, _| unreachable!()));
        rig.run(|| {
            let signals = signal::listen([Signal::Usr1]).unwrap();
            signals.set_ref(true);
            signals.on_signal(move |signals, signal| {
                log.say(signal);
                signals.close();
            });
            phaseloop::set_timeout(ms(20), || raise(libc::SIGUSR1)).set_ref(false);
        });
        log.expect(&["SIGUSR1"]);
    });
}

#[apply(real_backends)]
fn every_loop_and_the_hosts_own_handler_hear_it(rig: &Rig) {
    in_own_process(&[], || {
        let host_heard = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register(libc::SIGHUP, host_heard.clone()).unwrap();
        rig.block_on(async {
            let signals = signal::listen([Signal::Hup]).unwrap();
            let worker = Worker::<(), Option<Signal>>::spawn(|parent| {
                let signals = signal::listen([Signal::Hup]).unwrap();
                signals.set_ref(true);
                parent.post(None).unwrap();
                phaseloop::spawn(async move { parent.post(signals.recv().await.ok()) });
            });
            assert_eq!(worker.port().recv().await, Some(None));
            raise(libc::SIGHUP);
            assert_eq!(signals.recv().await.unwrap(), Signal::Hup);
            assert_eq!(worker.port().recv().await, Some(Some(Signal::Hup)));
        });
        assert!(host_heard.swap(false, Ordering::SeqCst));
        raise(libc::SIGHUP);
        assert!(host_heard.load(Ordering::SeqCst));
    });
}

#[apply(real_backends)]
fn a_flood_starves_no_timer(rig: &Rig) {
    in_own_process(&[], || {
        rig.block_on(async {
            signal::listen([Signal::Usr1]).unwrap().on_signal(|_, _| raise(libc::SIGUSR1));
            (0..100_000).for_each(|_| raise(libc::SIGUSR1));
            sleep(ms(10)).await;
        });
    });
}

#[apply(phaseloop_tests::every_backend)]
fn what_cannot_be_caught_is_refused_by_name(rig: &Rig) {
    in_own_process(&[], || {
        rig.block_on(async {
            for refused in [Signal::Kill, Signal::Stop, Signal::Segv, Signal::Bus] {
                let error = signal::listen([Signal::Int, refused]).unwrap_err();
                assert_eq!(error.to_string(), format!("cannot listen for {refused}: it cannot be caught"));
            }
        });
    });
}
