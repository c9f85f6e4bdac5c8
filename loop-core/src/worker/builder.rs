//! The settings of a worker.

use super::{Port, Worker, bounded, channel};
use crate::error::invalid;
use std::io;

/// Starts a [`Worker`] with other settings than the default ones.
#[derive(Clone, Debug, Default)]
#[must_use = "a builder does nothing until `spawn` is called"]
pub struct Builder {
    pub(super) name: Option<String>,
    pub(super) stack_size: Option<usize>,
    capacity: Option<usize>,
}

impl Builder {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the thread.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Sets the size of the thread's stack, in bytes.
    pub fn stack_size(self, bytes: usize) -> Self {
        Self { stack_size: Some(bytes), ..self }
    }

    /// Makes the worker's channel [`bounded`], so that a fast sender cannot exhaust memory.
    pub fn capacity(self, messages: usize) -> Self {
        Self { capacity: Some(messages), ..self }
    }

    /// Like [`Worker::spawn`]. Fails if a setting is not valid.
    #[track_caller]
    pub fn spawn<Out: Send + 'static, In: Send + 'static>(
        self,
        main: impl FnOnce(Port<In, Out>) + Send + 'static,
    ) -> io::Result<Worker<Out, In>> {
        if let Some(name) = self.name.as_ref().filter(|name| name.contains('\0')) {
            return Err(invalid(format!("the worker's name {name:?} contains a zero byte")));
        }
        let ports = match self.capacity {
            Some(capacity) => bounded(capacity)?,
            None => channel(),
        };
        Ok(Worker::start(self, ports, main))
    }
}
