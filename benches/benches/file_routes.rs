//! Where should the io_uring backend send each file call? `cargo bench -p phaseloop-benches --bench file_routes`.
//!
//! The ring is used bare here, which flatters it. The pool is that of the epoll backend, with all of the loop's costs.

#[cfg(not(target_os = "linux"))]
fn main() {
    eprintln!("skipped: it needs Linux");
}

#[cfg(target_os = "linux")]
fn main() {
    linux::compare_all();
}

#[cfg(target_os = "linux")]
mod linux {
    use futures::future::try_join_all;
    use io_uring::types::{Fd, FsyncFlags};
    use io_uring::{IoUring, opcode, squeue};
    use phaseloop::fs::{self, File};
    use phaseloop::{Backend, Builder};
    use std::ffi::CString;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::time::{Duration, Instant};

    const CALLS: usize = 64 * 100;
    const HERE: Fd = Fd(libc::AT_FDCWD);
    static PAGE: [u8; 4096] = [7; 4096];

    /// Call number `i` may use the names `a{i}` and `b{i}`, and file `i % 64`. Later rows use what earlier ones made.
    pub(crate) fn compare_all() {
        let dirs = [(); 4].map(|()| tempfile::tempdir().unwrap());
        let times = [ring(&dirs[0], 1), pool(&dirs[1], 1), ring(&dirs[2], 64), pool(&dirs[3], 64)];
        println!("{:<16}{:>12}{:>12}{:>12}{:>12}", "µs for a call", "ring, 1", "pool, 1", "ring, 64", "pool, 64");
        let rows = ["write 4 KiB", "read 4 KiB", "truncate", "sync", "mkdir", "stat", "rename", "rmdir", "symlink"];
        for (row, name) in rows.into_iter().chain(["link", "unlink"]).enumerate() {
            let cells = times.each_ref().map(|times| format!("{:>12.1}", times[row].as_secs_f64() * 1e6));
            println!("{name:<16}{}", cells.concat());
        }
    }

    fn ring(dir: &tempfile::TempDir, in_flight: usize) -> Vec<Duration> {
        std::env::set_current_dir(dir).unwrap();
        let names = |letter| Vec::from_iter((0..CALLS).map(|i| CString::new(format!("{letter}{i}")).unwrap()));
        let (a, b) = (names('a'), names('b'));
        let files = Vec::from_iter((0..64).map(|i| std::fs::File::create_new(format!("file{i}")).unwrap()));
        let file = |i: usize| Fd(files[i % 64].as_raw_fd());
        let mut scratch = vec![[0u64; 512]; 64];
        let scratch = scratch.as_mut_ptr();
        let buffer = |i: usize| scratch.wrapping_add(i % 64);
        let calls: [&dyn Fn(usize) -> squeue::Entry; 11] = [
            &|i| opcode::Write::new(file(i), PAGE.as_ptr(), 4096).build(),
            &|i| opcode::Read::new(file(i), buffer(i).cast(), 4096).build(),
            &|i| opcode::Ftruncate::new(file(i), 4096).build(),
            &|i| opcode::Fsync::new(file(i)).flags(FsyncFlags::DATASYNC).build(),
            &|i| opcode::MkDirAt::new(HERE, a[i].as_ptr()).mode(0o777).build(),
            &|i| opcode::Statx::new(HERE, a[i].as_ptr(), buffer(i).cast()).mask(libc::STATX_BASIC_STATS).build(),
            &|i| opcode::RenameAt::new(HERE, a[i].as_ptr(), HERE, b[i].as_ptr()).build(),
            &|i| opcode::UnlinkAt::new(HERE, b[i].as_ptr()).flags(libc::AT_REMOVEDIR).build(),
            &|i| opcode::SymlinkAt::new(HERE, c"file0".as_ptr(), a[i].as_ptr()).build(),
            &|i| opcode::LinkAt::new(HERE, c"file0".as_ptr(), HERE, b[i].as_ptr()).build(),
            &|i| opcode::UnlinkAt::new(HERE, b[i].as_ptr()).build(),
        ];
        let mut ring: IoUring = IoUring::builder().setup_single_issuer().setup_defer_taskrun().build(64).unwrap();
        let time = |call: &dyn Fn(usize) -> squeue::Entry| {
            let began = Instant::now();
            for first in (0..CALLS).step_by(in_flight) {
                // SAFETY: all that the entries point to outlives the wait below.
                (first..first + in_flight).for_each(|i| unsafe { ring.submission().push(&call(i)) }.unwrap());
                ring.submit_and_wait(in_flight).unwrap();
                assert_eq!(ring.completion().filter(|completion| completion.result() >= 0).count(), in_flight);
            }
            began.elapsed() / CALLS as u32
        };
        calls.map(time).into()
    }

    fn pool(dir: &tempfile::TempDir, in_flight: usize) -> Vec<Duration> {
        async fn time<T, F: Future<Output = io::Result<T>>>(in_flight: usize, call: impl Fn(usize) -> F) -> Duration {
            let began = Instant::now();
            for first in (0..CALLS).step_by(in_flight) {
                try_join_all((first..first + in_flight).map(&call)).await.unwrap();
            }
            began.elapsed() / CALLS as u32
        }

        std::env::set_current_dir(dir).unwrap();
        let (a, b) = (|i| format!("a{i}"), |i| format!("b{i}"));
        let main = async {
            let files = try_join_all((0..64).map(|i| File::create_new(format!("file{i}")))).await.unwrap();
            vec![
                time(in_flight, |i| files[i % 64].write_at(0, PAGE)).await,
                time(in_flight, |i| files[i % 64].read_at(0, 4096)).await,
                time(in_flight, |i| files[i % 64].set_len(4096)).await,
                time(in_flight, |i| files[i % 64].sync_data()).await,
                time(in_flight, |i| fs::create_dir(a(i))).await,
                time(in_flight, |i| fs::metadata(a(i))).await,
                time(in_flight, |i| fs::rename(a(i), b(i))).await,
                time(in_flight, |i| fs::remove_dir(b(i))).await,
                time(in_flight, |i| fs::symlink("file0", a(i))).await,
                time(in_flight, |i| fs::hard_link("file0", b(i))).await,
                time(in_flight, |i| fs::remove_file(b(i))).await,
            ]
        };
        Builder::new().backend(Backend::Epoll).build().unwrap().block_on(main).unwrap()
    }
}
