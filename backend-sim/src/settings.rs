//! How far a seed may go.

use std::time::Duration;

/// The limits of a seeded world, and the faults that it has. By default it has none.
///
/// # Panics
/// A method that takes a probability panics unless that is from 0 to 1.
#[derive(Clone, Copy, Debug)]
#[must_use = "settings do nothing until a simulator or an explorer has them"]
pub struct Settings {
    pub(crate) longest_delay: Duration,
    pub(crate) longest_pause: Duration,
    pub(crate) longest_slow_callback: Duration,
    pub(crate) budget: u64,
    pub(crate) resets: f64,
    pub(crate) refusals: f64,
    pub(crate) lost_datagrams: f64,
    pub(crate) short_writes: f64,
    pub(crate) disk_space: Option<u64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            longest_delay: Duration::from_millis(100),
            longest_pause: Duration::from_millis(2),
            longest_slow_callback: Duration::from_millis(500),
            budget: 1_000_000,
            resets: 0.0,
            refusals: 0.0,
            lost_datagrams: 0.0,
            short_writes: 0.0,
            disk_space: None,
        }
    }
}

impl Settings {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The most that one request, one packet or one step of a worker is delayed. The default is 100 ms.
    pub fn longest_delay(self, longest_delay: Duration) -> Self {
        Self { longest_delay, ..self }
    }

    /// The most time that passes before the loop starts, or between two callbacks. By default that is 2 ms, except that
    /// one seed in eight also has one slow callback, of up to 500 ms.
    pub fn longest_pause(self, longest_pause: Duration) -> Self {
        Self { longest_pause, longest_slow_callback: longest_pause, ..self }
    }

    /// How many steps a run may take before it counts as endless. A callback is a few. The default is a million.
    pub fn budget(self, steps: u64) -> Self {
        Self { budget: steps, ..self }
    }

    /// The probability that a write to a TCP connection resets it.
    #[track_caller]
    pub fn resets(self, probability: f64) -> Self {
        Self { resets: checked(probability), ..self }
    }

    /// The probability that a connect is refused.
    #[track_caller]
    pub fn refusals(self, probability: f64) -> Self {
        Self { refusals: checked(probability), ..self }
    }

    /// The probability that a datagram is lost.
    #[track_caller]
    pub fn lost_datagrams(self, probability: f64) -> Self {
        Self { lost_datagrams: checked(probability), ..self }
    }

    /// The probability that a stream takes only a part of a write.
    #[track_caller]
    pub fn short_writes(self, probability: f64) -> Self {
        Self { short_writes: checked(probability), ..self }
    }

    /// How many bytes files may grow by before the disk is full.
    pub fn disk_space(self, bytes: u64) -> Self {
        Self { disk_space: Some(bytes), ..self }
    }
}

#[track_caller]
fn checked(probability: f64) -> f64 {
    assert!((0.0..=1.0).contains(&probability), "a probability is from 0 to 1, not {probability}");
    probability
}
