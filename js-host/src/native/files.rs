//! File calls. Each takes a callback last, and blocks if that is undefined.

use super::convert::{OrThrow, Word, to_js};
use super::{Exports, Js, ToJs};
use crate::callback::Callback;
use crate::engine::Bytes;
use crate::host::Host;
use nix::errno::Errno;
use nix::libc;
use phaseloop::fs::{self, Access, DirEntry, File, FileType, Metadata, OpenOptions, blocking};
use phaseloop::os::unix::Descriptor;
use phaseloop::sim::Simulator;
use phaseloop::{Request, stdio};
use rquickjs::Result;
use rquickjs::convert::List;
use slab::Slab;
use std::cell::{OnceCell, RefCell};
use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

/// A script's descriptors are numbers of our own, since a simulated file has none. Below this are the standard ones.
const FIRST_NUMBER: usize = 3;

#[derive(Default)]
pub(super) struct Table {
    standard: OnceCell<[Option<File>; FIRST_NUMBER]>,
    opened: RefCell<Slab<File>>,
}

/// Opening a standard file takes a descriptor, and there may be none left by the time that a script has to say so.
pub(crate) fn reserve_standard_files() {
    if Simulator::current().is_none() {
        Host::current().state.files.standard.get_or_init(|| [0, 1, 2].map(|number| stdio::as_file(number).ok()));
    }
}

fn file(number: usize) -> io::Result<File> {
    let Table { standard, opened } = &Host::current().state.files;
    match number.checked_sub(FIRST_NUMBER) {
        Some(key) => Ok(opened.borrow().get(key).ok_or(Errno::EBADF)?.clone()),
        None => standard.get().and_then(|files| files[number].clone()).map_or_else(|| stdio::as_file(number as u8), Ok),
    }
}

/// A file to close. The process keeps its standard ones.
fn take(number: usize) -> io::Result<File> {
    match number.checked_sub(FIRST_NUMBER) {
        Some(key) => Ok(Host::current().state.files.opened.borrow_mut().try_remove(key).ok_or(Errno::EBADF)?),
        None => stdio::as_file(number as u8),
    }
}

/// A duplicate of a script's descriptor.
pub(super) fn duplicate(number: usize) -> io::Result<OwnedFd> {
    file(number)?.try_clone_fd()
}

/// Makes one call, in either form.
fn either<T: ToJs + 'static>(
    done: Option<Callback>,
    block: impl FnOnce() -> io::Result<T>,
    start: impl FnOnce() -> io::Result<Request<T>>,
) -> OrThrow<Option<T>> {
    let Some(done) = done else { return OrThrow(block().map(Some)) };
    let is_for_promise = Host::current().state.resources.is_for_promise.take();
    match start() {
        Ok(request) => done.after(if is_for_promise { "FSReqPromise" } else { "FSReqCallback" }, request),
        // As in Node, a bad descriptor is reported from poll.
        Err(error) => phaseloop::spawn_blocking(|| error).on_done(move |error| done.finish::<T>(error.and_then(Err))),
    }
    OrThrow(Ok(None))
}

macro_rules! path_calls {
    ($exports:ident; $($name:literal |$($parameter:ident: $type:ty),*| $call:ident($($argument:expr),*);)*) => {$(
        $exports.add($name, |$($parameter: $type,)* done: Option<Callback>| {
            either(done, || blocking::$call($($argument),*), || Ok(fs::$call($($argument),*)))
        })?;
    )*};
}

macro_rules! file_calls {
    ($exports:ident; $($name:literal |$($parameter:ident: $type:ty),*| $call:ident($($argument:expr),*);)*) => {$(
        $exports.add($name, |number: usize, $($parameter: $type,)* done: Option<Callback>| {
            let block = || blocking::File::from(file(number)?).$call($($argument),*);
            either(done, block, || Ok(file(number)?.$call($($argument),*)))
        })?;
    )*};
}

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    path_calls! { exports;
        "access" |path: Word, mode: i32| check_access(&path, access(mode));
        "chmod" |path: Word, mode: u32| set_permissions(&path, mode);
        "chown" |path: Word, uid: Option<u32>, gid: Option<u32>| set_owner(&path, uid, gid);
        "copyFile" |from: Word, to: Word| copy(&from, &to);
        "lchown" |path: Word, uid: Option<u32>, gid: Option<u32>| set_symlink_owner(&path, uid, gid);
        "link" |original: Word, link: Word| hard_link(&original, &link);
        "lstat" |path: Word| symlink_metadata(&path);
        "mkdir" |path: Word, mode: u32| create_dir_with_mode(&path, mode);
        "readdir" |path: Word| read_dir(&path);
        "readlink" |path: Word| read_link(&path);
        "realpath" |path: Word| canonicalize(&path);
        "removeTree" |path: Word| remove_dir_all(&path);
        "rename" |from: Word, to: Word| rename(&from, &to);
        "rmdir" |path: Word| remove_dir(&path);
        "stat" |path: Word| metadata(&path);
        "symlink" |target: Word, link: Word| symlink(&target, &link);
        "unlink" |path: Word| remove_file(&path);
        "utimes" |path: Word, accessed: f64, modified: f64| set_times(&path, time(accessed), time(modified));
    }
    file_calls! { exports;
        "fchmod" |mode: u32| set_permissions(mode);
        "fchown" |uid: Option<u32>, gid: Option<u32>| set_owner(uid, gid);
        "fdatasync" | | sync_data();
        "fstat" | | metadata();
        "fsync" | | sync_all();
        "ftruncate" |len: u64| set_len(len);
        "futimes" |accessed: f64, modified: f64| set_times(time(accessed), time(modified));
        "readAt" |offset: u64, len: usize| read_at(offset, len);
        "readNext" |len: usize| read_next(len);
        "writeAt" |offset: u64, data: Bytes<'_>| write_at(offset, data.to_vec());
        "writeNext" |data: Bytes<'_>| write_next(data.to_vec());
    }
    exports.add("open", |path: Word, flags: i32, mode: u32, done: Option<Callback>| {
        let options = open_options(flags, mode);
        either(done, || options.open_blocking(&path).map(File::from), || Ok(options.open(&path)))
    })?;
    exports.add("close", |number: usize, done: Option<Callback>| {
        either(done, || blocking::File::from(take(number)?).release(), || take(number).map(|file| file.release()))
    })
}

fn access(mode: i32) -> Access {
    Access { read: mode & libc::R_OK != 0, write: mode & libc::W_OK != 0, execute: mode & libc::X_OK != 0 }
}

fn open_options(flags: i32, mode: u32) -> OpenOptions {
    let (mut options, has) = (OpenOptions::new(), |flag| flags & flag == flag);
    options.read(!has(libc::O_WRONLY)).write(has(libc::O_WRONLY) || has(libc::O_RDWR)).mode(mode);
    let mut rest = flags & !libc::O_ACCMODE;
    // Where a switch says the same as a flag, a simulator can follow it. The switches refuse some mixtures.
    if flags & libc::O_ACCMODE != libc::O_RDONLY && !has(libc::O_APPEND | libc::O_TRUNC) {
        options.append(has(libc::O_APPEND)).truncate(has(libc::O_TRUNC));
        options.create(has(libc::O_CREAT)).create_new(has(libc::O_CREAT | libc::O_EXCL));
        rest &= !(libc::O_APPEND | libc::O_TRUNC | libc::O_CREAT | libc::O_EXCL);
    }
    options.custom_flags(rest);
    options
}

fn time(seconds: f64) -> Option<SystemTime> {
    let distance = Duration::try_from_secs_f64(seconds.abs()).ok()?;
    if seconds < 0.0 {
        SystemTime::UNIX_EPOCH.checked_sub(distance)
    } else {
        SystemTime::UNIX_EPOCH.checked_add(distance)
    }
}

/// As whole seconds and nanoseconds, since one number cannot hold it.
fn stamp(time: Option<SystemTime>) -> [f64; 2] {
    let parts = |distance: Duration| [distance.as_secs() as f64, distance.subsec_nanos().into()];
    let since_epoch = time.unwrap_or(SystemTime::UNIX_EPOCH).duration_since(SystemTime::UNIX_EPOCH);
    since_epoch.map_or_else(|before| parts(before.duration()).map(|part| -part), parts)
}

/// The `S_IFMT` bits, which are the same on every Unix.
fn type_bits(file_type: FileType) -> u32 {
    match file_type {
        FileType::Fifo => 0o01_0000,
        FileType::CharDevice => 0o02_0000,
        FileType::Dir => 0o04_0000,
        FileType::BlockDevice => 0o06_0000,
        FileType::File => 0o10_0000,
        FileType::Symlink => 0o12_0000,
        FileType::Socket => 0o14_0000,
        _ => 0,
    }
}

to_js! {
    File, |file, ctx| FIRST_NUMBER + Host::current().state.files.opened.borrow_mut().insert(file);
    Vec<DirEntry>, |entries, ctx| Vec::from_iter(
        entries.iter().map(|entry| List((Js(PathBuf::from(entry.file_name())), type_bits(entry.file_type()))))
    );
    Metadata, |stat, ctx| {
        let (mode, uid, gid) = ((type_bits(stat.file_type()) | stat.mode()).into(), stat.uid().into(), stat.gid().into());
        let numbers = [stat.device(), mode, stat.links(), uid, gid, 0, stat.block_size(), stat.inode(), stat.len(), stat.blocks()];
        let times = [stat.accessed(), stat.modified(), stat.changed(), stat.created()].map(stamp);
        List((Vec::from(numbers.map(|number| number as f64)), Vec::from(times.map(Vec::from))))
    };
}
