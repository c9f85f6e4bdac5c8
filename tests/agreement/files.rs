//! Calls on a few paths and a few open files.

use crate::{digest, show};
use phaseloop::fs::{self, File, Metadata, OpenOptions};
use phaseloop_tests::pattern;
use proptest::prelude::*;
use proptest::sample::select;
use std::io::{self, SeekFrom};
use std::path::{Path, PathBuf};

/// Few, so that calls meet. At first `a` is a file and `d` is a directory.
const NAMES: &[&str] = &["a", "a", "b", "b", "d", "d", "e", "d/a", "d/e", "e/a", "a/b", "d/../a", "d/", "b/"];

type Name = &'static str;

#[derive(Clone, Debug)]
pub(crate) enum Step {
    OnPath(PathCall, Name, Name, usize),
    /// Read, write, append, truncate, create and create anew.
    Open(usize, Name, [bool; 6]),
    OnFile(FileCall, usize, u64, usize),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum PathCall {
    Read,
    Write,
    Append,
    Copy,
    Rename,
    HardLink,
    Symlink,
    ReadLink,
    Canonicalize,
    Exists,
    Stat,
    StatLink,
    List,
    CreateDir,
    CreateDirAll,
    RemoveDir,
    RemoveDirAll,
    RemoveFile,
    CreateTempDir,
    DiskSpace,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum FileCall {
    Read,
    ReadAt,
    Write,
    WriteAt,
    Seek,
    SeekBack,
    SetLen,
    Sync,
    Stat,
    Release,
    Send,
}

pub(crate) fn step() -> impl Strategy<Value = Step> {
    let on_path = {
        use PathCall::*;
        select(&[
            Read,
            Write,
            Append,
            Copy,
            Rename,
            HardLink,
            Symlink,
            ReadLink,
            Canonicalize,
            Exists,
            Stat,
            StatLink,
            List,
            CreateDir,
            CreateDirAll,
            RemoveDir,
            RemoveDirAll,
            RemoveFile,
            CreateTempDir,
            DiskSpace,
        ] as &[_])
    };
    let on_file = {
        use FileCall::*;
        select(&[Read, ReadAt, Write, WriteAt, Seek, SeekBack, SetLen, Sync, Stat, Release, Send] as &[_])
    };
    // The longest is past what the ring and the cache take.
    let len = || prop_oneof![8 => 0..100usize, 1 => Just(5000), 1 => Just(300_000)];
    let flags = [0.7, 0.7, 0.2, 0.2, 0.4, 0.1].map(prop::bool::weighted);
    prop_oneof![
        6 => (on_path, select(NAMES), select(NAMES), len()).prop_map(|(call, a, b, len)| Step::OnPath(call, a, b, len)),
        1 => (0..2usize, select(NAMES), flags).prop_map(|(slot, name, flags)| Step::Open(slot, name, flags)),
        4 => (on_file, 0..2usize, 0..200u64, len()).prop_map(|(call, slot, at, len)| Step::OnFile(call, slot, at, len)),
    ]
}

pub(crate) async fn run(root: &Path, steps: &[Step]) -> Vec<String> {
    fs::create_dir_all(root.join("d")).await.unwrap();
    fs::write(root.join("a"), "at first").await.unwrap();
    let first = OpenOptions::new().read(true).write(true).open(root.join("a")).await.unwrap();
    let (mut files, mut seen) = ([first.clone(), first], Vec::new());
    for step in steps {
        seen.push(match *step {
            Step::OnPath(call, first, second, len) => on_path(call, root.join(first), root.join(second), len).await,
            Step::Open(slot, name, [read, write, append, truncate, create, create_new]) => {
                let mut options = OpenOptions::new();
                options.read(read).write(write).append(append).truncate(truncate).create(create).create_new(create_new);
                show(options.open(root.join(name)).await.map(|file| files[slot] = file))
            }
            Step::OnFile(call, slot, offset, len) => on_file(call, &files[slot], offset, len).await,
        });
    }
    seen.push(show(tree(root).await));
    seen
}

pub(crate) async fn on_path(call: PathCall, path: PathBuf, other: PathBuf, len: usize) -> String {
    match call {
        PathCall::Read => show(fs::read(path).await.map(digest)),
        PathCall::Write => show(fs::write(path, pattern(len)).await),
        PathCall::Append => show(fs::append(path, pattern(len)).await),
        PathCall::Copy => show(fs::copy(path, other).await),
        // Where a slash and a move to an ancestor are both wrong, kernels differ in which they report.
        PathCall::Rename if other.ends_with("d") => show(fs::rename(path, PathBuf::from_iter(&other)).await),
        PathCall::Rename => show(fs::rename(path, other).await),
        PathCall::HardLink => show(fs::hard_link(path, other).await),
        PathCall::Symlink => show(fs::symlink(path, other).await),
        PathCall::ReadLink => show(fs::read_link(path).await),
        PathCall::Canonicalize => show(fs::canonicalize(path).await),
        PathCall::Exists => show(fs::exists(path).await),
        PathCall::Stat => show(fs::metadata(path).await.map(describe)),
        PathCall::StatLink => show(fs::symlink_metadata(path).await.map(describe)),
        PathCall::List => show(fs::read_dir(path).await),
        PathCall::CreateDir => show(fs::create_dir(path).await),
        PathCall::CreateDirAll => show(fs::create_dir_all(path).await),
        PathCall::RemoveDir => show(fs::remove_dir(path).await),
        PathCall::RemoveDirAll => show(fs::remove_dir_all(path).await),
        PathCall::RemoveFile => show(fs::remove_file(path).await),
        PathCall::CreateTempDir => show(fs::create_temp_dir(path).await.and_then(fs::blocking::remove_dir)),
        PathCall::DiskSpace => show(fs::disk_space(path).await.map(|space| space.available <= space.total)),
    }
}

async fn on_file(call: FileCall, file: &File, offset: u64, len: usize) -> String {
    // Where the end of a directory is depends on the file system.
    let is_dir = file.metadata().await.is_ok_and(|metadata| metadata.is_dir());
    match call {
        FileCall::Read => show(file.read_next(len).await.map(digest)),
        FileCall::ReadAt => show(file.read_at(offset, len).await.map(digest)),
        FileCall::Write => show(file.write_next(pattern(len)).await),
        FileCall::WriteAt => show(file.write_at(offset, pattern(len)).await),
        FileCall::SeekBack if !is_dir => show(file.seek_to(SeekFrom::End(-(offset as i64))).await),
        FileCall::Seek | FileCall::SeekBack => show(file.seek_to(SeekFrom::Start(offset)).await),
        FileCall::SetLen => show(file.set_len(offset).await),
        FileCall::Sync => show(file.sync_data().await),
        FileCall::Stat => show(file.metadata().await.map(describe)),
        FileCall::Release => show(file.release().await),
        FileCall::Send => {
            let (from, to) = phaseloop::os::unix::UnixStream::pair().unwrap();
            let sent = from.send_file(file, offset..offset + len as u64);
            drop(from);
            format!("{:?} {}", digest(phaseloop_tests::net::read_all(to).await), show(sent.await))
        }
    }
}

/// A directory's size and links depend on the file system.
fn describe(metadata: Metadata) -> impl std::fmt::Debug {
    (metadata.file_type(), (!metadata.is_dir()).then(|| (metadata.len(), metadata.links())))
}

async fn tree(root: &Path) -> io::Result<Vec<String>> {
    let (mut dirs, mut found) = (vec![root.to_owned()], Vec::new());
    while let Some(dir) = dirs.pop() {
        for entry in fs::read_dir(dir).await? {
            found.push(format!("{entry:?}: {}", show(fs::read(entry.path()).await.map(digest))));
            dirs.extend((entry.file_type() == fs::FileType::Dir).then(|| entry.path()));
        }
    }
    Ok(found)
}
