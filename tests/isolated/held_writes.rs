//! Replies to many connections at once, which io_uring sends together. No one can tell but by the time.

use phaseloop::net::TcpStream;
use phaseloop::stream::Flow;
use phaseloop::{Loop, Wait};
use phaseloop_tests::net::with_blocking_peer;
use phaseloop_tests::{
    Rig, Variant, apply, in_own_process, open_descriptors, own_process_status, pattern, real_backends, shared,
};
use std::io::{ErrorKind, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::OnceLock;
use std::{net, process, thread};

const CROWD: usize = 12;

struct Crowd {
    streams: Vec<TcpStream>,
    peers: &'static [net::TcpStream],
}

impl Crowd {
    /// Each has made its first write, which is never held.
    fn on(event_loop: &Loop) -> Self {
        let gather = async {
            let (mut streams, mut peers) = (Vec::new(), Vec::new());
            for _ in 0..CROWD {
                let (stream, mut peer) = with_blocking_peer().await;
                stream.set_nodelay(true).and(peer.set_nodelay(true)).unwrap();
                stream.send(b".").and_then(|_| peer.read_exact(&mut [0])).unwrap();
                streams.push(stream);
                peers.push(peer);
            }
            Self { streams, peers: peers.leak() }
        };
        event_loop.block_on(gather).inspect(|_| settle(event_loop)).unwrap()
    }

    /// All peers ask at once. `answer` gets how many came before it, and the stream's number.
    fn ask(&self, event_loop: &Loop, answer: impl Fn(usize, usize, &TcpStream) + 'static) {
        let (answer, answered) = (Rc::new(answer), shared(0));
        let listen = || {
            for (number, stream) in self.streams.iter().enumerate() {
                let answer = answer.clone();
                stream.on_data(move |stream, _| {
                    answer(answered.replace(answered.get() + 1), number, stream);
                    if answered.get() == CROWD {
                        phaseloop::exit(0);
                    }
                });
                (&self.peers[number]).write_all(b"?").unwrap();
            }
        };
        event_loop.run(listen).unwrap();
    }
}

/// Lets the loop deal with all that has happened.
fn settle(event_loop: &Loop) {
    (0..10).for_each(|_| _ = event_loop.turn(Wait::No).unwrap());
}

/// What has reached a peer by now.
fn arrived(mut peer: &net::TcpStream) -> Vec<u8> {
    let mut data = Vec::new();
    peer.set_nonblocking(true).unwrap();
    _ = peer.read_to_end(&mut data);
    peer.set_nonblocking(false).map(|()| data).unwrap()
}

fn replies_at(peers: &[net::TcpStream]) -> usize {
    peers.iter().map(|peer| arrived(peer).len()).sum()
}

fn reply(stream: &TcpStream) {
    stream.send(b"!").unwrap();
}

#[apply(real_backends)]
fn only_a_ring_holds_writes_and_only_if_it_may(rig: &Rig) {
    for is_allowed in [true, false] {
        let (event_loop, was_held) = (rig.builder().batch_writes(is_allowed).build().unwrap(), shared(false));
        let crowd = Crowd::on(&event_loop);
        for _ in 0..20 {
            crowd.ask(&event_loop, move |_, number, stream| {
                reply(stream);
                was_held.set(arrived(&crowd.peers[number]).is_empty() || was_held.get());
            });
            replies_at(crowd.peers);
        }
        assert_eq!(was_held.get(), is_allowed && matches!(rig.variant, Variant::IoUring | Variant::TinyRings));
    }
}

#[apply(real_backends)]
fn small_and_large_writes_to_several_streams_keep_their_order(rig: &Rig) {
    const LENGTHS: [usize; 7] = [1, 700, 3, 20_000, 4096, 5, 9];
    let event_loop = rig.build();
    let (crowd, sent) = (Crowd::on(&event_loop), [(); CROWD].map(|()| shared(0)));
    let (streams, data) = (crowd.streams.clone(), pattern(1 << 20));
    crowd.ask(&event_loop, move |_, number, _| {
        for (step, len) in LENGTHS.into_iter().enumerate() {
            let to = (number + step / 2 % 2) % CROWD;
            streams[to].send(&data[sent[to].replace(sent[to].get() + len)..][..len]).unwrap();
        }
    });
    for mut peer in crowd.peers {
        let mut received = vec![0; LENGTHS.iter().sum()];
        peer.read_exact(&mut received).unwrap();
        assert!(received == pattern(1 << 20)[..received.len()]);
    }
}

#[apply(real_backends)]
fn a_callback_can_block_until_the_peer_has_its_reply(rig: &Rig) {
    let event_loop = rig.build();
    let crowd = Crowd::on(&event_loop);
    crowd.ask(&event_loop, move |_, number, stream| {
        reply(stream);
        (&crowd.peers[number]).read_exact(&mut [0]).unwrap();
    });
}

#[apply(real_backends)]
fn replies_have_left_when_the_loop_stops_or_unwinds(rig: &Rig) {
    for interrupt in [|| phaseloop::exit(0), || panic!("on purpose")] {
        let event_loop = rig.build();
        let crowd = Crowd::on(&event_loop);
        let answer = move |before, _, stream: &TcpStream| (reply(stream), (before == 2).then(interrupt)).0;
        _ = catch_unwind(AssertUnwindSafe(|| crowd.ask(&event_loop, answer)));
        assert_eq!(replies_at(crowd.peers), 3);
    }
}

#[apply(real_backends)]
fn a_reply_comes_before_the_end_or_the_close_that_follows_it(rig: &Rig) {
    for finish in [TcpStream::end, TcpStream::destroy] {
        let event_loop = rig.build();
        let crowd = Crowd::on(&event_loop);
        crowd.ask(&event_loop, move |_, _, stream| (reply(stream), finish(stream)).0);
        settle(&event_loop);
        crowd.peers.iter().for_each(|peer| assert_eq!(std::io::read_to_string(peer).unwrap(), "!"));
    }
}

#[apply(real_backends)]
fn a_reply_to_a_peer_that_has_reset_breaks_its_stream(rig: &Rig) {
    let (event_loop, errors) = (rig.build(), shared(0));
    let crowd = Crowd::on(&event_loop);
    for stream in &crowd.streams {
        stream.on_end(|_| panic!("that was no clean end"));
        stream.on_error(move |_, error| {
            assert_eq!(error.kind(), ErrorKind::ConnectionReset);
            errors.update(|errors| errors + 1);
        });
    }
    crowd.ask(&event_loop, move |_, number, stream| {
        rustix::net::connect_unspec(&crowd.peers[number]).unwrap();
        _ = stream.send(b"!");
    });
    event_loop.run(|| ()).unwrap();
    assert_eq!(errors.get(), CROWD);
}

#[apply(real_backends)]
fn a_reset_that_the_loop_has_heard_of_fails_the_write_itself(rig: &Rig) {
    let event_loop = rig.build();
    let (crowd, (paused, mut peer)) = (Crowd::on(&event_loop), event_loop.block_on(with_blocking_peer()).unwrap());
    // With so much unread, it reads no further.
    paused.send(b".").and_then(|_| peer.write_all(&[0; 70_000])).unwrap();
    settle(&event_loop);
    peer.write_all(b"more").map(|()| drop(peer)).unwrap();
    settle(&event_loop);
    crowd.ask(&event_loop, move |_, _, _| assert!(paused.send(b"!").is_err()));
}

#[apply(real_backends)]
fn asking_whether_a_reply_has_been_flushed_sends_it(rig: &Rig) {
    let event_loop = rig.build();
    let crowd = Crowd::on(&event_loop);
    crowd.ask(&event_loop, move |_, number, stream| {
        reply(stream);
        stream.flushed().on_done(Result::unwrap);
        assert_eq!(arrived(&crowd.peers[number]), b"!");
    });
}

/// A write that the kernel had refused would keep a descriptor of its own.
#[apply(real_backends)]
fn nothing_is_held_for_which_a_socket_has_no_room(rig: &Rig) {
    in_own_process(&[], || {
        let (event_loop, full) = (rig.build(), shared(0));
        let (crowd, descriptors) = (Crowd::on(&event_loop), open_descriptors());
        crowd.streams.iter().for_each(|stream| stream.set_send_buffer_size(32 << 10).unwrap());
        while full.replace(0) < CROWD {
            crowd.ask(&event_loop, move |_, _, stream| {
                full.update(|full| full + usize::from(stream.send(&[0; 3000]).unwrap() == Flow::Full));
            });
            assert_eq!(open_descriptors(), descriptors);
        }
    });
}

fn replies_leave_before_an_exit(rig: &Rig, exit: fn()) {
    static PEERS: OnceLock<&[net::TcpStream]> = OnceLock::new();
    extern "C" fn count_replies() {
        eprintln!("{} replies", replies_at(PEERS.get().unwrap()));
    }
    let (status, output) = own_process_status(&[], || {
        // SAFETY: it is a plain function. Being the first, it runs last.
        unsafe { libc::atexit(count_replies) };
        let event_loop = rig.build();
        let crowd = Crowd::on(&event_loop);
        PEERS.set(crowd.peers).unwrap();
        crowd.ask(&event_loop, move |before, _, stream| (reply(stream), (before == 2).then(exit)).0);
    });
    assert!(status.code() == Some(7) && output.contains("3 replies"), "{status}\n{output}");
}

#[apply(real_backends)]
fn replies_leave_before_a_callback_exits_the_process(rig: &Rig) {
    replies_leave_before_an_exit(rig, || process::exit(7));
}

#[apply(real_backends)]
fn replies_leave_before_another_thread_exits_the_process(rig: &Rig) {
    replies_leave_before_an_exit(rig, || thread::spawn(|| process::exit(7)).join().unwrap());
}

#[apply(real_backends)]
fn the_exit_of_a_forked_child_sends_nothing_again(rig: &Rig) {
    in_own_process(&[], || {
        let event_loop = rig.build();
        let crowd = Crowd::on(&event_loop);
        // SAFETY: the child only exits.
        let fork_and_exit = || unsafe {
            match libc::fork() {
                0 => libc::exit(0),
                child => assert_eq!(libc::waitpid(child, std::ptr::null_mut(), 0), child),
            }
        };
        crowd.ask(&event_loop, move |_, _, stream| (reply(stream), fork_and_exit()).0);
        crowd.streams.iter().for_each(TcpStream::destroy);
        crowd.peers.iter().for_each(|peer| assert_eq!(std::io::read_to_string(peer).unwrap(), "!"));
    });
}
