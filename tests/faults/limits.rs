//! Real limits, which also reach what io_uring does on our behalf.

use crate::chores::CHORES;
use phaseloop::diagnostics::Diagnostics;
use phaseloop::{Backend, Builder, Loop, fs};
use phaseloop_tests::{Rig, apply, in_own_process, named_backends, open_descriptors, say, say_skipped, wait_until};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::io::ErrorKind;

fn set_limit(resource: Resource, limit: u64) {
    setrlimit(resource, Rlimit { current: Some(limit), ..getrlimit(resource) }).unwrap();
}

#[apply(named_backends)]
fn each_limit_on_descriptors_gives_an_error_until_it_is_enough(rig: &Rig) {
    in_own_process(&[], || {
        let (before, mut errors) = (open_descriptors(), 0);
        for chore in CHORES {
            let is_enough = |limit| {
                let dir = tempfile::tempdir().unwrap();
                let result = chore.run(rig, dir.path(), || set_limit(Resource::Nofile, limit));
                set_limit(Resource::Nofile, 256);
                wait_until(|| open_descriptors() == before);
                result.is_ok()
            };
            errors += (4..40).position(is_enough).unwrap_or_else(|| panic!("{} never works", chore.name));
        }
        say(format_args!("{errors} limits were too low"));
    });
}

#[apply(named_backends)]
fn a_full_disk_fails_writes_and_a_trace(rig: &Rig) {
    rig.block_on(async {
        let file = fs::File::create("/dev/full").await.unwrap();
        let results = [fs::write("/dev/full", "x").await, file.write_next("x").await, file.write_at(0, "x").await];
        assert_eq!(results.map(|result| result.unwrap_err().kind()), [ErrorKind::StorageFull; 3]);
    });
    let traced = rig.builder().diagnostics(Diagnostics::new().trace("/dev/full")).build();
    assert_eq!(traced.unwrap_err().kind(), ErrorKind::StorageFull);
}

#[test]
fn an_ordinary_user_who_is_short_of_locked_memory_gets_a_loop() {
    if let Err(error) = Builder::new().backend(Backend::IoUring).build() {
        return say_skipped(error);
    }
    in_own_process(&[], || {
        // SAFETY: it has no preconditions. It fails for one who is ordinary already.
        unsafe { libc::setuid(60_000 + std::process::id() % 5000) };
        assert!(!rustix::process::geteuid().is_root());
        // Where the kernel counts rings against the limit, each page more lets the set-up get further.
        let falls_back = |&pages: &u64| {
            set_limit(Resource::Memlock, pages << 12);
            let event_loop = Loop::new().unwrap();
            assert!(!event_loop.block_on(async { fs::read("/proc/self/status").await }).unwrap().unwrap().is_empty());
            event_loop.passed_over().iter().for_each(|why| assert!(why.to_string().contains("ulimit -l"), "{why}"));
            event_loop.backend_name() == "epoll"
        };
        say(format_args!("{} of 25 limits gave epoll", (0..25).filter(falls_back).count()));
    });
}

#[apply(named_backends)]
fn a_trace_that_runs_out_of_room_stays_whole_and_the_loop_runs_on(rig: &Rig) {
    in_own_process(&[], || {
        let trace = tempfile::NamedTempFile::new().unwrap();
        // SAFETY: ignoring a signal is always sound.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
        set_limit(Resource::Fsize, 5000);
        let event_loop = rig.builder().diagnostics(Diagnostics::new().trace(trace.path())).build().unwrap();
        event_loop.run(|| (0..100).for_each(|_| _ = phaseloop::set_immediate(|| ()))).unwrap();
        let events: Vec<serde_json::Value> = serde_json::from_reader(trace).unwrap();
        assert!((10..100).contains(&events.len()), "{events:?}");
    });
}
