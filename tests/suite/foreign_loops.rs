//! A loop that another loop sleeps for.

use phaseloop::{Loop, Status, Wait, set_timeout, spawn_blocking};
use phaseloop_tests::net::with_blocking_peer;
use phaseloop_tests::{Rig, apply, ms, real_backends, shared};
use std::io::Write;
use std::sync::mpsc;
use std::time::Duration;

struct Host {
    guest: Loop,
    #[cfg(unix)]
    fd: std::os::fd::OwnedFd,
    #[cfg(windows)]
    event: std::os::windows::io::OwnedHandle,
}

impl Host {
    fn new(rig: &Rig) -> Self {
        let guest = rig.build();
        Self {
            #[cfg(unix)]
            fd: guest.wait_fd().unwrap(),
            #[cfg(windows)]
            event: guest.wait_handle().unwrap(),
            guest,
        }
    }

    #[cfg(windows)]
    fn is_woken_within(&self, limit: Option<Duration>) -> bool {
        use {std::os::windows::io::AsRawHandle, windows_sys::Win32::System::Threading::WaitForSingleObject};
        let millis = limit.map_or(u32::MAX, |limit| limit.as_micros().div_ceil(1000) as u32);
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(self.event.as_raw_handle(), millis) == 0 }
    }

    #[cfg(unix)]
    fn is_woken_within(&self, limit: Option<Duration>) -> bool {
        use rustix::event::{PollFd, PollFlags, Timespec, poll};
        let limit = limit.map(|limit| Timespec::try_from(limit).unwrap());
        rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&self.fd, PollFlags::IN)], limit.as_ref())).unwrap() > 0
    }

    /// Turns until the guest may sleep, and checks that nothing wakes the host then.
    fn fall_asleep(&self) -> Wait {
        for _ in 0..10 {
            match self.guest.prepare_wait().unwrap() {
                wait if wait != Wait::No && !self.is_woken_within(Some(ms(10))) => return wait,
                _ => _ = self.guest.turn(Wait::No).unwrap(),
            }
        }
        panic!("the host cannot sleep");
    }

    /// Gives the number of turns.
    fn run_until(&self, is_done: impl Fn() -> bool) -> u32 {
        let mut turns = 0;
        while !is_done() {
            self.is_woken_within(self.guest.prepare_wait().unwrap().timeout());
            self.guest.turn(Wait::No).unwrap();
            turns += 1;
        }
        turns
    }
}

#[apply(real_backends)]
fn a_timer_that_is_set_or_changed_between_turns_wakes_the_host(rig: &Rig) {
    let (host, has_fired) = (Host::new(rig), shared(false));
    assert_eq!(host.fall_asleep(), Wait::Forever);
    let distant = host.guest.enter(|| set_timeout(ms(1_000_000), || ()));
    assert!(host.is_woken_within(None));
    assert!(matches!(host.fall_asleep(), Wait::For(left) if left > ms(900_000)));
    distant.clear();
    assert!(host.is_woken_within(None));

    let elapsed = rig.stopwatch();
    host.guest.enter(|| set_timeout(ms(100), || has_fired.set(true)));
    assert!(host.run_until(|| has_fired.get()) < 10, "the host spins");
    assert!(elapsed() >= ms(100));
    assert_eq!(host.guest.turn(Wait::No).unwrap(), Status::Idle);
}

#[apply(real_backends)]
fn data_a_job_and_a_post_each_wake_the_host(rig: &Rig) {
    let (host, events) = (Host::new(rig), shared(0));
    let (stream, mut peer) = host.guest.block_on(with_blocking_peer()).unwrap();
    stream.on_data(|_, _| events.update(|events| events + 1));
    let (release, released) = mpsc::channel();
    let job = host.guest.enter(|| spawn_blocking(move || released.recv()));
    job.on_done(|_| events.update(|events| events + 1));
    let (remote, (posted, has_run)) = (host.guest.remote(), mpsc::channel());

    let causes: [Box<dyn FnOnce()>; 3] = [
        Box::new(|| peer.write_all(b"x").unwrap()),
        Box::new(|| release.send(()).unwrap()),
        Box::new(|| remote.post(move || posted.send(()).unwrap()).unwrap()),
    ];
    for (count, cause) in (1..).zip(causes) {
        assert_eq!(host.fall_asleep(), Wait::Forever);
        cause();
        // A post is over when its call returns, so the wake must be too.
        assert!(host.is_woken_within((count == 3).then_some(Duration::ZERO)));
        host.run_until(|| events.get() == count || has_run.try_recv().is_ok());
    }
    assert_eq!(events.get(), 2);
}

#[apply(real_backends)]
fn news_is_not_lost_by_asking_twice(rig: &Rig) {
    let (host, (posted, has_run)) = (Host::new(rig), mpsc::channel());
    host.fall_asleep();
    let remote = host.guest.remote();
    remote.post(move || posted.send(()).unwrap()).unwrap();
    assert_eq!([(); 3].map(|()| host.guest.prepare_wait().unwrap()), [Wait::No; 3]);
    host.guest.turn(Wait::Forever).unwrap();
    has_run.try_recv().unwrap();
}

#[apply(real_backends)]
fn no_wake_from_other_threads_is_lost(rig: &Rig) {
    let (host, (answer, answered)) = (Host::new(rig), mpsc::channel());
    let remote = host.guest.remote();
    std::thread::spawn(move || {
        for _ in 0..3000 {
            let answer = answer.clone();
            remote.post(move || answer.send(()).unwrap()).unwrap();
            answered.recv().unwrap();
        }
    });
    while host.guest.turn(Wait::No).unwrap() == Status::Alive {
        host.is_woken_within(host.guest.prepare_wait().unwrap().timeout());
    }
}
