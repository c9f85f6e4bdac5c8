//! Values that follow callbacks and tasks, like Node's `AsyncLocalStorage`.
//!
//! A callback sees the values that were set where it was scheduled or given to its handle, and a task those where it was
//! spawned. They stay on their thread: a job, a worker and a closure that is posted start with none.

use phaseloop_inline_fn::InlineFn;
use std::any::Any;
use std::cell::Cell;
use std::rc::Rc;

thread_local! {
    static CURRENT: Cell<Context> = const { Cell::new(Context::NONE) };
}

/// Calls `f` with `value` in the context, in place of any other of its type.
pub fn with<T: 'static, R>(value: T, f: impl FnOnce() -> R) -> R {
    let outer = Context::current();
    let others = outer.values().filter(|other| !other.is::<T>()).cloned();
    Context(Some(Rc::new(others.chain([Rc::new(value) as Rc<dyn Any>]).collect()))).run(f)
}

/// The value of this type in the context, if there is one.
pub fn get<T: 'static>() -> Option<Rc<T>> {
    Context::current().values().find_map(|value| value.clone().downcast().ok())
}

/// One word, which is null while no value is set.
#[derive(Clone, Default)]
pub(crate) struct Context(Option<Rc<Vec<Rc<dyn Any>>>>);

impl Context {
    pub(crate) const NONE: Self = Self(None);

    #[inline]
    pub(crate) fn current() -> Self {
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
        match Self::current() {
            Self(None) => InlineFn::new(f),
            context => InlineFn::new(move |argument| context.run(|| f(argument))),
        }
    }

    #[inline]
    pub(crate) fn run<R>(&self, f: impl FnOnce() -> R) -> R {
        let _outer = Restore(self.clone().install());
        f()
    }

    /// Returns the one that it replaces.
    #[inline]
    fn install(self) -> Self {
        CURRENT.try_with(|current| current.replace(self)).unwrap_or_default()
    }

    fn values(&self) -> impl Iterator<Item = &Rc<dyn Any>> {
        self.0.iter().flat_map(|values| values.iter())
    }
}

struct Restore(Context);

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        std::mem::take(&mut self.0).install();
    }
}
