//! A file call, described once for both of its forms.

use crate::diagnostics::{Site, blocking_call};
use crate::error::{during, invalid};
use crate::request::Request;
use crate::run::state::Core;
use crate::scheduler::{Control, FileOp, Op, Reply};
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

/// What is being done, for an error to say.
#[derive(Clone)]
pub(super) struct Action {
    pub(super) verb: &'static str,
    pub(super) path: Arc<Path>,
    pub(super) to: Option<Arc<Path>>,
}

impl Action {
    pub(super) fn failed(&self, error: io::Error) -> io::Error {
        during(format_args!("{self}"), error)
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.verb, self.path)?;
        self.to.as_ref().map_or(Ok(()), |to| write!(f, " to {to:?}"))
    }
}

pub(super) struct Call<T> {
    action: Action,
    /// An error if an argument is refused.
    op: io::Result<FileOp>,
    decode: fn(Reply, &Arc<Path>) -> io::Result<T>,
}

impl<T: 'static> Call<T> {
    pub(super) fn new(
        verb: &'static str,
        path: impl AsRef<Path>,
        op: impl FnOnce(Arc<Path>) -> FileOp,
        decode: fn(Reply, &Arc<Path>) -> io::Result<T>,
    ) -> Self {
        let path = Arc::<Path>::from(path.as_ref());
        Self { op: Ok(op(path.clone())), action: Action { verb, path, to: None }, decode }
    }

    pub(super) fn between(
        verb: &'static str,
        (from, to): (impl AsRef<Path>, impl AsRef<Path>),
        op: fn(Arc<Path>, Arc<Path>) -> FileOp,
        decode: fn(Reply, &Arc<Path>) -> io::Result<T>,
    ) -> Self {
        let to = Arc::<Path>::from(to.as_ref());
        let mut call = Self::new(verb, from, |from| op(from, to.clone()), decode);
        call.action.to = Some(to);
        call
    }

    pub(super) fn only_if(self, check: io::Result<()>) -> Self {
        Self { op: check.and(self.op), ..self }
    }

    #[track_caller]
    pub(super) fn start(self, core: &Core) -> Request<T> {
        let Self { action, op, decode } = self;
        match op {
            Err(error) => Request::failed(core.id, Site::caller(), action.failed(error)),
            Ok(op) => Request::submit(core, Site::caller(), Op::File(op), move |result| {
                result.and_then(|reply| decode(reply, &action.path)).map_err(|error| action.failed(error))
            }),
        }
    }

    #[track_caller]
    pub(super) fn block(self, core: &Core) -> io::Result<T> {
        let Self { action, op, decode } = self;
        let result = blocking_call(&action, || core.scheduler().control(Control::File(op?)));
        result.and_then(|reply| decode(reply, &action.path)).map_err(|error| action.failed(error))
    }
}

pub(super) fn check_mode(mode: u32) -> io::Result<()> {
    if mode <= 0o7777 { Ok(()) } else { Err(invalid(format!("the mode {mode:#o} has more than permission bits"))) }
}
