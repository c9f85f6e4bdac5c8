//! Values that follow callbacks and tasks, like Node's `AsyncLocalStorage`.
//!
//! A callback sees the values that were set where it was scheduled or given to its handle, and a task those where it was
//! spawned. They stay on their thread: a job, a worker and a closure that is posted start with none.

use crate::mailbox::Mark;
use crate::observer::Observer;
use phaseloop_inline_fn::InlineFn;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

thread_local! {
    static CURRENT: Cell<Context> = const { Cell::new(Context::NONE) };
    /// Whether that is anything but none. It has no destructor, which makes it much cheaper to reach.
    static IS_SET: Cell<bool> = const { Cell::new(false) };
    /// The running loop's observer, if that wants to know when each callback was scheduled.
    static TRACER: RefCell<Option<Rc<dyn Observer>>> = const { RefCell::new(None) };
    static IS_TRACED: Cell<bool> = const { Cell::new(false) };
}

/// Calls `f` with `value` in the context, in place of any other of its type.
pub fn with<T: 'static, R>(value: T, f: impl FnOnce() -> R) -> R {
    let outer = Context::current();
    let others = outer.values().filter(|other| !other.is::<T>()).cloned();
    Context::new(others.chain([Rc::new(value) as Rc<dyn Any>]).collect(), None).run(f)
}

/// The value of this type in the context, if there is one.
pub fn get<T: 'static>() -> Option<Rc<T>> {
    Context::current().values().find_map(|value| value.clone().downcast().ok())
}

/// One word, which is null while no value is set.
#[derive(Clone, Default)]
pub(crate) struct Context(Option<Rc<Frame>>);

struct Frame {
    values: Vec<Rc<dyn Any>>,
    /// When it was captured. It travels here so that a callback needs no room for it.
    mark: Option<Mark>,
}

impl Context {
    pub(crate) const NONE: Self = Self(None);

    fn new(values: Vec<Rc<dyn Any>>, mark: Option<Mark>) -> Self {
        Self(Some(Rc::new(Frame { values, mark })))
    }

    pub(crate) fn is_none(&self) -> bool {
        self.0.is_none()
    }

    /// The context for something that is being scheduled.
    #[inline]
    pub(crate) fn capture() -> Self {
        if IS_SET.get() || IS_TRACED.get() { Self::capture_in_use() } else { Self::NONE }
    }

    #[inline(never)]
    fn capture_in_use() -> Self {
        let current = Self::current();
        if IS_TRACED.get() { Self::new(current.values().cloned().collect(), mark()) } else { current }
    }

    #[inline]
    fn current() -> Self {
        let copy = |current: &Cell<Self>| {
            let context = current.take();
            current.set(context.clone());
            context
        };
        CURRENT.try_with(copy).unwrap_or_default()
    }

    /// Stores `f` to run in the current context. The loop calls back with none, so then there is nothing to store.
    #[inline]
    pub(crate) fn bind<A>(f: impl FnOnce(A) + 'static) -> InlineFn<A> {
        match Self::capture() {
            Self(None) => InlineFn::new(f),
            context => InlineFn::new(move |argument| context.run(|| f(argument))),
        }
    }

    #[inline]
    pub(crate) fn run<R>(&self, f: impl FnOnce() -> R) -> R {
        let _outer = Restore(if self.0.is_some() || IS_SET.get() { self.enter() } else { Self::NONE });
        f()
    }

    #[inline(never)]
    fn enter(&self) -> Self {
        self.0.iter().flat_map(|frame| &frame.mark).for_each(arrive);
        self.clone().install()
    }

    /// Returns the one that it replaces.
    #[inline(never)]
    fn install(self) -> Self {
        IS_SET.set(self.0.is_some());
        CURRENT.try_with(|current| current.replace(self)).unwrap_or_default()
    }

    fn values(&self) -> impl Iterator<Item = &Rc<dyn Any>> {
        self.0.iter().flat_map(|frame| &frame.values)
    }
}

/// Gives back the one that it replaces.
pub(crate) fn set_tracer(tracer: Option<Rc<dyn Observer>>) -> Option<Rc<dyn Observer>> {
    IS_TRACED.set(tracer.is_some());
    TRACER.try_with(|current| current.replace(tracer)).ok()?
}

fn tracer() -> Option<Rc<dyn Observer>> {
    TRACER.try_with(|tracer| tracer.borrow().clone()).ok()?
}

/// The present, if this thread is being traced.
pub(crate) fn mark() -> Option<Mark> {
    IS_TRACED.get().then(tracer)??.mark()
}

#[cold]
pub(crate) fn arrive(mark: &Mark) {
    tracer().into_iter().for_each(|tracer| tracer.arrive(mark));
}

struct Restore(Context);

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        if self.0.0.is_some() || IS_SET.get() {
            std::mem::take(&mut self.0).install();
        }
    }
}
