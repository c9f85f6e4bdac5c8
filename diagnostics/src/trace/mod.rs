//! Turns, phases, callbacks and pool calls as nested slices of time, for a Chrome trace or for `tracing`.

mod chrome;
#[cfg(feature = "tracing")]
mod spans;
mod timeline;
mod track;

pub(super) use chrome::TraceFile;
pub(super) use timeline::{PoolCall, Timeline};

use super::Site;

/// Something that takes time on one thread.
struct Slice<'a> {
    level: Level,
    name: &'a str,
    site: Option<Site>,
}

#[derive(Clone, Copy)]
enum Level {
    Turn,
    Phase,
    Callback,
    BlockingCall,
    PoolCall,
}
