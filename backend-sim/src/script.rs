//! How a test says when a request ends, and with what.

use phaseloop_core::scheduler::Reply;
use std::io;
use std::time::Duration;

/// The scripted end of one request. Requests that end at the same time do so in the order they started.
#[derive(Debug)]
#[must_use = "a completion does nothing until it is given to `Simulator::script`"]
pub struct Completion {
    pub(crate) delay: Duration,
    pub(crate) result: io::Result<Reply>,
}

impl Completion {
    /// The request succeeds `delay` after it starts. That is all that a job or `fs::write` needs.
    pub fn after(delay: Duration) -> Self {
        Self { delay, result: Ok(Reply::Done) }
    }

    /// A read gives `data`.
    pub fn with_bytes(self, data: impl Into<Vec<u8>>) -> Self {
        self.with_reply(Reply::Bytes(data.into()))
    }

    /// The request gets `reply`, which must be of the kind that it expects.
    pub fn with_reply(self, reply: Reply) -> Self {
        Self { result: Ok(reply), ..self }
    }

    /// The request fails. A job then does not run.
    pub fn with_error(self, error: impl Into<io::Error>) -> Self {
        Self { result: Err(error.into()), ..self }
    }
}
