//! Answers that macOS and the BSDs give, and Linux does not.

use crate::fail;
use phaseloop::net::{TcpStream, UdpSocket};
use phaseloop::process::{Command, ExitStatus};
use phaseloop::signal::Signal;
use phaseloop::{sleep, timeout};
use phaseloop_tests::net::{listen, read_all};
use phaseloop_tests::{Rig, apply, in_own_process, ms, real_backends};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};

static REPORTS_STOPS: AtomicBool = AtomicBool::new(false);
static STOPS_REPORTED: AtomicU32 = AtomicU32::new(0);

/// Stands in for the C library's, which on macOS returns for a stopped child too.
#[unsafe(no_mangle)]
#[expect(unsafe_code)]
unsafe extern "C" fn waitid(kind: libc::idtype_t, id: libc::id_t, info: *mut libc::siginfo_t, options: i32) -> i32 {
    let options = options | if REPORTS_STOPS.load(SeqCst) { libc::WSTOPPED } else { 0 };
    // SAFETY: the caller's pointer is passed on, and is read once the call has filled it in.
    unsafe {
        let result = libc::syscall(libc::SYS_waitid, kind, id, info, options, 0_usize);
        STOPS_REPORTED.fetch_add((result == 0 && (*info).si_code == libc::CLD_STOPPED).into(), SeqCst);
        result as i32
    }
}

#[apply(real_backends)]
fn a_child_that_has_stopped_has_not_exited_and_does_not_hold_up_the_loop(rig: &Rig) {
    in_own_process(&[], || {
        REPORTS_STOPS.store(true, SeqCst);
        fail(&[libc::SYS_pidfd_open], libc::ENOSYS);
        rig.block_on(async {
            let child = Command::new("sh").args(["-c", "kill -STOP $$; exit 7"]).kill_on_drop(true).spawn().unwrap();
            while STOPS_REPORTED.load(SeqCst) == 0 {
                sleep(ms(1)).await;
            }
            assert!(timeout(ms(20), child.wait()).await.is_err());
            child.kill(Signal::Cont).unwrap();
            assert_eq!(child.wait().await.unwrap(), ExitStatus::Code(7));
        });
    });
}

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
