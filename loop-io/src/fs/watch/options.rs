//! Starting to watch.

use super::driver::{Driver, Method, State};
use super::scope::Scope;
use super::snapshot::Snapshot;
use super::tree::Tree;
use super::watcher::{KIND, Watcher};
use crate::fs::call::{Action, PathCall, Work};
use crate::relay::Relay;
use phaseloop_core::Request;
use phaseloop_core::internal::current;
use phaseloop_scheduler::{FileSystem, Site};
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::time::Duration;

const DEFAULT_INTERVAL: Duration = Duration::from_millis(250);

/// Watches a file, or a folder and all that is below it. The path has to exist. [`WatchOptions`] has the other ways.
///
/// Each change that is made after the request has ended is reported. Cancelling the request leaves nothing watched.
#[doc(alias("inotify", "notify"))]
#[track_caller]
pub fn watch(path: impl AsRef<Path>) -> Request<Watcher> {
    WatchOptions::new().watch(path)
}

/// Watches a file, or a folder and all that is below it. The path has to exist.
#[track_caller]
pub fn watch_blocking(path: impl AsRef<Path>) -> io::Result<Watcher> {
    WatchOptions::new().watch_blocking(path)
}

/// How to watch.
#[derive(Clone, Debug, Default)]
pub struct WatchOptions {
    is_shallow: bool,
    ignored: Vec<OsString>,
    interval: Option<Duration>,
}

impl WatchOptions {
    /// What [`watch`] does.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether the folders inside a folder are watched too, as they are at first.
    pub fn recursive(&mut self, recursive: bool) -> &mut Self {
        self.is_shallow = !recursive;
        self
    }

    /// Leaves out each file or folder that has this name, such as `.git`, and all that is below it.
    pub fn ignore(&mut self, name: impl AsRef<OsStr>) -> &mut Self {
        self.ignored.push(name.as_ref().into());
        self
    }

    /// Compares the metadata of all files after each such pause, in place of having the system report changes.
    ///
    /// Where the system cannot report them, a watcher does this by itself, with a pause of 250 ms.
    #[doc(alias = "watchFile")]
    pub fn poll_every(&mut self, interval: Duration) -> &mut Self {
        self.interval = Some(interval);
        self
    }

    /// Starts to watch, as [`watch`] does.
    #[track_caller]
    pub fn watch(&self, path: impl AsRef<Path>) -> Request<Watcher> {
        PathCall::query("watch", path, self.first_look()).start(
            &current("fs::watch"),
            "watch",
            self.opener(Site::caller()),
        )
    }

    /// The same, blocking the loop while it goes through the folders.
    #[track_caller]
    pub fn watch_blocking(&self, path: impl AsRef<Path>) -> io::Result<Watcher> {
        PathCall::query("watch", path, self.first_look())
            .block(&current("fs::blocking::watch"), self.opener(Site::caller()))
    }

    fn first_look(&self) -> impl Work<State> + use<> {
        let Self { is_shallow, ignored, interval } = self.clone();
        move |files: &(dyn FileSystem + 'static), action: &Action| {
            let mut scope = Scope::new(files, &action.path, !is_shallow, ignored)?;
            // A file can be looked at even if its folder may not be listed.
            let can_poll_instead = |error: &io::Error| {
                matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::PermissionDenied)
            };
            let method = match interval.is_none().then(|| Tree::new(files, &mut scope)) {
                Some(tree) if !tree.as_ref().is_err_and(can_poll_instead) => Method::Notices(tree?),
                _ => Method::Polling(Snapshot::take(files, &scope)?),
            };
            Ok(State { scope, method })
        }
    }

    fn opener(&self, site: Site) -> impl FnOnce(State, &Action) -> io::Result<Watcher> + use<> {
        let interval = self.interval.unwrap_or(DEFAULT_INTERVAL);
        move |state, action| {
            let (core, is_polling) = (current("fs::watch"), matches!(state.method, Method::Polling(_)));
            let relay = Relay::open(&core, &KIND, site);
            Driver::start(&core, &relay, state, action.clone(), interval)?;
            Ok(Watcher::of(&relay, &action.path, is_polling))
        }
    }
}
