//! A file call, described once for both of its forms.

use super::unfinished::Pledge;
use crate::layer::{Layer, Part};
use phaseloop_core::Request;
use phaseloop_core::diagnostics::{HolderKind, blocking_call};
use phaseloop_core::internal::{Callback, Core, Sort, Steps, WorkKind, during, invalid};
use phaseloop_scheduler::internal::call;
use phaseloop_scheduler::{Cached, FileCall, FileSystem, Files, OpId, Site};
use std::cell::{Cell, OnceCell};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::{fmt, io};

pub(super) static FILE_CALL: WorkKind<FileCall> = WorkKind {
    sort: Sort(HolderKind::Request, "a file call"),
    start: |scheduler, id, call, label| scheduler.files()?.start(id, call, label),
};

/// What one turn may spend on calls that need no other thread. The rest go to the pool, so that the loop is held only
/// briefly and other cores share the work.
const CACHE_BUDGET: usize = 64;
const COST_OF_A_PATH: usize = 8;

#[derive(Default)]
struct CacheUse(Cell<(u64, usize)>);

impl Part for CacheUse {}

/// Makes an attempt that needs no other thread, unless this turn has had its share.
pub(super) fn from_cache<T>(core: &Core, cost: usize, attempt: impl FnOnce() -> Option<T>) -> Option<T> {
    let used = Layer::part::<CacheUse>(core);
    let spent = Some(used.0.get()).filter(|&(turn, _)| turn == core.turn()).map_or(0, |(_, spent)| spent);
    (spent + cost <= CACHE_BUDGET).then(attempt)?.inspect(|_| used.0.set((core.turn(), spent + cost)))
}

/// What is being done. It is shown as the name of the call, for reports and traces.
#[derive(Clone)]
pub(super) struct Action {
    pub(super) name: &'static str,
    /// For an error to say.
    pub(super) verb: &'static str,
    pub(super) path: Arc<Path>,
    pub(super) to: Option<Arc<Path>>,
}

impl Action {
    pub(super) fn failed(&self, error: io::Error) -> io::Error {
        during(format_args!("{}", InWords(self)), error)
    }

    pub(super) fn to(&self) -> &Path {
        self.to.as_ref().unwrap_or(&self.path)
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {:?}", self.name, self.path)
    }
}

struct InWords<'a>(&'a Action);

impl fmt::Display for InWords<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.0.verb, self.0.path)?;
        self.0.to.as_ref().map_or(Ok(()), |to| write!(f, " to {to:?}"))
    }
}

/// The blocking part of a call, which runs on any thread.
pub(super) trait Work<Raw>:
    FnOnce(&(dyn FileSystem + 'static), &Action) -> io::Result<Raw> + Send + 'static
{
}

impl<Raw, F: FnOnce(&(dyn FileSystem + 'static), &Action) -> io::Result<Raw> + Send + 'static> Work<Raw> for F {}

/// Runs `work` before it returns.
#[track_caller]
pub(super) fn block_on<Raw: Send + 'static>(core: &Core, action: &Action, work: impl Work<Raw>) -> io::Result<Raw> {
    let (call, answer) = call(action.clone(), work);
    blocking_call(InWords(action), || core.scheduler().files()?.block_on(call)).and_then(|()| answer.take())
}

type TryCache<Raw> = fn(&mut dyn Files, &Path) -> Option<Cached<Raw>>;

/// A call that takes a path.
pub(super) struct PathCall<Raw, W> {
    action: Action,
    /// An error if an argument is refused.
    work: io::Result<W>,
    try_cache: Option<TryCache<Raw>>,
    changes_files: bool,
}

impl<Raw: Send + 'static, W: FnOnce(&(dyn FileSystem + 'static), &Action) -> io::Result<Raw> + Send + 'static>
    PathCall<Raw, W>
{
    /// A call that only looks.
    pub(super) fn query(verb: &'static str, path: impl AsRef<Path>, work: W) -> Self {
        let action = Action { name: verb, verb, path: path.as_ref().into(), to: None };
        Self { action, work: Ok(work), try_cache: None, changes_files: false }
    }

    /// A call that has to be finished once it has started.
    pub(super) fn change(verb: &'static str, path: impl AsRef<Path>, work: W) -> Self {
        Self { changes_files: true, ..Self::query(verb, path, work) }
    }

    pub(super) fn to(mut self, to: impl AsRef<Path>) -> Self {
        self.action.to = Some(to.as_ref().into());
        self
    }

    pub(super) fn only_if(self, check: io::Result<()>) -> Self {
        Self { work: check.and(self.work), ..self }
    }

    pub(super) fn or_cached(self, try_cache: TryCache<Raw>) -> Self {
        Self { try_cache: Some(try_cache), ..self }
    }

    #[track_caller]
    pub(super) fn start<T>(
        self,
        core: &Core,
        name: &'static str,
        decode: impl FnOnce(Raw, &Action) -> io::Result<T> + 'static,
    ) -> Request<T> {
        let (action, site) = (Action { name, ..self.action }, Site::caller());
        let decode = |raw: io::Result<Raw>, action: &Action| {
            raw.and_then(|raw| decode(raw, action)).map_err(|error| action.failed(error))
        };
        let work = match self.work {
            Ok(work) => work,
            Err(error) => return Request::failed(core.id(), site, action.failed(error)),
        };
        let ask_cache = |try_cache: TryCache<Raw>| try_cache(core.scheduler().files().ok()?, &action.path);
        match self.try_cache.and_then(|try_cache| from_cache(core, COST_OF_A_PATH, || ask_cache(try_cache))) {
            Some(Cached::Finished(raw)) => in_next_poll_phase(core, site, decode(Ok(raw), &action)),
            Some(Cached::Begun(rest)) => Request::of_call(core, site, &FILE_CALL, call(action, |_, _| rest()), decode),
            None if !self.changes_files => Request::of_call(core, site, &FILE_CALL, call(action, work), decode),
            None => {
                let ((call, answer), (request, settler)) = (call(action, work), Request::pending(core.id()));
                let change = Rc::new(Change { pledge: Some(Pledge::new(core, &call)).into(), id: OnceCell::new() });
                let kept = change.clone();
                _ = change.id.set(core.start_operation(site, &FILE_CALL, call, move |ran| {
                    drop(kept);
                    settler.settle(decode(ran.and_then(|()| answer.take()), answer.about()));
                }));
                request.made_of(&change)
            }
        }
    }

    #[track_caller]
    pub(super) fn block<T>(self, core: &Core, decode: impl FnOnce(Raw, &Action) -> io::Result<T>) -> io::Result<T> {
        let raw = match self.work {
            Ok(work) => block_on(core, &self.action, work),
            Err(error) => Err(error),
        };
        raw.and_then(|raw| decode(raw, &self.action)).map_err(|error| self.action.failed(error))
    }
}

/// A request whose result is known already.
pub(super) fn in_next_poll_phase<T>(core: &Core, site: Site, result: io::Result<T>) -> Request<T> {
    let (request, settler) = Request::pending(core.id());
    core.in_next_poll_phase(Callback::new(site, || settler.settle(result)));
    request
}

/// A call that changes a file. Only [`Request::cancel`] takes it back.
struct Change {
    pledge: Cell<Option<Pledge>>,
    id: OnceCell<OpId>,
}

impl Steps for Change {
    fn cancel(self: Rc<Self>, core: &Core) {
        if self.id.get().is_some_and(|&id| core.cancel_operation(id)) {
            self.pledge.set(None);
        }
    }
}

pub(super) fn check_mode(mode: u32) -> io::Result<()> {
    if mode <= 0o7777 { Ok(()) } else { Err(invalid(format!("the mode {mode:#o} has more than permission bits"))) }
}
