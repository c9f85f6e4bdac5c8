//! What a run has cost.

use nix::time::ClockId;
use std::time::{Duration, Instant};
use std::{fmt, fs, process};

/// The line that a contestant prints.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    /// How many there were.
    pub operations: u64,
    /// Of all threads.
    pub cpu: Duration,
    /// From the first operation to the last.
    pub wall: Duration,
    /// How many bytes the peak of resident memory has grown by.
    pub memory: u64,
}

impl Sample {
    /// The inverse of `to_string`.
    pub fn parse(line: &str) -> Option<Self> {
        let numbers = line.split_whitespace().map(|word| word.parse().ok()).collect::<Option<Vec<u64>>>()?;
        let [operations, cpu, wall, memory] = numbers.try_into().ok()?;
        Some(Self { operations, cpu: Duration::from_nanos(cpu), wall: Duration::from_nanos(wall), memory })
    }

    /// Prints it, and ends the process.
    pub fn report(self) -> ! {
        println!("{self}");
        process::exit(0)
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {} {}", self.operations, self.cpu.as_nanos(), self.wall.as_nanos(), self.memory)
    }
}

/// Measures this process.
#[derive(Clone, Copy, Debug)]
pub struct Meter {
    memory: u64,
    cpu: Duration,
    began: Instant,
}

impl Meter {
    /// From now on.
    pub fn start() -> Self {
        Self { memory: status_bytes("self", "VmRSS"), cpu: cpu_time(), began: Instant::now() }
    }

    /// Reports the sample, and ends the process.
    pub fn finish(self, operations: usize) -> ! {
        let (wall, cpu) = (self.began.elapsed(), cpu_time() - self.cpu);
        let memory = status_bytes("self", "VmHWM").saturating_sub(self.memory);
        Sample { operations: operations as u64, cpu, wall, memory }.report()
    }
}

fn cpu_time() -> Duration {
    ClockId::CLOCK_PROCESS_CPUTIME_ID.now().unwrap().into()
}

/// A size from `/proc/PROCESS/status`.
pub fn status_bytes(process: &str, field: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find(|line| line.starts_with(field)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() * 1024
}

/// One operation, whose wall time is the 99th percentile of `times`.
pub fn percentile_99(mut times: Vec<Duration>) -> Sample {
    times.sort();
    Sample { operations: 1, wall: times[times.len() * 99 / 100], ..Sample::default() }
}
