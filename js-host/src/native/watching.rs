//! Changes to files.

use super::convert::{OrThrow, Word, or_throw};
use super::{Exports, Failure, Handle, Js};
use crate::callback::Callback;
use phaseloop::fs::{Change, WatchOptions, Watcher};
use rquickjs::Null;
use std::path::Path;

pub(super) fn install(exports: &Exports<'_>) -> rquickjs::Result<()> {
    exports.add("watch", watch)?;
    exports.add("closeWatcher", |watcher: Handle<Watcher>| watcher.close())?;
    exports.add("refWatcher", |watcher: Handle<Watcher>, referenced| watcher.set_ref(referenced))
}

fn watch(path: Word, is_recursive: bool, callback: Callback) -> OrThrow<Handle<Watcher>> {
    or_throw(|| {
        let watcher = WatchOptions::new().recursive(is_recursive).watch_blocking(path)?;
        watcher.on_change(move |watcher, change| {
            let report = |event: &str, path: &Path| {
                let inside = path.strip_prefix(watcher.path()).ok().filter(|it| !it.as_os_str().is_empty());
                callback.call((Null, event, Js(inside.or(path.file_name().map(Path::new)).map(Path::to_owned))));
            };
            match change {
                Ok(Change::Modified(path)) => report("change", &path),
                Ok(Change::Renamed { from, to }) => [from, to].iter().for_each(|path| report("rename", path)),
                Ok(Change::Rescan(_)) => callback.call((Null, "rename", Null)),
                Ok(other) => report("rename", other.path()),
                Err(error) => callback.call((Failure(error),)),
            }
        });
        Ok(Handle::new(watcher))
    })
}
