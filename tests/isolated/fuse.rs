//! A file system with a server, which answers only while the loop keeps turning. It needs root.
//!
//! Each name is a file of five bytes that bypasses the page cache. Closing `full` fails, as it may on NFS.

use phaseloop::fs::{self, File};
use phaseloop::{set_interval, sleep};
use phaseloop_tests::{Rig, apply, in_own_process, ms, real_backends, say_skipped, wait_until};
use std::ffi::CString;
use std::io::{ErrorKind, Read, Write};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::{ptr, thread};

static TURNS: AtomicU64 = AtomicU64::new(0);

const LOOKUP: u32 = 1;
const FORGET: u32 = 2;
const GETATTR: u32 = 3;
const SETATTR: u32 = 4;
const OPEN: u32 = 14;
const READ: u32 = 15;
const WRITE: u32 = 16;
const STATFS: u32 = 17;
const RELEASE: u32 = 18;
const FLUSH: u32 = 25;
const INIT: u32 = 26;
const INTERRUPT: u32 = 36;
const BATCH_FORGET: u32 = 42;

const ROOT: u32 = 1;
const FULL: u32 = 3;

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// If the loop stands still, it panics, which fails each call.
fn serve(mut device: std::fs::File) {
    let mut request = vec![0; 1 << 20];
    while device.read(&mut request).is_ok() {
        let word = |at: usize| u32::from_le_bytes(request[at..at + 4].try_into().unwrap());
        let (opcode, node, turns) = (word(4), word(16), TURNS.load(SeqCst));
        let attributes = |node: u32| {
            let mode = if node == ROOT { 0o40755 } else { 0o100644 };
            words(&[node, 0, 5, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, mode, 1, 0, 0, 0, 4096, 0])
        };
        if matches!(opcode, LOOKUP | GETATTR | OPEN | READ | WRITE | STATFS | FLUSH) {
            wait_until(|| TURNS.load(SeqCst) > turns);
        }
        let reply = match opcode {
            INIT => Ok(words(&[7, 31, 0, 1 << 15, 0, 65536, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])),
            LOOKUP => {
                let node = if request[40..].starts_with(b"full") { FULL } else { 2 };
                Ok([words(&[node, 0, 0, 0, 600, 0, 0, 0, 0, 0]), attributes(node)].concat())
            }
            GETATTR | SETATTR => Ok([words(&[0; 4]), attributes(node)].concat()),
            OPEN => Ok(words(&[0, 0, 1, 0])),
            READ => Ok(b"hello".iter().skip(word(48) as usize).take(word(56) as usize).copied().collect()),
            WRITE => Ok(words(&[word(56), 0])),
            STATFS => Ok(words(&[0; 20])),
            FLUSH if node == FULL => Err(libc::ENOSPC),
            RELEASE | FLUSH => Ok(Vec::new()),
            FORGET | INTERRUPT | BATCH_FORGET => continue,
            _ => Err(libc::ENOSYS),
        };
        let (error, body) = reply.map_or_else(|error| (-error, Vec::new()), |body| (0, body));
        _ = device.write(&[words(&[16 + body.len() as u32, error as u32, word(8), word(12)]), body].concat());
    }
}

/// Gives this thread, and those that it starts, mounts of their own.
fn keep_mounts_private() -> bool {
    // SAFETY: the one pointer that is read is a string.
    unsafe {
        libc::unshare(libc::CLONE_NEWNS) == 0
            && libc::mount(ptr::null(), c"/".as_ptr(), ptr::null(), libc::MS_REC | libc::MS_PRIVATE, ptr::null()) == 0
    }
}

struct Mounted(CString);

impl Drop for Mounted {
    fn drop(&mut self) {
        // SAFETY: the path is a string.
        unsafe { libc::umount2(self.0.as_ptr(), libc::MNT_DETACH | libc::MNT_FORCE) };
    }
}

fn on_fuse(rig: &Rig, test: impl AsyncFnOnce(&Path)) {
    let open_device = || std::fs::File::options().read(true).write(true).open("/dev/fuse");
    if open_device().is_err() || !thread::spawn(keep_mounts_private).join().unwrap() {
        return say_skipped("mounting a FUSE file system needs root and /dev/fuse");
    }
    in_own_process(&[], || {
        let (point, device) = (tempfile::tempdir().unwrap(), open_device().unwrap());
        let options = CString::new(format!("fd={},rootmode=40000,user_id=0,group_id=0", device.as_raw_fd())).unwrap();
        let mounted = Mounted(CString::new(point.path().to_str().unwrap()).unwrap());
        assert!(keep_mounts_private());
        // SAFETY: each pointer is a string.
        let result =
            unsafe { libc::mount(c"test".as_ptr(), mounted.0.as_ptr(), c"fuse".as_ptr(), 0, options.as_ptr().cast()) };
        assert_eq!(result, 0);
        thread::spawn(|| serve(device));
        rig.block_on(async {
            set_interval(ms(1), |_| _ = TURNS.fetch_add(1, SeqCst));
            test(point.path()).await;
        });
    });
}

#[apply(real_backends)]
fn reads_move_on_and_no_call_blocks_the_loop(rig: &Rig) {
    on_fuse(rig, async |root| {
        let (path, local) = (root.join("file"), tempfile::tempdir().unwrap());
        let link = local.path().join("link");
        std::fs::write(&link, "local").unwrap();
        assert_eq!(fs::read(&link).await.unwrap(), b"local");
        fs::remove_file(&link).await.unwrap();
        fs::symlink(&path, &link).await.unwrap();
        for path in [&path, &path, &link, &link] {
            assert_eq!(fs::read(path).await.unwrap(), b"hello");
            assert_eq!(fs::metadata(path).await.unwrap().len(), 5);
        }
        let file = File::open(&path).await.unwrap();
        for piece in ["he", "ll", "o", ""] {
            assert_eq!(file.read_next(2).await.unwrap(), piece.as_bytes());
        }
        assert_eq!(file.read_at(1, 9).await.unwrap(), b"ello");
        let holders = || phaseloop::diagnostics::holders().iter().count();
        let at_rest = holders();
        drop(file);
        while holders() > at_rest {
            sleep(ms(1)).await;
        }
        assert_eq!(fs::read(&path).await.unwrap(), b"hello");
    });
}

#[apply(real_backends)]
fn an_error_from_closing_is_reported(rig: &Rig) {
    on_fuse(rig, async |root| {
        let path = root.join("full");
        assert_eq!(fs::write(&path, "data").await.unwrap_err().kind(), ErrorKind::StorageFull);
        assert_eq!(fs::append(&path, "data").await.unwrap_err().kind(), ErrorKind::StorageFull);
        let file = File::create(&path).await.unwrap();
        file.write_next("data").await.unwrap();
        assert_eq!(file.release().await.unwrap_err().kind(), ErrorKind::StorageFull);
    });
}
