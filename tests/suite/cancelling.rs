//! A future that was polled and then dropped leaves nothing behind, and takes nothing from the next one.

use futures::{AsyncWriteExt, FutureExt};
use phaseloop::fs::{self, File};
use phaseloop::net::{BindOptions, TcpListener, TcpStream, UdpSocket};
use phaseloop::process::Command;
use phaseloop::worker::{Port, channel};
use phaseloop::{Worker, diagnostics, sleep, spawn_blocking, timeout};
use phaseloop_tests::net::{listen, pair};
use phaseloop_tests::{Rig, apply, every_backend, ms, real_backends};
use std::sync::{Arc, mpsc};

fn give_up(future: impl Future) {
    assert!(future.now_or_never().is_none(), "it has ended at once");
}

fn holders() -> usize {
    diagnostics::holders().iter().count()
}

#[apply(every_backend)]
fn a_connect_lets_go_of_the_loop(rig: &Rig) {
    rig.block_on(async {
        let listener = TcpListener::bind_with("127.0.0.1:0", &BindOptions::new().backlog(1)).unwrap();
        let (address, before) = (listener.local_addr().unwrap(), holders());
        (0..8).for_each(|_| give_up(TcpStream::connect(address)));
        assert_eq!(holders(), before);
    });
}

#[apply(every_backend)]
fn the_next_wait_gets_the_input(rig: &Rig) {
    rig.block_on(async {
        let ((listener, address), udp) = (listen(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let (sender, receiver) = channel::<u8, ()>();
        give_up(listener.accept());
        give_up(udp.recv_from());
        give_up(receiver.recv());
        let client = TcpStream::connect(address).await.unwrap();
        udp.send_to(b"datagram", udp.local_addr().unwrap()).await.unwrap();
        sender.post(7).unwrap();
        sleep(ms(5)).await;
        assert_eq!(listener.accept().await.unwrap().peer_addr().unwrap(), client.local_addr().unwrap());
        assert_eq!(udp.recv_from().await.unwrap().0, b"datagram");
        assert_eq!(receiver.recv().await, Some(7));
    });
}

#[apply(every_backend)]
fn half_a_line_or_a_text_is_kept(rig: &Rig) {
    rig.block_on(async {
        let (mut client, mut server) = pair().await;
        client.write_all(b"one\r\ntw").await.unwrap();
        assert_eq!(server.next_line().await.unwrap().unwrap(), "one");
        assert!(timeout(ms(5), server.next_line()).await.is_err());
        assert!(timeout(ms(5), server.read_to_string(&mut String::new())).await.is_err());
        client.write_all(b"o\nthree").await.unwrap();
        client.end();
        for line in [Some("two"), Some("three"), None] {
            assert_eq!(server.next_line().await.unwrap().as_deref(), line);
        }
    });
}

#[apply(every_backend)]
fn a_read_of_a_file_leaves_its_bytes_and_a_write_is_still_made(rig: &Rig) {
    let dir = tempfile::tempdir().unwrap();
    rig.block_on(async {
        let file = File::create_new(dir.path().join("file")).await.unwrap();
        give_up(file.write_at(0, "abcdef"));
        give_up(file.read_next(2));
        give_up(file.read_next(2));
        assert_eq!(file.read_next(2).await.unwrap(), b"ab");
        assert_eq!(fs::read(dir.path().join("file")).await.unwrap(), b"abcdef");
    });
}

#[apply(every_backend)]
fn a_workers_error_is_left_for_the_next_join(rig: &Rig) {
    rig.block_on(async {
        let worker = Worker::spawn(|parent: Port<(), ()>| parent.on_message(|_, ()| panic!("on purpose")));
        give_up(worker.join());
        worker.port().post(()).unwrap();
        assert!(worker.join().await.unwrap_err().to_string().contains("on purpose"));
    });
}

#[apply(real_backends)]
fn a_queued_job_is_dropped_and_a_running_one_does_not_hold_the_loop(rig: &Rig) {
    let ((release, released), (has_started, started), captured) =
        (mpsc::channel::<()>(), mpsc::channel(), Arc::new(()));
    let main = || {
        let running = spawn_blocking(move || (has_started.send(()), released.recv()));
        started.recv().unwrap();
        let kept = captured.clone();
        give_up(spawn_blocking(move || kept));
        assert_eq!(Arc::strong_count(&captured), 1);
        give_up(running);
    };
    rig.builder().job_threads(1).build().unwrap().run(main).unwrap();
    drop(release);
}

#[apply(phaseloop_tests::unix_only)]
#[because = "it gives a child a descriptor"]
#[apply(real_backends)]
fn the_output_of_a_child_lets_go_of_the_loop(rig: &Rig) {
    let (input, _kept_open) = std::io::pipe().unwrap();
    rig.run(|| give_up(Command::new("cat").descriptor(0, input).output()));
}
