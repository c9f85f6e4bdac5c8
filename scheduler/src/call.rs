//! Blocking work with a typed result. The loop keeps the [`Answer`], and a backend runs the [`Call`].

use crate::site::Site;
use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, io};

/// Work that may block, and that needs `Tools` from the backend. It is shown as, say, `read of "notes.txt"`.
///
/// Its result goes straight to the loop, so a backend cannot answer with the wrong type. The loop shares it, so
/// dropping it drops none of the user's values.
pub struct Call<Tools: ?Sized>(Arc<dyn Work<Tools>>);

impl<Tools: ?Sized> Call<Tools> {
    /// Does the work, unless that has been done. If another thread is doing it, this waits for that one.
    pub fn run(self, tools: &Tools) {
        self.0.run(tools);
    }

    /// Gives it a result in place of doing the work, as a simulator's script does. Another type is an error.
    pub fn fake(self, result: io::Result<Box<dyn Any + Send>>) {
        self.0.fake(result);
    }
}

impl<Tools: ?Sized> Clone for Call<Tools> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<Tools: ?Sized> fmt::Display for Call<Tools> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.describe(f)
    }
}

impl<Tools: ?Sized> fmt::Debug for Call<Tools> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Call({self})")
    }
}

/// What is known about a call besides what it does.
#[expect(missing_debug_implementations, reason = "a probe has nothing to show")]
pub struct Label {
    /// The line that started it.
    pub site: Site,
    /// To be told when it waits for a thread, and when it gets one.
    pub probe: Option<Box<dyn Probe>>,
}

/// Times one call on a pool, for diagnostics.
pub trait Probe: Send {
    /// It has joined a queue.
    fn queued(&mut self);

    /// The current thread starts it. It ends when the probe is dropped.
    fn started(&mut self);
}

/// Makes a call of `work`. `about` describes it, and holds the arguments that an error has to name.
#[inline]
pub fn call<Tools, About, T, F>(about: About, work: F) -> (Call<Tools>, Answer<About, T>)
where
    Tools: ?Sized,
    About: fmt::Display + Send + Sync + 'static,
    T: Send + 'static,
    F: FnOnce(&Tools, &About) -> io::Result<T> + Send + 'static,
{
    let shared = Arc::new(Shared { about, result: Mutex::new(None), work: Mutex::new(Some(work)) });
    (Call(shared.clone()), Answer(shared))
}

/// The loop's end of a [`Call`]. Dropping it drops the work too, if that has not started.
#[expect(missing_debug_implementations, reason = "its call shows the same")]
pub struct Answer<About, T>(Arc<Shared<About, T, dyn Unstarted>>);

impl<About, T> Answer<About, T> {
    /// What the call was made with.
    pub fn about(&self) -> &About {
        &self.0.about
    }

    /// The result, for a call that a backend has reported as finished.
    pub fn take(&self) -> io::Result<T> {
        lock(&self.0.result).take().unwrap_or_else(|| Err(io::Error::other("the backend did not finish the call")))
    }
}

impl<About, T> Drop for Answer<About, T> {
    fn drop(&mut self) {
        self.0.work.withdraw();
        let result = lock(&self.0.result).take();
        drop(result);
    }
}

struct Shared<About, T, W: ?Sized> {
    about: About,
    result: Mutex<Option<io::Result<T>>>,
    /// Locked for as long as it runs.
    work: W,
}

trait Work<Tools: ?Sized>: Send + Sync {
    fn run(&self, tools: &Tools);
    fn fake(&self, result: io::Result<Box<dyn Any + Send>>);
    fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result;
}

impl<Tools, About, T, F> Work<Tools> for Shared<About, T, Mutex<Option<F>>>
where
    Tools: ?Sized,
    About: fmt::Display + Send + Sync,
    T: Send + 'static,
    F: FnOnce(&Tools, &About) -> io::Result<T> + Send,
{
    fn run(&self, tools: &Tools) {
        let mut running = lock(&self.work);
        if let Some(work) = running.take() {
            let result = work(tools, &self.about);
            *lock(&self.result) = Some(result);
        }
    }

    fn fake(&self, result: io::Result<Box<dyn Any + Send>>) {
        let wrong_type = || io::Error::other(format!("the {} needs a {}", self.about, std::any::type_name::<T>()));
        *lock(&self.result) = Some(result.and_then(|value| Ok(*value.downcast().map_err(|_| wrong_type())?)));
    }

    fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.about.fmt(f)
    }
}

trait Unstarted: Send + Sync {
    fn withdraw(&self);
}

impl<F: Send> Unstarted for Mutex<Option<F>> {
    fn withdraw(&self) {
        let work = self.try_lock().ok().and_then(|mut work| work.take());
        drop(work);
    }
}

/// Each value is whole at all times, so a poisoned lock still guards a sound one.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
