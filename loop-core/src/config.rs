//! The settings of a loop, which its workers inherit.

use crate::guest::GuestFactory;
use crate::observer::ObserverFactory;
use std::any::Any;
use std::sync::Arc;

/// The settings of a loop. Its budgets are counts and never durations, so that a run can be replayed.
#[derive(Clone, Debug)]
pub struct Config {
    /// How often a task may run or find I/O ready in one drain, before it waits for the check phase.
    pub task_budget: u32,
    /// Whether the backend may send small writes to several connections together.
    pub batches_writes: bool,
    /// What follows the loop, for diagnostics.
    pub observer: Option<ObserverFactory>,
    /// Another runtime on the loop's thread.
    pub guest: Option<GuestFactory>,
    /// The settings of the I/O layer, which the core only keeps.
    pub io: Arc<dyn Any + Send + Sync>,
}

impl Default for Config {
    fn default() -> Self {
        Self { task_budget: 64, batches_writes: true, observer: None, guest: None, io: Arc::new(()) }
    }
}
