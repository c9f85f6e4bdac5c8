//! What a script shares with its workers. To them it is the process, though several scripts may run in one.

use super::{atomics, broadcast, environment};
use crate::code_cache::CodeCache;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex};

#[derive(Default)]
pub(crate) struct Family {
    pub(super) last_thread_id: AtomicU32,
    pub(super) environments: environment::Shared,
    pub(super) broadcasts: broadcast::Members,
    pub(super) waiters: atomics::Waiters,
    /// What a simulated script has set.
    pub(super) umask: Mutex<Option<nix::sys::stat::mode_t>>,
    pub(super) code_cache: Option<CodeCache>,
}

impl Family {
    pub(crate) fn new(code_cache: Option<CodeCache>) -> Arc<Self> {
        Arc::new(Self { code_cache, ..Self::default() })
    }

    pub(super) fn current() -> Arc<Self> {
        crate::host::Host::current().family.clone()
    }
}
