//! What the handles of one open file share: the file, its line of calls, and what has been read ahead.

use super::call::{Action, FILE_CALL, block_on, from_cache, in_next_poll_phase};
use super::line::Line;
use crate::inbox::Inbox;
use crate::layer::{Layer, Part};
use phaseloop_core::Request;
use phaseloop_core::internal::{Core, LoopId, closed, push_pruning};
use phaseloop_scheduler::internal::call;
use phaseloop_scheduler::{OpenFile, Site};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io::{self, SeekFrom};
use std::path::Path;
use std::rc::{Rc, Weak};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A read from the cache costs one unit of the turn's budget for each of these.
const BYTES_PER_UNIT: usize = 16 * 1024;

pub(super) struct Open {
    pub(super) owner: LoopId,
    pub(super) path: Arc<Path>,
    /// `None` once it has been released.
    file: RefCell<Option<Arc<dyn OpenFile>>>,
    read_ahead: Arc<Mutex<ReadAhead>>,
    pub(super) line: Rc<Line>,
    /// Counts the calls that may have made an earlier end of the file untrue.
    pub(super) changes: Cell<u64>,
}

/// A file closes with its loop, even if a handle is kept.
#[derive(Default)]
struct OpenFiles(RefCell<VecDeque<Weak<Open>>>);

impl Part for OpenFiles {
    fn abandon(&self) -> bool {
        self.0.take().iter().filter_map(Weak::upgrade).for_each(|open| drop(open.file.take()));
        false
    }
}

#[derive(Default)]
pub(super) struct ReadAhead {
    /// Read, and not yet taken. The kernel's position is this far past the user's.
    pub(super) bytes: Inbox,
    /// The next read is to give nothing, since the cache has just said that the file has ended.
    has_met_end: bool,
}

/// How a call takes part in the line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Manner {
    /// It only looks.
    Query,
    /// It reads up to so many bytes from the position.
    Read(usize),
    /// It reads at an offset, and so need not wait for the others.
    ReadAt,
    /// It has to be finished once it has started.
    Change,
    /// It is the last.
    Close,
}

/// The file as a call has it, on any thread.
pub(super) struct Cursor {
    pub(super) file: Arc<dyn OpenFile>,
    read_ahead: Arc<Mutex<ReadAhead>>,
}

impl Cursor {
    /// Reads up to `len` bytes into the read-ahead unless that has some, and says whether the file has ended.
    pub(super) fn fill(&self, len: usize) -> io::Result<bool> {
        let mut ahead = lock(&self.read_ahead);
        if std::mem::take(&mut ahead.has_met_end) || !ahead.bytes.is_empty() {
            return Ok(ahead.bytes.is_empty());
        }
        drop(ahead);
        let (bytes, ahead) = (self.file.read(None, len)?, &mut lock(&self.read_ahead).bytes);
        if ahead.is_empty() {
            *ahead = bytes.into()
        } else {
            ahead.push(&bytes)
        }
        Ok(ahead.is_empty())
    }

    pub(super) fn read(&self, len: usize) -> io::Result<Vec<u8>> {
        self.fill(len).map(|_| lock(&self.read_ahead).bytes.take(len))
    }

    /// The file, with what has been read ahead given back.
    pub(super) fn rewound(&self) -> &dyn OpenFile {
        let unread = std::mem::take(&mut lock(&self.read_ahead).bytes);
        // A pipe or a terminal cannot take bytes back, and has no position to be wrong.
        if !unread.is_empty() && self.file.seek(SeekFrom::Current(-(unread.unread().len() as i64))).is_err() {
            lock(&self.read_ahead).bytes = unread;
        }
        &*self.file
    }
}

impl Open {
    pub(super) fn new(owner: LoopId, file: Arc<dyn OpenFile>, path: Arc<Path>) -> Rc<Self> {
        let (read_ahead, line, changes) = Default::default();
        let open = Rc::new(Self { owner, path, file: Some(file).into(), read_ahead, line, changes });
        if let Some(core) = owner.get() {
            let all = Layer::part::<OpenFiles>(&core);
            push_pruning(&mut all.0.borrow_mut(), Rc::downgrade(&open), |open| open.strong_count() > 0);
        }
        open
    }

    pub(super) fn file(&self) -> io::Result<Arc<dyn OpenFile>> {
        self.owner.require()?;
        self.file.borrow().clone().ok_or_else(|| closed("file"))
    }

    pub(super) fn read_ahead(&self) -> MutexGuard<'_, ReadAhead> {
        lock(&self.read_ahead)
    }

    fn action(&self, verb: &'static str) -> Action {
        Action { name: verb, verb, path: self.path.clone(), to: None }
    }

    /// The loop and the file, unless the call is refused.
    fn admit(&self, manner: io::Result<Manner>) -> io::Result<(Rc<Core>, Cursor, Manner)> {
        let (core, file, manner) = (self.owner.require()?, self.file()?, manner?);
        self.file.borrow_mut().take_if(|_| manner == Manner::Close);
        self.changes.update(|changes| changes + u64::from(manner == Manner::Change));
        Ok((core, Cursor { file, read_ahead: self.read_ahead.clone() }, manner))
    }

    pub(super) fn start<T: Send + 'static>(
        self: &Rc<Self>,
        site: Site,
        verb: &'static str,
        manner: io::Result<Manner>,
        work: impl FnOnce(Cursor) -> io::Result<T> + Send + 'static,
    ) -> Request<T> {
        let (core, cursor, manner) = match self.admit(manner) {
            Ok(admitted) => admitted,
            Err(error) => return Request::failed(self.owner, site, self.action(verb).failed(error)),
        };
        let (file, this) = (Arc::downgrade(&cursor.file), self.clone());
        let (call, answer) = call(self.action(verb), |_, _| work(cursor));
        if manner == Manner::ReadAt {
            let decode =
                move |result: io::Result<T>, action: &Action| (drop(this), result.map_err(|it| action.failed(it))).1;
            return Request::of_call(&core, site, &FILE_CALL, (call, answer), decode);
        }
        let is_quick = move |core: &Core| match (manner, file.upgrade()) {
            (Manner::Read(len), Some(file)) => this.has_or_gets_read_ahead(core, &*file, len),
            _ => false,
        };
        let (request, settler) = Request::pending(self.owner);
        let then = move |ran: io::Result<()>| {
            settler.settle(ran.and_then(|()| answer.take()).map_err(|error| answer.about().failed(error)));
        };
        let changes_file = matches!(manner, Manner::Change | Manner::Close);
        request.made_of(&self.line.push(&core, (site, call, changes_file), is_quick, then))
    }

    fn has_or_gets_read_ahead(&self, core: &Core, file: &dyn OpenFile, len: usize) -> bool {
        let ahead = &mut *self.read_ahead();
        if ahead.bytes.is_empty() {
            let Some(bytes) = read_cached(core, file, None, len) else { return false };
            *ahead = ReadAhead { has_met_end: bytes.is_empty(), bytes: bytes.into() };
        }
        true
    }

    /// A read at an offset that needs no other thread.
    pub(super) fn read_cached_at(&self, site: Site, offset: u64, len: usize) -> Option<Request<Vec<u8>>> {
        let (core, file) = (self.owner.get()?, self.file.borrow());
        let bytes = read_cached(&core, &**file.as_ref()?, Some(offset), len)?;
        Some(in_next_poll_phase(&core, site, Ok(bytes)))
    }

    #[track_caller]
    pub(super) fn block<T: Send + 'static>(
        &self,
        verb: &'static str,
        manner: io::Result<Manner>,
        work: impl FnOnce(Cursor) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let action = self.action(verb);
        let (core, cursor, _) = self.admit(manner).map_err(|error| action.failed(error))?;
        block_on(&core, &action, |_: &_, _: &_| work(cursor)).map_err(|error| action.failed(error))
    }
}

fn read_cached(core: &Core, file: &dyn OpenFile, offset: Option<u64>, len: usize) -> Option<Vec<u8>> {
    from_cache(core, len.div_ceil(BYTES_PER_UNIT), || file.read_cached(offset, len))
}

impl Drop for Open {
    fn drop(&mut self) {
        if let Some((file, core)) = self.file.take().filter(|file| file.is_slow_to_close()).zip(self.owner.get()) {
            let (call, answer) = call(self.action("close"), |_, _| file.close());
            core.start_operation(Site::caller(), &FILE_CALL, call, move |_| drop(answer));
        }
    }
}

/// No user code runs under this lock, so a poisoned one still guards a sound value.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
