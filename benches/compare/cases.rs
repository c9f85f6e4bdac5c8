//! What is measured.

use Cost::{Cpu, Flooding, Memory, Time};
use phaseloop_benches::Sample;

pub(crate) struct Case {
    pub(crate) name: &'static str,
    pub(crate) workload: &'static str,
    pub(crate) operations: u64,
    pub(crate) at_once: u64,
    pub(crate) client: Option<Client>,
    pub(crate) costs: &'static [Cost],
}

/// What talks to a contestant that is a server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Client {
    /// Small messages, from another core.
    Busy,
    /// The same, taking turns with the server on its core: full batches, no wake-ups across cores, and little noise.
    BusyOnSameCore,
    Idle,
    /// One connection floods, and another times single messages.
    Flood,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cost {
    Cpu,
    Time,
    Memory,
    Flooding,
}

impl Cost {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Cpu => "CPU",
            Time => "time",
            Memory => "memory",
            Flooding => "time for 1 MiB of the flood",
        }
    }

    /// In nanoseconds or bytes.
    pub(crate) fn of_one(self, sample: &Sample) -> f64 {
        let total = match self {
            Cpu | Flooding => sample.cpu.as_nanos() as f64,
            Time => sample.wall.as_nanos() as f64,
            Memory => sample.memory as f64,
        };
        total / sample.operations as f64
    }
}

const fn case(name: &'static str, workload: &'static str, sizes: [u64; 2], costs: &'static [Cost]) -> Case {
    Case { name, workload, operations: sizes[0], at_once: sizes[1], client: None, costs }
}

const fn served(name: &'static str, client: Client, connections: u64, costs: &'static [Cost]) -> Case {
    Case { client: Some(client), ..case(name, "echo", [0, connections], costs) }
}

pub(crate) const CASES: [Case; 18] = [
    case("A million timers", "timers", [1_000_000, 0], &[Cpu, Memory]),
    case("Set and clear a timer", "churn", [1_000_000, 100_000], &[Cpu]),
    case("One turn", "chain", [1_000_000, 0], &[Cpu]),
    case("A burst of immediates", "burst", [1_000_000, 0], &[Cpu]),
    case("A chain of ticks", "tick", [5_000_000, 0], &[Cpu]),
    case("Spawn a task", "spawn", [1_000_000, 0], &[Cpu]),
    case("Pool job, 1 in flight", "pool", [10_000, 1], &[Time, Cpu]),
    case("Pool job, 64 in flight", "pool", [200_000, 64], &[Time]),
    case("Read 4 KiB, 1 in flight", "read", [5000, 1], &[Time]),
    case("Read 4 KiB, 64 in flight", "read", [50_000, 64], &[Time]),
    case("Stat, 1 in flight", "stat", [10_000, 1], &[Time]),
    case("Stat, 64 in flight", "stat", [100_000, 64], &[Time]),
    served("Echo, 1 connection", Client::Busy, 1, &[Cpu]),
    served("Echo, 64 on one core", Client::BusyOnSameCore, 64, &[Cpu]),
    served("Echo, 1,000 on one core", Client::BusyOnSameCore, 1000, &[Cpu]),
    served("An idle connection", Client::Idle, 9000, &[Memory]),
    served("p99 of a ping beside a flood", Client::Flood, 0, &[Time, Flooding]),
    Case { client: Some(Client::Flood), ..case("p99 of timer lateness in a flood", "late", [500, 0], &[Time]) },
];
