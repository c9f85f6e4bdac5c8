//! tokio's sockets, timers and tasks on the loop's thread.

use phaseloop::diagnostics::{Diagnostics, Report};
use phaseloop::sim::Simulator;
use phaseloop::worker::Port;
use phaseloop::{Builder, Loop, Worker, current_turn, fs, immediate, set_interval, sleep, spawn, spawn_blocking};
use phaseloop_tests::net::{listen, pair};
use phaseloop_tests::{Rig, apply, every_backend, ms, on_drop, pattern, real_backends, shared};
use std::io::ErrorKind;
use std::sync::{Arc, mpsc};
use std::thread;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

fn with_tokio(rig: &Rig) -> Loop {
    rig.builder().tokio_runtime().build().unwrap()
}

#[apply(real_backends)]
fn its_sockets_talk_to_ours(rig: &Rig) {
    let main = async {
        let ((listener, address), data) = (listen(), pattern(8 << 20));
        let (mut reader, mut writer) = tokio::net::TcpStream::connect(address).await.unwrap().into_split();
        let ours = listener.accept().await.unwrap();
        spawn(async move { futures::io::copy_buf(ours.clone(), &mut ours.clone()).await });
        let mut echoed = vec![0; data.len()];
        futures::try_join!(writer.write_all(&data), reader.read_exact(&mut echoed)).unwrap();
        assert!(echoed == data);
    };
    with_tokio(rig).block_on(main).unwrap();
}

#[apply(every_backend)]
fn its_tasks_use_our_streams_files_timers_and_jobs(rig: &Rig) {
    let main = async {
        let ((mut client, mut server), home) = (pair().await, thread::current().id());
        let task = tokio::spawn(async move {
            assert_eq!(thread::current().id(), home);
            sleep(ms(2)).await;
            immediate().await;
            let (file, line) = (fs::read("Cargo.toml").await?, server.next_line().await?.unwrap());
            server.write_all(&pattern(8 << 20)).await?;
            spawn_blocking(move || (file.is_empty(), line)).await
        });
        client.write_all(b"line\n").await.unwrap();
        assert_eq!(client.read_to_end(&mut Vec::new()).await.unwrap(), 8 << 20);
        assert_eq!(task.await.unwrap().unwrap(), (false, "line".into()));
    };
    with_tokio(rig).block_on(main).unwrap();
}

#[apply(real_backends)]
fn neither_side_starves_the_other(rig: &Rig) {
    let main = async {
        let busy = spawn(async {
            loop {
                immediate().await
            }
        });
        tokio::time::sleep(ms(5)).await;
        busy.abort();
        tokio::spawn(async {
            loop {
                tokio::task::yield_now().await
            }
        });
        sleep(ms(5)).await;
        assert!(fs::read("Cargo.toml").await.is_ok());
    };
    with_tokio(rig).block_on(main).unwrap();
}

#[apply(every_backend)]
fn a_task_of_its_that_never_rests_keeps_no_wake_from_the_loop(rig: &Rig) {
    let main = async {
        let (sender, woken) = tokio::sync::oneshot::channel();
        tokio::spawn(async {
            _ = sender.send(());
            loop {
                tokio::task::yield_now().await;
            }
        });
        woken.await.unwrap();
        spawn_blocking(|| ()).await.unwrap();
    };
    with_tokio(rig).block_on(main).unwrap();
}

#[apply(real_backends)]
fn an_idle_loop_sleeps(rig: &Rig) {
    let main = async {
        let (_connection, turn) = (pair().await, current_turn());
        tokio::time::sleep(ms(50)).await;
        sleep(ms(50)).await;
        assert!(current_turn() - turn < 20);
    };
    with_tokio(rig).block_on(main).unwrap();
}

#[apply(real_backends)]
fn a_worker_has_it_too_and_a_task_that_waits_for_it_holds_the_loop(rig: &Rig) {
    let main = async {
        let worker = Worker::spawn(|parent: Port<u8, ()>| {
            spawn(async move { (tokio::time::sleep(ms(20)).await, parent.post(7)) });
        });
        assert_eq!((worker.port().recv().await, worker.join().await.unwrap()), (Some(7), 0));
    };
    with_tokio(rig).block_on(main).unwrap();
}

#[apply(every_backend)]
fn dropping_the_loop_drops_its_tasks(rig: &Rig) {
    let (event_loop, kept, was_dropped) = (with_tokio(rig), Arc::new(()), shared(false));
    let main = async {
        let (kept, ends) = (kept.clone(), pair().await);
        tokio::spawn(async move { (std::future::pending::<()>().await, kept, ends) });
        let guard = on_drop(|| was_dropped.set(tokio::runtime::Handle::try_current().is_ok()));
        set_interval(ms(1), move |_| _ = &guard);
    };
    event_loop.block_on(main).unwrap();
    drop(event_loop);
    assert_eq!((Arc::strong_count(&kept), was_dropped.get()), (1, true));
}

#[apply(real_backends)]
fn the_watchdog_sees_its_tasks_but_not_its_sleep(rig: &Rig) {
    let (sender, reports) = mpsc::channel();
    let diagnostics = Diagnostics::new().threshold(ms(400)).on_report(move |report| _ = sender.send(report));
    let main = async {
        let task = tokio::spawn(async move {
            tokio::time::sleep(ms(900)).await;
            assert!(reports.try_recv().is_err());
            reports.recv()
        });
        assert!(matches!(task.await.unwrap().unwrap(), Report::Blocked(_)));
    };
    rig.builder().diagnostics(diagnostics).tokio_runtime().build().unwrap().block_on(main).unwrap();
}

#[test]
fn the_simulator_names_a_wait_for_it() {
    let main = async { tokio::time::sleep(ms(60_000)).await };
    let error = Simulator::new().enter(|| Builder::new().tokio_runtime().build()?.block_on(main)).unwrap_err();
    assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains("wait for tokio"), "{error}");
}
