//! Watching a folder and all that is below it through one handle. A handle on each inner folder would keep those from being renamed.
//!
//! A thread reads the changes, because it has to look at the disk to tell a folder from a file.

use crate::open_file::describe;
use crate::port::{Bell, READABLE};
use crate::win32::{check, event, is_any, lacks, lock, wide, would_block};
use phaseloop_scheduler::{EntryNotice, FolderId, Happening, Notice, WatchSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::os::windows::ffi::OsStringExt;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::{io, ptr, thread};
use windows_sys::Win32::Foundation::{
    ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED, ERROR_NOTIFY_ENUM_DIR, WAIT_OBJECT_0, WAIT_TIMEOUT,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ACTION_ADDED, FILE_ACTION_REMOVED, FILE_ACTION_RENAMED_NEW_NAME, FILE_ACTION_RENAMED_OLD_NAME,
    FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OVERLAPPED, FILE_LIST_DIRECTORY, FILE_NOTIFY_CHANGE_ATTRIBUTES,
    FILE_NOTIFY_CHANGE_DIR_NAME, FILE_NOTIFY_CHANGE_FILE_NAME, FILE_NOTIFY_CHANGE_LAST_WRITE, FILE_NOTIFY_CHANGE_SIZE,
    GetLongPathNameW, ReadDirectoryChangesW,
};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Threading::{SetEvent, WaitForMultipleObjects};

const WANTED: u32 = FILE_NOTIFY_CHANGE_FILE_NAME
    | FILE_NOTIFY_CHANGE_DIR_NAME
    | FILE_NOTIFY_CHANGE_ATTRIBUTES
    | FILE_NOTIFY_CHANGE_SIZE
    | FILE_NOTIFY_CHANGE_LAST_WRITE;

/// The most that a network share takes, in words.
const BUFFER: usize = 16 * 1024;

/// Nothing tells that the folder itself has been renamed, so its path is looked up this often.
const LOOKUP_MILLIS: u32 = 250;

const LONGEST_QUEUE: usize = 16_384;
const ROOT: FolderId = FolderId(0);

pub(crate) struct Subtree {
    is_recursive: bool,
    pub(crate) queue: Arc<Mutex<Queue>>,
    reader: Mutex<Option<Reader>>,
}

#[derive(Default)]
pub(crate) struct Queue {
    notices: Vec<Notice>,
    pub(crate) bell: Option<Bell>,
}

impl Queue {
    pub(crate) fn take(&mut self) -> io::Result<Vec<Notice>> {
        if self.notices.is_empty() { would_block() } else { Ok(std::mem::take(&mut self.notices)) }
    }

    fn add(&mut self, notices: Vec<Notice>) {
        self.notices.extend(notices);
        if self.notices.len() > LONGEST_QUEUE {
            self.notices = vec![Notice::Lost];
        }
        self.bell.iter().for_each(|bell| bell.ring(READABLE));
    }
}

impl Subtree {
    pub(crate) fn new(is_recursive: bool) -> Self {
        Self { is_recursive, queue: Arc::default(), reader: Mutex::new(None) }
    }
}

impl WatchSet for Subtree {
    fn add(&self, folder: &Path) -> io::Result<FolderId> {
        let handle = open(folder)?;
        let (stop, (started, has_started)) = (event(true)?, mpsc::channel());
        let watch =
            Watch { handle, path: folder.into(), is_recursive: self.is_recursive, stop: stop.try_clone()?, renames: 0 };
        let queue = self.queue.clone();
        let thread = thread::Builder::new().name("phaseloop-watch".into()).spawn(move || watch.run(started, &queue))?;
        *lock(&self.reader) = Some(Reader { stop, thread: Some(thread) });
        match has_started.recv().map_err(io::Error::other)? {
            Err(error) if is_any(&error, &[ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED]) => {
                lacks("watching this file system")
            }
            started => started.map(|()| ROOT),
        }
    }

    /// The open handle keeps them from being renamed or removed.
    fn add_ancestor(&self, _: &Path) -> io::Result<FolderId> {
        lacks("watching a second folder")
    }

    fn remove(&self, _: FolderId) {
        *lock(&self.reader) = None;
    }

    fn covers_inner_folders(&self) -> bool {
        true
    }
}

struct Reader {
    stop: OwnedHandle,
    thread: Option<thread::JoinHandle<()>>,
}

impl Drop for Reader {
    fn drop(&mut self) {
        // SAFETY: it is our event.
        unsafe { SetEvent(self.stop.as_raw_handle()) };
        _ = self.thread.take().map(thread::JoinHandle::join);
    }
}

struct Watch {
    handle: File,
    path: PathBuf,
    is_recursive: bool,
    stop: OwnedHandle,
    renames: u32,
}

impl Watch {
    fn run(mut self, started: mpsc::Sender<io::Result<()>>, queue: &Mutex<Queue>) {
        let (mut buffer, mut started) = (vec![0; BUFFER], Some(started));
        loop {
            let notices = match self.read(&mut buffer, || _ = started.take().map(|started| started.send(Ok(())))) {
                Ok(None) => return,
                Ok(Some(0)) => vec![Notice::Lost],
                Ok(Some(len)) => self.notices(&buffer, len as usize),
                Err(error) if is_any(&error, &[ERROR_NOTIFY_ENUM_DIR]) => vec![Notice::Lost],
                // This is how the removal of the folder shows.
                Err(error) => {
                    return started
                        .map_or_else(|| lock(queue).add(vec![Notice::Gone(ROOT)]), |it| _ = it.send(Err(error)));
                }
            };
            lock(queue).add(notices);
        }
    }

    /// Waits for changes, and gives their size, or `None` if it is to stop. From the first call on, the system keeps those that come between two.
    fn read(&self, buffer: &mut [u32], has_begun: impl FnOnce()) -> io::Result<Option<u32>> {
        let (folder, done, mut len) = (self.handle.as_raw_handle(), event(true)?, 0);
        let mut overlapped = OVERLAPPED { hEvent: done.as_raw_handle(), ..Default::default() };
        let (overlapped, room, size) = (&raw mut overlapped, buffer.as_mut_ptr().cast(), size_of_val(buffer) as u32);
        // SAFETY: once the call has begun, this does not return before it has ended, and nothing in between unwinds.
        unsafe {
            check(ReadDirectoryChangesW(
                folder,
                room,
                size,
                self.is_recursive.into(),
                WANTED,
                ptr::null_mut(),
                overlapped,
                None,
            ))?;
            has_begun();
            let has_changes = self.wait_for(&done);
            if !matches!(has_changes, Ok(true)) {
                CancelIoEx(folder, overlapped);
            }
            let ended = check(GetOverlappedResult(folder, overlapped, &mut len, 1));
            if has_changes? { ended.map(|()| Some(len)) } else { Ok(None) }
        }
    }

    /// Gives `false` if it is to stop, and fails once the folder is no longer at its path.
    fn wait_for(&self, done: &OwnedHandle) -> io::Result<bool> {
        let identity = |folder: &File| describe(folder).map(|stat| (stat.device, stat.inode));
        loop {
            let events = [self.stop.as_raw_handle(), done.as_raw_handle()];
            // SAFETY: both handles are open.
            let woken = unsafe { WaitForMultipleObjects(2, events.as_ptr(), 0, LOOKUP_MILLIS) };
            if woken != WAIT_TIMEOUT && woken != WAIT_OBJECT_0 + 1 {
                return Ok(false);
            } else if identity(&open(&self.path)?)? != identity(&self.handle)? {
                return Err(io::ErrorKind::NotFound.into());
            } else if woken != WAIT_TIMEOUT {
                return Ok(true);
            }
        }
    }

    /// Each record is the distance to the next, an action, and the length of a name, followed by that. Wine does not align them.
    fn notices(&mut self, buffer: &[u32], len: usize) -> Vec<Notice> {
        let bytes = Vec::from_iter(buffer.iter().flat_map(|word| word.to_ne_bytes()).take(len));
        let (mut records, mut notices) = (&bytes[..], Vec::new());
        while let (&[next, action, len, ..], Some(name)) = (records.as_chunks().0, records.get(12..)) {
            let [next, action, len] = [next, action, len].map(u32::from_ne_bytes);
            let units = name.as_chunks().0.iter().map(|&unit| u16::from_ne_bytes(unit)).take(len as usize / 2);
            self.interpret(action, OsString::from_wide(&Vec::from_iter(units)).into(), &mut notices);
            records = records.get(next as usize..).filter(|_| next > 0).unwrap_or_default();
        }
        notices
    }

    fn interpret(&mut self, action: u32, name: PathBuf, notices: &mut Vec<Notice>) {
        let name = self.long_form(&name).unwrap_or(name);
        let is_folder = || self.path.join(&name).symlink_metadata().is_ok_and(|it| it.is_dir());
        match action {
            FILE_ACTION_ADDED if self.is_recursive && is_folder() => self.report_content(name, notices),
            FILE_ACTION_ADDED => notices.push(notice(name, Happening::Created)),
            FILE_ACTION_REMOVED => notices.push(notice(name, Happening::Removed)),
            FILE_ACTION_RENAMED_OLD_NAME => notices.push(notice(name, Happening::MovedFrom(self.renames))),
            FILE_ACTION_RENAMED_NEW_NAME => {
                notices.push(notice(name, Happening::MovedTo(self.renames)));
                self.renames = self.renames.wrapping_add(1);
            }
            // A folder counts as changed whenever an entry of it is.
            _ if is_folder() => {}
            _ => notices.push(notice(name, Happening::Modified)),
        }
    }

    /// A notice may have the short form of a name, such as `LONGFI~1.TXT`. The long one can be found while the entry exists.
    fn long_form(&self, name: &Path) -> Option<PathBuf> {
        let short = name.to_str().filter(|name| name.contains('~')).and_then(|name| wide(self.path.join(name)).ok())?;
        let mut long = vec![0; 32_768];
        // SAFETY: the name ends with a zero, and the call is told the size of the buffer.
        let len = unsafe { GetLongPathNameW(short.as_ptr(), long.as_mut_ptr(), long.len() as u32) };
        let long = PathBuf::from(OsString::from_wide(long.get(..len as usize)?));
        Some(long.iter().skip(long.iter().count().checked_sub(name.iter().count())?).collect())
    }

    /// The system says nothing about what is in a folder that has been moved here.
    fn report_content(&self, folder: PathBuf, notices: &mut Vec<Notice>) {
        notices.push(notice(folder.clone(), Happening::Created));
        let mut unseen = vec![folder];
        while let Some(folder) = unseen.pop().filter(|_| notices.len() <= LONGEST_QUEUE) {
            for entry in fs::read_dir(self.path.join(&folder)).into_iter().flatten().flatten() {
                let name = folder.join(entry.file_name());
                unseen.extend(entry.file_type().is_ok_and(|it| it.is_dir()).then(|| name.clone()));
                notices.push(notice(name, Happening::Created));
            }
        }
    }
}

fn open(folder: &Path) -> io::Result<File> {
    let flags = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OVERLAPPED;
    File::options().access_mode(FILE_LIST_DIRECTORY).custom_flags(flags).open(folder)
}

fn notice(name: PathBuf, what: Happening) -> Notice {
    Notice::Entry(EntryNotice { folder: ROOT, name: name.into(), is_folder: false, what })
}
