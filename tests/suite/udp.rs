//! UDP. Broadcast and multicast stay on the loopback interface.

use futures::{FutureExt, StreamExt};
use phaseloop::net::{BindOptions, UdpSocket};
use phaseloop::{immediate, next_tick, queue_microtask, set_immediate, set_timeout, sleep, timeout};
use phaseloop_tests::{Rig, apply, every_backend, ms, pattern, real_backends, say_skipped, shared};
use std::io::ErrorKind;
use std::net::{self, Ipv4Addr, SocketAddr};

fn bind() -> (UdpSocket, SocketAddr) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

#[apply(every_backend)]
fn a_send_that_the_kernel_takes_is_reported_by_a_tick(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        set_immediate(log.says("immediate"));
        queue_microtask(log.says("microtask"));
        let (socket, address) = bind();
        socket.send_to(b"hello", address).on_done(move |sent| {
            log.say(format!("sent {sent:?}"));
            socket.close();
        });
        log.say("sync");
    });
    log.expect(&["sync", "sent Ok(())", "microtask", "immediate"]);
}

#[apply(every_backend)]
fn datagrams_arrive_whole_with_their_sender(rig: &Rig) {
    rig.block_on(async {
        let ((sender, from), (mut receiver, to)) = (bind(), bind());
        sender.set_send_buffer_size(100_000).unwrap();
        for len in [0, 1, 1500, 65_507, 0] {
            sender.send_to(&pattern(len), to).await.unwrap();
            assert!(receiver.next().await.unwrap().unwrap() == (pattern(len), from), "{len} bytes");
        }
        let error = sender.send_to(&pattern(65_508), to).await.unwrap_err();
        #[cfg(unix)]
        let too_long = std::io::Error::from_raw_os_error(libc::EMSGSIZE);
        #[cfg(windows)]
        let too_long = std::io::Error::from_raw_os_error(10040);
        assert_eq!(error.to_string(), format!("cannot send 65508 bytes to {to}: {too_long}"));
        assert_eq!(sender.send_to(b"", "localhost:1").await.unwrap_err().kind(), ErrorKind::InvalidInput);
        assert!(sender.send(b"to no one").await.is_err());
    });
}

#[apply(every_backend)]
fn a_burst_is_32_datagrams_with_a_drain_after_each(rig: &Rig) {
    let (log, received, ticks, turn) = (rig.log, shared(0u8), shared(0), shared(0));
    rig.run(|| {
        let (socket, address) = bind();
        (0..70).for_each(|n| socket.try_send_to(&[n], address).unwrap());
        socket.on_message(move |socket, message| {
            assert_eq!((message.unwrap().0, ticks.get()), (&[received.get()][..], received.get()));
            received.update(|n| n + 1);
            next_tick(|| ticks.update(|n| n + 1));
            if turn.replace(phaseloop::current_turn()) != turn.get() {
                set_immediate(move || log.say(received.get()));
            }
            if received.get() == 68 {
                socket.close();
            }
        });
        rig.busy()(30);
    });
    log.expect(&["32", "64", "68"]);
}

#[apply(every_backend)]
fn a_connected_socket_hears_only_its_peer_and_survives_a_refusal(rig: &Rig) {
    rig.block_on(async {
        let ((socket, address), (peer, peer_address), (stranger, _)) = (bind(), bind(), bind());
        socket.connect(peer_address).unwrap();
        assert_eq!(socket.peer_addr().unwrap(), peer_address);
        stranger.try_send_to(b"unheard", address).and(peer.try_send_to(b"heard", address)).unwrap();
        assert_eq!(socket.recv_from().await.unwrap().0, b"heard");

        // The port stays taken, so that no other test can get the datagram.
        peer.connect(stranger.local_addr().unwrap()).unwrap();
        if !phaseloop_tests::wine_lacks("a report of a refusal to a receive that waits") {
            socket.send(b"refused").await.unwrap();
            assert_eq!(socket.recv_from().await.unwrap_err().kind(), ErrorKind::ConnectionRefused);
        }

        socket.disconnect().unwrap();
        assert_eq!(socket.local_addr().unwrap(), address);
        stranger.try_send_to(b"heard now", address).unwrap();
        assert_eq!(socket.recv_from().await.unwrap().0, b"heard now");
    });
}

#[apply(every_backend)]
fn pausing_and_cancelling_lose_no_datagram(rig: &Rig) {
    rig.block_on(async {
        let ((socket, address), mut received) = (bind(), Vec::new());
        for n in 0..=255 {
            socket.try_send_to(&[n], address).unwrap();
            if n % 3 == 0 {
                socket.pause()
            } else {
                socket.resume()
            }
            while let Some(datagram) = socket.recv_from().now_or_never() {
                received.extend(datagram.unwrap().0);
            }
            immediate().await;
        }
        socket.resume();
        while received.len() < 256 {
            received.extend(socket.recv_from().await.unwrap().0);
        }
        assert!(received.into_iter().eq(0..=255));
    });
}

#[apply(every_backend)]
fn a_flood_starves_neither_timers_nor_other_sockets(rig: &Rig) {
    fn send_again(socket: UdpSocket, to: SocketAddr) {
        socket.send_to(b"chain", to).on_done(move |sent| sent.map_or((), |()| send_again(socket, to)));
    }
    rig.block_on(async {
        let ((flooded, address), (other, other_address)) = (bind(), bind());
        flooded.on_message(move |socket, _| (0..2).for_each(|_| _ = socket.try_send_to(b"more", address)));
        send_again(flooded.clone(), address);
        sleep(ms(10)).await;
        other.try_send_to(b"served", other_address).unwrap();
        assert_eq!(other.recv_from().await.unwrap().0, b"served");
    });
}

#[apply(every_backend)]
fn it_holds_the_loop_only_while_it_receives(rig: &Rig) {
    let (log, kept) = (rig.log, shared(Vec::new()));
    rig.run(|| {
        let [idle, paused, unreferenced, receiving] = [(); 4].map(|()| bind().0);
        [&paused, &unreferenced, &receiving].into_iter().for_each(|socket| socket.on_message(|_, _| ()));
        paused.pause();
        unreferenced.set_ref(false);
        let close = move || {
            log.say("held");
            receiving.close();
        };
        set_timeout(ms(5), close).set_ref(false);
        kept.set(vec![idle, paused, unreferenced]);
    });
    log.expect(&["held"]);
}

#[apply(every_backend)]
fn a_closed_socket_gives_errors(rig: &Rig) {
    let (closed, left_open) = rig.block_on(async {
        let (socket, address) = bind();
        let waiting = socket.clone();
        let waiting = phaseloop::spawn(async move { waiting.recv_from().await });
        immediate().await;
        socket.close();
        socket.close();
        assert_eq!(waiting.await.unwrap().unwrap_err().kind(), ErrorKind::NotConnected);
        assert_eq!(socket.send_to(b"", address).await.unwrap_err().kind(), ErrorKind::NotConnected);
        (socket, bind().0)
    });
    for mut socket in [closed, left_open] {
        assert_eq!(socket.set_ttl(1).unwrap_err().kind(), ErrorKind::NotConnected);
        assert_eq!(rig.block_on(socket.send(b"")).unwrap_err().kind(), ErrorKind::NotConnected);
        assert!(rig.block_on(socket.next()).is_none());
    }
}

#[apply(every_backend)]
#[cfg(target_os = "linux")]
fn broadcast_has_to_be_allowed(rig: &Rig) {
    rig.block_on(async {
        let (receiver, (sender, _)) = (UdpSocket::bind("127.255.255.255:0").unwrap(), bind());
        let everyone = receiver.local_addr().unwrap();
        assert_eq!(sender.send_to(b"no", everyone).await.unwrap_err().kind(), ErrorKind::PermissionDenied);
        sender.set_broadcast(true).unwrap();
        assert!(sender.broadcast().unwrap());
        sender.send_to(b"yes", everyone).await.unwrap();
        assert_eq!(receiver.recv_from().await.unwrap().0, b"yes");
    });
}

#[apply(every_backend)]
fn multicast_reaches_each_member_until_all_have_left(rig: &Rig) {
    let (group, loopback) = (Ipv4Addr::new(239, 255, 80, 76), Ipv4Addr::LOCALHOST);
    rig.block_on(async {
        let bind_group = |port| UdpSocket::bind_with((group, port), &BindOptions::new().reuse_address(true)).unwrap();
        let (first, (sender, _)) = (bind_group(0), bind());
        let address = first.local_addr().unwrap();
        let members = [first, bind_group(address.port())];
        sender.set_multicast_interface_v4(loopback).and(sender.set_multicast_ttl(0)).unwrap();
        sender.set_multicast_loop(true).unwrap();
        for member in &members {
            if let Err(error) = member.join_multicast_v4(group, loopback) {
                return say_skipped(format!("no multicast on loopback: {error}"));
            }
        }
        sender.send_to(b"all", address).await.unwrap();
        for member in &members {
            assert_eq!(member.recv_from().await.unwrap().0, b"all");
            member.leave_multicast_v4(group, loopback).unwrap();
            assert!(member.leave_multicast_v4(group, loopback).is_err());
        }
        assert!(timeout(ms(5), members[0].recv_from()).await.is_err());
    });
}

#[apply(real_backends)]
fn ipv6_datagrams_name_their_sender(rig: &Rig) {
    let Ok(peer) = net::UdpSocket::bind("[::1]:0") else { return say_skipped("no IPv6") };
    rig.block_on(async {
        let socket = UdpSocket::bind("[::1]:0").unwrap();
        socket.set_ttl(9).and(socket.set_multicast_ttl(0)).and(socket.set_multicast_loop(false)).unwrap();
        assert_eq!(socket.ttl().unwrap(), 9);
        peer.send_to(b"six", socket.local_addr().unwrap()).unwrap();
        assert_eq!(socket.recv_from().await.unwrap(), (b"six".to_vec(), peer.local_addr().unwrap()));
    });
}

#[apply(every_backend)]
fn bursts_on_two_sockets_stay_whole_and_in_order_however_they_are_taken(rig: &Rig) {
    rig.block_on(async {
        let [sender, first, second] = [(); 3].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
        let datagram = |number: usize| phaseloop_tests::pattern(if number == 7 { 60_000 } else { number });
        for number in 0..40 {
            for to in [&first, &second] {
                sender.send_to(&datagram(number), to.local_addr().unwrap()).await.unwrap();
            }
        }
        let expect = async |socket: &UdpSocket, numbers: std::ops::Range<usize>| {
            for number in numbers {
                assert!(
                    socket.recv_from().await.unwrap() == (datagram(number), sender.local_addr().unwrap()),
                    "{number}"
                );
            }
        };
        for (socket, numbers) in [(&first, 0..5), (&second, 0..9), (&first, 5..30)] {
            expect(socket, numbers).await;
        }
        first.close();
        expect(&second, 9..40).await;
    });
}

#[apply(every_backend)]
#[cfg(target_os = "linux")]
fn a_group_that_is_joined_for_one_sender_hears_only_that_one(rig: &Rig) {
    use std::net::{Ipv4Addr, Ipv6Addr};
    rig.block_on(async {
        let (group, here, wanted) = (Ipv4Addr::new(232, 1, 2, 3), Ipv4Addr::LOCALHOST, Ipv4Addr::new(127, 0, 0, 2));
        let receiver = UdpSocket::bind((group, 0)).unwrap();
        receiver.join_source_multicast_v4(wanted, group, here).unwrap();
        for source in [here, wanted] {
            let sender = UdpSocket::bind((source, 0)).unwrap();
            sender.set_multicast_interface_v4(here).unwrap();
            sender.send_to(b"news", receiver.local_addr().unwrap()).await.unwrap();
        }
        assert_eq!(receiver.recv_from().await.unwrap().1.ip(), wanted);
        receiver.leave_source_multicast_v4(wanted, group, here).unwrap();
        assert!(receiver.leave_source_multicast_v4(wanted, group, here).is_err());

        let Ok(socket) = UdpSocket::bind("[::1]:0") else { return phaseloop_tests::say_skipped("there is no IPv6") };
        let (source, group) = (Ipv6Addr::LOCALHOST, Ipv6Addr::new(0xff31, 0, 0, 0, 0, 0, 0, 7));
        socket
            .join_source_multicast_v6(source, group, 1)
            .and_then(|()| socket.leave_source_multicast_v6(source, group, 1))
            .unwrap();
        assert!(socket.leave_source_multicast_v6(source, group, 1).is_err());
    });
}
