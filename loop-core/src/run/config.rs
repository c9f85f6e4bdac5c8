//! The settings that the core itself acts on.

use crate::diagnostics::ObserverFactory;
use crate::error::invalid;
use crate::scheduler::Resolver;
use std::io;

/// The settings of a loop. Its budgets are counts and never durations, so that a run can be replayed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The most connections that one listener accepts in one turn.
    pub accepts_per_turn: u32,
    /// The most chunks that one stream receives in one turn.
    pub reads_per_turn: u32,
    /// How many bytes a stream queues, in each direction, before it pushes back.
    pub high_water_mark: usize,
    /// How often a task may wake itself or find I/O ready in one drain, before it waits for the check phase.
    pub task_budget: u32,
    /// What finds the addresses of hosts, if not the system.
    pub resolver: Option<Resolver>,
    /// What follows the loop, for diagnostics.
    pub observer: Option<ObserverFactory>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            accepts_per_turn: 128,
            reads_per_turn: 32,
            high_water_mark: 64 * 1024,
            task_budget: 64,
            resolver: None,
            observer: None,
        }
    }
}

impl Config {
    /// Fails if a budget is zero.
    pub fn check(&self) -> io::Result<()> {
        let is_zero = [
            ("accepts_per_turn", self.accepts_per_turn == 0),
            ("reads_per_turn", self.reads_per_turn == 0),
            ("high_water_mark", self.high_water_mark == 0),
            ("task_budget", self.task_budget == 0),
        ];
        match is_zero.iter().find(|(_, is_zero)| *is_zero) {
            Some((name, _)) => Err(invalid(format!("`{name}` must be at least 1"))),
            None => Ok(()),
        }
    }
}
