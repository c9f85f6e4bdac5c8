//! Messages between a loop and its worker.

use crate::{compare, in_lanes};
use criterion::Criterion;
use phaseloop::Worker;

/// It answers each number with that many messages.
async fn counting_worker() -> Worker<u64> {
    Worker::spawn(|parent| parent.on_message(|parent, count| (0..count).for_each(|i| parent.post(i).unwrap())))
}

pub(crate) fn benchmarks(criterion: &mut Criterion) {
    compare(criterion, "port round trip", counting_worker, |event_loop, worker, count| {
        in_lanes(event_loop, std::slice::from_ref(worker), count, async |worker| {
            worker.port().post(1).unwrap();
            worker.port().recv().await.unwrap();
        });
    });
    compare(criterion, "port message in a stream", counting_worker, |event_loop, worker, count| {
        worker.port().post(count).unwrap();
        in_lanes(event_loop, std::slice::from_ref(worker), count, async |worker| {
            worker.port().recv().await.unwrap();
        });
    });
}
