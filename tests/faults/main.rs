//! Each thing that a loop does, with each of its system calls failing in turn, and under each low limit.
//!
//! It may fail or make do. It must not panic, hang, spin or deliver wrong data, nor leave a descriptor, a thread or a
//! zombie behind. `--nocapture` shows the counts.

#![cfg(target_os = "linux")]

mod chores;
mod injector;
mod limits;

use chores::{CHORES, Chore};
use injector::{Fault, Trial};
use libc::{EAGAIN, EINTR, EMFILE, ENOMEM, ENOSPC};
use phaseloop_tests::{Rig, apply, in_own_process, named_backends, open_descriptors, say};

macro_rules! calls {
    ($($(#[$meta:meta])* $call:ident: $($errno:ident)*,)*) => {
        &[$($(#[$meta])* (stringify!($call), libc::$call, &[$($errno),*])),*]
    };
}

/// With the errors that each one's manual page allows.
const CALLS: &[(&str, i64, &[i32])] = calls! {
    SYS_accept4: EINTR EMFILE ENOMEM,
    SYS_bind: ENOMEM,
    SYS_clone: EAGAIN ENOMEM,
    SYS_clone3: EAGAIN ENOMEM,
    SYS_connect: EINTR,
    SYS_epoll_create1: EMFILE ENOMEM,
    SYS_epoll_ctl: ENOMEM ENOSPC,
    SYS_epoll_pwait: EINTR,
    #[cfg(target_arch = "x86_64")]
    SYS_epoll_wait: EINTR,
    SYS_eventfd2: EMFILE ENOMEM,
    SYS_fsync: EINTR ENOSPC,
    SYS_ftruncate: EINTR,
    SYS_inotify_add_watch: ENOMEM ENOSPC,
    SYS_inotify_init1: EMFILE ENOMEM,
    SYS_io_uring_enter: EINTR EAGAIN ENOMEM,
    SYS_io_uring_register: EINTR ENOMEM,
    SYS_io_uring_setup: EMFILE ENOMEM,
    #[cfg(target_arch = "x86_64")]
    SYS_mkdir: ENOMEM ENOSPC,
    SYS_openat: EINTR EMFILE ENOMEM ENOSPC,
    SYS_openat2: EINTR EMFILE ENOMEM,
    SYS_pidfd_open: EMFILE ENOMEM,
    SYS_pipe2: EMFILE,
    SYS_ppoll: EINTR ENOMEM,
    SYS_pread64: EINTR,
    SYS_preadv2: EINTR,
    SYS_pwrite64: EINTR ENOSPC,
    SYS_read: EINTR,
    SYS_recvfrom: EINTR ENOMEM,
    SYS_recvmsg: EINTR ENOMEM,
    SYS_sendfile: EINTR ENOMEM,
    SYS_sendmsg: EINTR ENOMEM,
    SYS_sendto: EINTR ENOMEM,
    SYS_socket: EMFILE ENOMEM,
    SYS_socketpair: EMFILE ENOMEM,
    SYS_statfs: EINTR ENOMEM,
    SYS_statx: ENOMEM,
    SYS_timerfd_create: EMFILE ENOMEM,
    SYS_wait4: EINTR,
    SYS_write: EINTR ENOSPC,
};

/// Of a call that a chore makes more often, only so many fail.
const MOST_PLACES: usize = 12;

/// Gives how many faults struck, and how many of them the chore got over.
fn sweep(rig: &Rig, chore: &Chore, errno: i32) -> (usize, usize) {
    let (Trial { counts, result, .. }, descriptors) = (injector::run(rig, chore, None), open_descriptors());
    result.unwrap_or_else(|error| panic!("{} fails with no fault: {error}", chore.name));
    let (mut struck, mut survived) = (0, 0);
    for &(name, call, _) in CALLS.iter().filter(|(.., errors)| errors.contains(&errno)) {
        for place in 0..counts.get(&call).map_or(0, |&count| count.min(MOST_PLACES)) {
            // Where signals never stop coming, nothing can be done but to try again.
            for lasts in [false, true].into_iter().take(if errno == EINTR { 1 } else { 2 }) {
                let fault = Fault { name, call, errno, place, lasts };
                let Trial { result, has_struck, .. } = injector::run(rig, chore, Some(fault));
                assert!(result.is_ok() || (has_struck && errno != EINTR), "{} with {fault:?}: {result:?}", chore.name);
                assert_eq!(open_descriptors(), descriptors, "{} with {fault:?} leaks", chore.name);
                struck += usize::from(has_struck);
                survived += usize::from(has_struck && result.is_ok());
            }
        }
    }
    (struck, survived)
}

fn sweep_all(rig: &Rig, errno: i32) {
    in_own_process(&[], || {
        injector::keep_freed_memory();
        let counts = CHORES.iter().map(|chore| sweep(rig, chore, errno));
        let (struck, survived) = counts.fold((0, 0), |sum, counts| (sum.0 + counts.0, sum.1 + counts.1));
        assert!(struck > 0);
        say(format_args!("{struck} faults: {survived} unnoticed, {} errors", struck - survived));
    });
}

#[apply(named_backends)]
fn an_interrupted_call_goes_unnoticed(rig: &Rig) {
    sweep_all(rig, EINTR);
}

#[apply(named_backends)]
fn no_descriptor_is_left(rig: &Rig) {
    sweep_all(rig, EMFILE);
}

#[apply(named_backends)]
fn the_kernel_has_no_memory(rig: &Rig) {
    sweep_all(rig, ENOMEM);
}

#[apply(named_backends)]
fn no_space_is_left(rig: &Rig) {
    sweep_all(rig, ENOSPC);
}

#[apply(named_backends)]
fn a_thread_or_a_submission_is_refused(rig: &Rig) {
    sweep_all(rig, EAGAIN);
}
