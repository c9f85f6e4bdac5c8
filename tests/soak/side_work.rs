//! Files, jobs, workers and children, beside the traffic.

use crate::Tally;
use crate::traffic::message;
use fastrand::Rng;
use futures::future::join_all;
use phaseloop::fs::{self, File};
use phaseloop::process::{Command, ExitStatus, Stdio};
use phaseloop::signal::Signal;
use phaseloop::{Instant, Worker, now, spawn_blocking};
use phaseloop_tests::net::read_all;
use std::path::Path;

pub(crate) async fn run(end: Instant, dir: &Path, tally: &Tally) {
    let lane = async |number: u64| {
        let (rng, path) = (&mut Rng::with_seed(number), dir.join(number.to_string()));
        loop {
            match number {
                0..2 => (worker(rng).await, tally.add("workers", 1)),
                2..4 => (child(rng).await, tally.add("children", 1)),
                4..8 => (jobs(rng).await, tally.add("jobs", 8)),
                _ => (file(rng, &path).await, tally.add("files", 1)),
            };
            if now() >= end {
                break;
            }
        }
    };
    join_all((0..24).map(lane)).await;
}

async fn file(rng: &mut Rng, path: &Path) {
    let (file, [first, second]) =
        (File::create_new(path).await.unwrap(), [20_000, 60_000].map(|len| message(rng, len)));
    futures::try_join!(file.write_next(first), file.write_next(second)).unwrap();
    fs::read(path).cancel();
    drop(file.read_at(0, 100));
    assert!(file.read_at(first.len() as u64, 100_000).await.unwrap() == second);
    assert!(fs::read(path).await.unwrap() == [first, second].concat());
    fs::remove_file(path).await.unwrap();
}

async fn jobs(rng: &mut Rng) {
    let data = message(rng, 1000);
    let jobs = [(); 8].map(|()| spawn_blocking(|| data.to_vec()));
    jobs[7].cancel();
    for (number, result) in join_all(jobs).await.into_iter().enumerate() {
        assert!(result.map_or(number == 7, |copy| copy == data));
    }
}

async fn worker(rng: &mut Rng) {
    let worker = Worker::<&[u8]>::spawn(|parent| parent.on_message(|parent, data| _ = parent.post(data)));
    let messages = [(); 50].map(|()| message(rng, 100));
    messages.iter().for_each(|data| worker.port().post(data).unwrap());
    for data in messages {
        assert_eq!(worker.port().recv().await, Some(data));
    }
    let is_terminated = rng.bool();
    if is_terminated {
        worker.terminate()
    } else {
        worker.port().close()
    }
    assert_eq!(worker.join().await.unwrap(), i32::from(is_terminated));
}

async fn child(rng: &mut Rng) {
    let mut child = Command::new("cat").stdin(Stdio::Piped).stdout(Stdio::Piped).spawn().unwrap();
    let (input, data) = (child.stdin.take().unwrap(), message(rng, 300_000));
    input.send(data).unwrap();
    if rng.u8(..4) == 0 {
        child.kill(Signal::Kill).unwrap();
        return assert_eq!(child.wait().await.unwrap(), ExitStatus::Signal(Signal::Kill));
    }
    input.end();
    assert!(read_all(child.stdout.take().unwrap()).await == data);
    assert!(child.closed().await.unwrap().success());
}
