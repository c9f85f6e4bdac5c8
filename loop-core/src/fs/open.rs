//! What the handles of one open file share: the line of calls, and what has been read ahead.

use super::call::Action;
use crate::diagnostics::{Site, blocking_call};
use crate::error::{closed, loop_is_gone};
use crate::queues::Queue;
use crate::queues::callback::Callback;
use crate::request::Request;
use crate::request::operations::Recipient;
use crate::resource::inbox::Inbox;
use crate::run::current::{self, LoopId};
use crate::run::state::Core;
use crate::scheduler::{Control, FileOp, IoId, Op, OpenFileOp, Reply};
use std::cell::{Cell, RefCell};
use std::io::{self, SeekFrom};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

pub(super) struct Open {
    pub(super) owner: LoopId,
    pub(super) io: IoId,
    pub(super) path: Arc<Path>,
    /// Calls that wait for the one in flight.
    line: Queue<InLine>,
    is_busy: Cell<bool>,
    is_closed: Cell<bool>,
    /// Read for a task, and not yet taken. The kernel's position is this far past the user's.
    pub(super) read_ahead: RefCell<Inbox>,
    /// Counts the calls that may have made an earlier end of the file untrue.
    pub(super) changes: Cell<u64>,
}

struct InLine {
    site: Site,
    op: OpenFileOp,
    then: Box<ReplyFn>,
}

type ReplyFn = dyn FnOnce(&Open, io::Result<Reply>);

impl Open {
    pub(super) fn new(owner: LoopId, io: IoId, path: Arc<Path>) -> Rc<Self> {
        let (line, is_busy, is_closed, read_ahead, changes) = Default::default();
        Rc::new(Self { owner, io, path, line, is_busy, is_closed, read_ahead, changes })
    }

    pub(super) fn core(&self) -> io::Result<Rc<Core>> {
        let core = self.owner.get().ok_or_else(loop_is_gone)?;
        if self.is_closed.get() { Err(closed("file")) } else { Ok(core) }
    }

    fn action(&self, verb: &'static str) -> Action {
        Action { verb, path: self.path.clone(), to: None }
    }

    /// The loop and the operation, unless the call is refused.
    fn admit(&self, op: io::Result<OpenFileOp>) -> io::Result<(Rc<Core>, OpenFileOp)> {
        let (core, op) = (self.core()?, op?);
        self.is_closed.set(matches!(op, OpenFileOp::Close));
        self.changes.update(|changes| changes + u64::from(!matches!(op, OpenFileOp::Read(..))));
        Ok((core, op))
    }

    pub(super) fn start<T: 'static>(
        self: &Rc<Self>,
        site: Site,
        verb: &'static str,
        op: io::Result<OpenFileOp>,
        decode: fn(&Self, Reply) -> io::Result<T>,
    ) -> Request<T> {
        let action = self.action(verb);
        let (core, op) = match self.admit(op) {
            Ok(admitted) => admitted,
            Err(error) => return Request::failed(self.owner, site, action.failed(error)),
        };
        let decode = move |file: &Self, result: io::Result<Reply>| {
            result.and_then(|reply| decode(file, reply)).map_err(|error| action.failed(error))
        };
        if let OpenFileOp::Read(Some(_), _) = op {
            let file = self.clone();
            return Request::submit(&core, site, Op::File(FileOp::On(self.io, op)), move |result| {
                decode(&file, result)
            });
        }
        let (request, settler) = Request::pending(self.owner);
        self.line.push(InLine { site, op, then: Box::new(move |file, result| settler.settle(decode(file, result))) });
        if !self.is_busy.replace(true) {
            Turn(self.clone()).next(&core);
        }
        request
    }

    #[track_caller]
    pub(super) fn block(&self, verb: &'static str, op: io::Result<OpenFileOp>) -> io::Result<Reply> {
        let carry_out = || {
            let (core, op) = self.admit(op)?;
            if let Some(reply) = self.answer_from_read_ahead(&op) {
                return Ok(reply);
            }
            let call = |op| core.scheduler().control(Control::File(FileOp::On(self.io, op)));
            if let Some((rewind, unread)) = self.rewind_before(&op) {
                self.rewound(call(rewind), unread);
            }
            call(op)
        };
        let action = self.action(verb);
        blocking_call(&action, carry_out).map_err(|error| action.failed(error))
    }

    fn answer_from_read_ahead(&self, op: &OpenFileOp) -> Option<Reply> {
        let (OpenFileOp::Read(None, len), ahead) = (op, &mut *self.read_ahead.borrow_mut()) else { return None };
        let taken = Some(ahead.unread()).filter(|unread| !unread.is_empty())?.iter().take(*len).copied();
        let bytes = Vec::from_iter(taken);
        ahead.consume(bytes.len());
        Some(Reply::Bytes(bytes))
    }

    /// The seek that gives back what has been read ahead, if `op` needs that.
    fn rewind_before(&self, op: &OpenFileOp) -> Option<(OpenFileOp, Inbox)> {
        let needs_it = matches!(op, OpenFileOp::Write(..) | OpenFileOp::Seek(_) | OpenFileOp::SetLen(_));
        let unread = Some(needs_it.then(|| self.read_ahead.take())?).filter(|unread| !unread.is_empty())?;
        Some((OpenFileOp::Seek(SeekFrom::Current(-(unread.unread().len() as i64))), unread))
    }

    /// A pipe or a terminal cannot take bytes back, and has no position to be wrong.
    fn rewound(&self, result: io::Result<Reply>, unread: Inbox) {
        if result.is_err() {
            self.read_ahead.replace(unread);
        }
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        if let Some(core) = self.owner.get() {
            core.scheduler().close(self.io);
        }
    }
}

/// The right to have a call in flight. If the loop drops it, the calls in line go with it.
struct Turn(Rc<Open>);

impl Turn {
    fn next(self, core: &Core) {
        let Some(call) = self.0.line.pop() else { return };
        let site = call.site;
        if let Some(reply) = self.0.answer_from_read_ahead(&call.op) {
            core.pending.push(Callback::new(site, || self.finish(call.then, Ok(reply))));
        } else if let Some((rewind, unread)) = self.0.rewind_before(&call.op) {
            self.submit(core, site, rewind, |turn, result| {
                turn.0.rewound(result, unread);
                turn.submit_call(&current::get("a request"), call);
            });
        } else {
            self.submit_call(core, call);
        }
    }

    fn submit_call(self, core: &Core, InLine { site, op, then }: InLine) {
        self.submit(core, site, op, |turn, result| turn.finish(then, result));
    }

    fn submit(self, core: &Core, site: Site, op: OpenFileOp, then: impl FnOnce(Self, io::Result<Reply>) + 'static) {
        core.submit(site, Op::File(FileOp::On(self.0.io, op)), Recipient::once(|result| then(self, result)));
    }

    fn finish(self, then: impl FnOnce(&Open, io::Result<Reply>), result: io::Result<Reply>) {
        then(&self.0, result);
        self.next(&current::get("a request"));
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.is_busy.set(false);
        drop(self.0.line.take_all());
    }
}
