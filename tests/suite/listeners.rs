//! Listening and connecting.

use futures::StreamExt;
use phaseloop::net::{TcpListener, TcpStream};
use phaseloop::{current_turn, immediate, set_immediate, sleep, spawn, timeout};
use phaseloop_tests::net::{listen, run_after};
use phaseloop_tests::{Rig, apply, every_backend, ms, real_backends, shared};
use std::io::{ErrorKind, Write};
use std::net;

#[apply(every_backend)]
fn addresses_match_on_both_ends(rig: &Rig) {
    rig.block_on(async {
        let (listener, address) = listen();
        let client = TcpStream::connect(("127.0.0.1", address.port())).await.unwrap();
        let server = listener.accept().await.unwrap();
        assert_eq!((client.peer_addr().unwrap(), server.local_addr().unwrap()), (address, address));
        assert_eq!(client.local_addr().unwrap(), server.peer_addr().unwrap());
        client.set_nodelay(true).unwrap();
    });
}

#[apply(every_backend)]
fn errors_name_the_address(rig: &Rig) {
    rig.block_on(async {
        let (_listener, address) = listen();
        let in_use = TcpListener::bind(address).unwrap_err();
        assert_eq!(in_use.kind(), ErrorKind::AddrInUse);
        assert!(in_use.to_string().starts_with(&format!("cannot listen on {address}: ")), "{in_use}");
        for text in ["", "127.0.0.1", "127.0.0.1:65536"] {
            let error = TcpListener::bind(text).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidInput);
            assert!(error.to_string().contains(&format!("{text:?}")), "{error}");
        }
    });
}

#[apply(real_backends)]
fn a_refused_connect_is_reported_from_poll(rig: &Rig) {
    let log = rig.log;
    // Bound but not listening, so that no other test can take the port.
    let closed = socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
    closed.bind(&net::SocketAddr::from(([127, 0, 0, 1], 0)).into()).unwrap();
    let address = closed.local_addr().unwrap().as_socket().unwrap();
    rig.run(|| TcpStream::connect(address).on_done(move |result| log.say_phase(result.unwrap_err().kind())));
    log.expect(&["connection refused in poll"]);
}

#[apply(every_backend)]
fn a_cancelled_connect_ends_once(rig: &Rig) {
    rig.block_on(async {
        let (_listener, address) = listen();
        let connect = TcpStream::connect(address);
        connect.cancel();
        if let Err(error) = connect.await {
            assert_eq!(error.kind(), ErrorKind::Interrupted);
        }
    });
}

#[apply(real_backends)]
fn the_budget_limits_the_connections_of_one_turn(rig: &Rig) {
    let (log, accepted) = (rig.log, shared(0));
    let main = || {
        let (listener, address) = listen();
        let _clients = [(); 3].map(|()| net::TcpStream::connect(address).unwrap());
        listener.on_connection(move |listener, stream| {
            stream.unwrap();
            accepted.update(|accepted| accepted + 1);
            log.say_phase(accepted.get());
            set_immediate(log.says("check"));
            if accepted.get() == 3 {
                listener.close();
            }
        });
    };
    rig.builder().accepts_per_turn(1).build().unwrap().run(main).unwrap();
    log.expect(&["1 in poll", "check", "2 in poll", "check", "3 in poll", "check"]);
}

#[apply(real_backends)]
fn connections_wait_in_order_for_a_slow_or_fickle_taker(rig: &Rig) {
    let main = async {
        let (mut listener, address) = listen();
        assert!(timeout(ms(1), listener.accept()).await.is_err());
        let connect = |i: u8| net::TcpStream::connect(address).and_then(|mut client| client.write_all(&[i])).unwrap();
        (0..50).for_each(connect);
        sleep(ms(10)).await;
        for i in 0..50 {
            let mut data = Vec::new();
            listener.next().await.unwrap().unwrap().read_to_end(&mut data).await.unwrap();
            assert_eq!(data, [i]);
        }
    };
    rig.builder().accepts_per_turn(4).build().unwrap().block_on(main).unwrap();
}

#[apply(every_backend)]
fn closing_wakes_every_task_that_waits(rig: &Rig) {
    rig.block_on(async {
        let (mut listener, _) = listen();
        let waiting =
            [listener.clone(), listener.clone()].map(|listener| spawn(async move { listener.accept().await }));
        immediate().await;
        listener.close();
        listener.close();
        for task in waiting {
            assert_eq!(task.await.unwrap().unwrap_err().kind(), ErrorKind::NotConnected);
        }
        assert!(listener.next().await.is_none());
        assert_eq!(listener.local_addr().unwrap_err().kind(), ErrorKind::NotConnected);
    });
}

#[apply(every_backend)]
fn a_listener_holds_the_loop_while_it_is_referenced_and_in_use(rig: &Rig) {
    let log = rig.log;
    run_after(&rig.build(), async move {
        drop(listen());
        let (listener, _) = listen();
        listener.on_connection(|_, _| unreachable!());
        let timer = phaseloop::set_timeout(ms(30), move || {
            log.say(format!("held: {}, asleep: {}", listener.has_ref(), current_turn() < 10));
            listener.set_ref(false);
        });
        timer.set_ref(false);
    });
    log.expect(&["held: true, asleep: true"]);
}
