//! The names of the phases.

use std::fmt;

/// A part of the loop's life. Ticks and microtasks belong to the phase of the callback that they follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// The closure given to `run`, or the first poll of the future given to `block_on`. Also a closure given to `enter`.
    #[default]
    Main,
    /// Results that were known without waiting.
    Pending,
    /// I/O, finished jobs, messages and signals.
    Poll,
    /// Immediates.
    Check,
    /// The close callbacks of streams and ports.
    Close,
    /// Timeouts and intervals.
    Timers,
    /// The callbacks given to [`on_before_exit`](crate::on_before_exit).
    BeforeExit,
    /// The callbacks given to [`on_exit`](crate::on_exit).
    Exit,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Main => "main",
            Self::Pending => "pending",
            Self::Poll => "poll",
            Self::Check => "check",
            Self::Close => "close",
            Self::Timers => "timers",
            Self::BeforeExit => "before exit",
            Self::Exit => "exit",
        })
    }
}
