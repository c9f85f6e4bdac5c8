//! Answers that macOS and the BSDs give, and Linux does not.

use crate::fail;
use phaseloop::net::{TcpStream, UdpSocket};
use phaseloop_tests::net::{listen, read_all};
use phaseloop_tests::{Rig, apply, in_own_process, real_backends};

#[apply(real_backends)]
fn a_connect_succeeds_although_the_peer_is_no_longer_known(rig: &Rig) {
    in_own_process(&[], || {
        fail(&[libc::SYS_getpeername], libc::EINVAL);
        rig.block_on(async {
            let (listener, address) = listen();
            listener.on_connection(|_, client| _ = client.unwrap().send(b"hello"));
            assert_eq!(read_all(TcpStream::connect(address).await.unwrap()).await, b"hello");
        });
    });
}

#[apply(real_backends)]
fn disconnecting_succeeds_although_the_call_reports_an_error(rig: &Rig) {
    in_own_process(&[], || {
        rig.block_on(async {
            for errno in [libc::EINVAL, libc::EAFNOSUPPORT] {
                fail(&[libc::SYS_connect], errno);
                UdpSocket::bind("127.0.0.1:0").unwrap().disconnect().unwrap();
            }
        });
    });
}
