//! Making one system call fail. The chore's threads get a seccomp filter that asks the test's thread about each call.

use crate::CALLS;
use crate::chores::Chore;
use phaseloop_tests::Rig;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use std::collections::HashMap;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, io, mem, thread};

/// A lasting fault ends after this many failures. Code that rests for a millisecond after each takes twice `SPIN`.
const OUTAGE: usize = 40;
const SPIN: Duration = Duration::from_millis(20);

const HANG: Timespec = Timespec { tv_sec: 20, tv_nsec: 0 };

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    #[expect(dead_code, reason = "it is for the report")]
    pub(crate) name: &'static str,
    pub(crate) call: i64,
    pub(crate) errno: i32,
    /// How many such calls succeed first.
    pub(crate) place: usize,
    pub(crate) lasts: bool,
}

pub(crate) struct Trial {
    pub(crate) result: io::Result<()>,
    pub(crate) has_struck: bool,
    pub(crate) counts: HashMap<i64, usize>,
}

/// When glibc first gives memory back, it reads a file while it holds the allocator's lock. We need that lock to answer the read.
pub(crate) fn keep_freed_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it only changes a setting. A sanitizer's allocator has no such setting, and does not need it.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX)
    };
}

/// Returns when all threads that the chore has started have ended, and its children have been reaped.
pub(crate) fn run(rig: &Rig, chore: &Chore, fault: Option<Fault>) -> Trial {
    let (dir, (sender, receiver)) = (tempfile::tempdir().unwrap(), mpsc::channel());
    let (variant, path, chore) = (rig.variant, dir.path().to_owned(), *chore);
    let calls = fault.map_or_else(|| CALLS.iter().map(|&(_, call, _)| call).collect(), |fault| vec![fault.call]);
    let victim =
        thread::spawn(move || chore.run(&Rig::new(variant), &path, || sender.send(listen_to(&calls)).unwrap()));
    let listener = receiver.recv().unwrap();
    let (mut counts, mut failures) = (HashMap::new(), Vec::new());
    while let Some(call) = next_call(&listener, || format!("{} with {fault:?} hangs", chore.name)) {
        let mut errno = 0;
        if can_fail(&call, fault) {
            let count = counts.entry(call.data.nr.into()).or_insert(0);
            if let Some(fault) = fault
                && (fault.place..fault.place + if fault.lasts { OUTAGE } else { 1 }).contains(count)
            {
                errno = fault.errno;
                failures.push(Instant::now());
            }
            *count += 1;
        }
        answer(&listener, call.id, errno);
    }
    let spins = failures.len() == OUTAGE && failures[OUTAGE - 1] - failures[0] < SPIN;
    assert!(!spins, "{} with {fault:?} spins", chore.name);
    let result = victim.join().unwrap_or_else(|_| panic!("{} with {fault:?} panics", chore.name));
    Trial { result, has_struck: !failures.is_empty(), counts }
}

/// A child's calls are its own business. An eventfd or a timerfd never fails, and only a disk can be full.
fn can_fail(call: &libc::seccomp_notif, fault: Option<Fault>) -> bool {
    let target = || fs::read_link(format!("/proc/self/fd/{}", call.data.args[0])).unwrap_or_default();
    fs::exists(format!("/proc/self/task/{}", call.pid)).unwrap()
        && match call.data.nr.into() {
            libc::SYS_write if fault.is_some_and(|fault| fault.errno == libc::ENOSPC) => target().is_absolute(),
            libc::SYS_read | libc::SYS_write => !target().to_string_lossy().starts_with("anon_inode:"),
            libc::SYS_epoll_ctl => call.data.args[1] == libc::EPOLL_CTL_ADD as u64,
            _ => true,
        }
}

fn listen_to(calls: &[i64]) -> OwnedFd {
    let architecture = std::env::consts::ARCH.try_into().unwrap();
    let rules = calls.iter().map(|&call| (call, Vec::new())).collect();
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Trace(0), architecture).unwrap();
    // seccompiler has no action that notifies.
    let mut program = BpfProgram::try_from(filter).unwrap();
    program
        .iter_mut()
        .filter(|step| step.k == libc::SECCOMP_RET_TRACE)
        .for_each(|step| step.k = libc::SECCOMP_RET_USER_NOTIF);
    let program = libc::sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr().cast() };
    rustix::thread::set_no_new_privs(true).unwrap();
    // SAFETY: the program outlives the call, which gives a descriptor that nothing else owns.
    unsafe {
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        let listener = libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program);
        assert!(listener >= 0, "{}", io::Error::last_os_error());
        OwnedFd::from_raw_fd(listener as i32)
    }
}

/// `None` once no thread or process has the filter.
fn next_call(listener: &OwnedFd, complaint: impl Fn() -> String) -> Option<libc::seccomp_notif> {
    loop {
        let mut fds = [PollFd::new(listener, PollFlags::IN)];
        assert!(rustix::io::retry_on_intr(|| poll(&mut fds, Some(&HANG))).unwrap() > 0, "{}", complaint());
        if fds[0].revents().contains(PollFlags::HUP) {
            return None;
        }
        // SAFETY: all zeros are valid, and the request fills in just this type. It fails if a signal has ended the call.
        unsafe {
            let mut call: libc::seccomp_notif = mem::zeroed();
            if libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) == 0 {
                return Some(call);
            }
        }
    }
}

/// With no `errno`, the call goes ahead.
fn answer(listener: &OwnedFd, id: u64, errno: i32) {
    let flags = if errno == 0 { libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32 } else { 0 };
    let response = libc::seccomp_notif_resp { id, val: 0, error: -errno, flags };
    // SAFETY: the request reads just this type.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
}
