//! How a test says when a request ends, and with what.

use std::any::Any;
use std::io;
use std::time::Duration;

/// The scripted end of one request. Requests that end at the same time do so in the order they started.
#[derive(Debug)]
#[must_use = "a completion does nothing until it is given to `Simulator::script`"]
pub struct Completion {
    pub(crate) delay: Duration,
    pub(crate) result: io::Result<Box<dyn Any + Send>>,
}

impl Completion {
    /// The request succeeds `delay` after it starts. That is all that a job or `fs::write` needs.
    pub fn after(delay: Duration) -> Self {
        Self { delay, result: Ok(Box::new(())) }
    }

    /// A read gives `data`.
    pub fn with_bytes(self, data: impl Into<Vec<u8>>) -> Self {
        self.with_value(data.into())
    }

    /// The request gets `value` from the backend, such as a `Vec<SocketAddr>` for a lookup or a `scheduler::Stat` for
    /// metadata. With another type it fails, and the error names the right one.
    pub fn with_value(self, value: impl Any + Send) -> Self {
        Self { result: Ok(Box::new(value)), ..self }
    }

    /// The request fails. A job then does not run.
    pub fn with_error(self, error: impl Into<io::Error>) -> Self {
        Self { result: Err(error.into()), ..self }
    }
}
