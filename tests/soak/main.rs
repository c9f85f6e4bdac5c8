//! One loop under all kinds of work at once, in waves. No byte may be lost or moved, each wave must give back what it
//! took, and the dropped loop must leave the process as it found it.
//!
//! `PHASELOOP_SOAK_SECONDS` and `PHASELOOP_SOAK_CONNECTIONS` set the size, and `--nocapture` shows the figures.

#![cfg(target_os = "linux")]

mod heap;
mod side_work;
mod traffic;

use futures::future::join_all;
use phaseloop::{Instant, now, spawn};
use phaseloop_tests::{
    Rig, apply, in_own_process, named_backends, open_descriptors, ring_workers, say, setting, threads, wait_until,
};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

const WAVES: u32 = 5;

/// What std, the signal registry and this test keep.
const HEAP_SLACK: usize = 16 << 10;

/// Counts of what has been done and checked.
#[derive(Clone, Default)]
struct Tally(Rc<RefCell<BTreeMap<&'static str, usize>>>);

impl Tally {
    fn add(&self, what: &'static str, count: usize) {
        *self.0.borrow_mut().entry(what).or_default() += count;
    }
}

async fn wave(end: Instant, connections: u64, seeds: &mut fastrand::Rng, dir: &Path, tally: &Tally) {
    let servers = Rc::new(traffic::Servers::start());
    let clients = (0..connections).map(|_| spawn(traffic::client(servers.clone(), seeds.fork(), end, tally.clone())));
    let (clients, ()) = futures::join!(join_all(clients.collect::<Vec<_>>()), side_work::run(end, dir, tally));
    clients.into_iter().for_each(Result::unwrap);
    traffic::trickle(&servers).await;
}

#[apply(named_backends)]
fn nothing_is_lost_and_all_is_given_back(rig: &Rig) {
    in_own_process(&[], || {
        let duration = Duration::from_secs(setting("PHASELOOP_SOAK_SECONDS", 2));
        let connections = setting("PHASELOOP_SOAK_CONNECTIONS", 200);
        let limit = getrlimit(Resource::Nofile).maximum;
        assert!(limit.is_none_or(|limit| limit > 2 * connections + 500), "`ulimit -Hn` is too low");
        setrlimit(Resource::Nofile, Rlimit { current: limit, maximum: limit }).unwrap();
        let (dir, mut seeds, tally) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(8), Tally::default());
        traffic::prepare();

        let before = (open_descriptors(), threads(), heap::bytes());
        let (event_loop, mut at_rest) = (rig.build(), Vec::new());
        let with_loop = open_descriptors();
        for _ in 0..WAVES {
            let main = async { wave(now() + duration / WAVES, connections, &mut seeds, dir.path(), &tally).await };
            event_loop.block_on(main).unwrap();
            assert_eq!(event_loop.run(|| ()).unwrap().unfinished_tasks(), []);
            // A stream that lingers needs a turn to hear that its peer has gone.
            wait_until(|| event_loop.turn(phaseloop::Wait::No).is_ok() && open_descriptors() == with_loop);
            at_rest.push(heap::bytes() - before.2);
        }
        drop(event_loop);
        wait_until(|| open_descriptors() == before.0);
        // Older kernels keep io_uring's last worker for as long as the thread that had the ring.
        wait_until(|| threads() - ring_workers().min(1) == before.1);
        let left = heap::bytes().saturating_sub(before.2);

        say(format_args!("{:?}", tally.0.borrow()));
        say(format_args!("heap: peak {}, after each wave {at_rest:?}, after the drop {left}", heap::peak()));
        assert!(left < HEAP_SLACK, "{left} bytes are left");
        // Tables and buffers grow by doubling, to fit the busiest moment. A leak would be five times the first wave's.
        assert!(at_rest[at_rest.len() - 1] < 2 * at_rest[0] + (4 << 20), "the heap grows: {at_rest:?}");
    });
}
