//! Watching files for changes.

// These know no loop, and can work on any thread.
mod change;
mod folders;
mod scope;
mod snapshot;
mod tree;

mod debounce;
mod driver;
mod options;
mod watcher;

pub use change::Change;
pub use options::{WatchOptions, watch, watch_blocking};
pub use watcher::Watcher;
