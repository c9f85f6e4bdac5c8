//! Compiled code that several runs share.

use crate::engine::Bytecode;
use crate::lock;
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

/// Past this many, a file is compiled each time. Only a script that makes up its own modules gets there.
const MOST_FILES: usize = 20_000;

/// Whether it is a module, its name and its source.
type Key = (bool, String, String);

/// Keeps compiled scripts and modules, so that each is compiled once for many runs. Clones share them, on any thread.
///
/// A file that has changed is compiled anew.
#[derive(Clone, Default)]
pub struct CodeCache(Arc<Mutex<HashMap<Key, Entry>>>);

type Entry = Arc<OnceLock<Option<Arc<Bytecode>>>>;

impl CodeCache {
    /// An empty one.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many files have been compiled for it.
    pub fn compiled(&self) -> usize {
        lock(&self.0).len()
    }

    /// `None` if the source does not compile.
    pub(crate) fn get(&self, is_module: bool, name: &str, source: &str) -> Option<Arc<Bytecode>> {
        let (key, mut entries) = ((is_module, name.into(), source.into()), lock(&self.0));
        let entry = match entries.len() {
            ..MOST_FILES => entries.entry(key).or_default().clone(),
            _ => entries.get(&key).cloned().unwrap_or_default(),
        };
        drop(entries);
        entry.get_or_init(|| Bytecode::compile(is_module, name, source).map(Arc::new)).clone()
    }
}

impl fmt::Debug for CodeCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CodeCache").field("compiled", &self.compiled()).finish()
    }
}
