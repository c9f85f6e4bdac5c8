//! Jobs and files.

use crate::{compare, in_lanes};
use criterion::Criterion;
use phaseloop::{fs, spawn_blocking};
use std::path::Path;
use std::rc::Rc;

const FILE_SIZE: usize = 4096;

pub(crate) fn benchmarks(criterion: &mut Criterion) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), [0; FILE_SIZE]).unwrap();
    for in_flight in [1, 64] {
        let paths = async || vec![Rc::<Path>::from(file.path()); in_flight];
        compare(criterion, &format!("pool round trip, {in_flight} in flight"), paths, |event_loop, lanes, count| {
            in_lanes(event_loop, lanes, count, async |_| spawn_blocking(|| ()).await.unwrap());
        });
        compare(criterion, &format!("read a 4 KiB file, {in_flight} in flight"), paths, |event_loop, lanes, count| {
            in_lanes(event_loop, lanes, count, async |path| assert_eq!(fs::read(path).await.unwrap().len(), FILE_SIZE));
        });
    }
}
