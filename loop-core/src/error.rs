//! The errors that the loop makes itself.

use std::error::Error;
use std::{fmt, io};

/// An error together with what was being done.
#[derive(Debug)]
struct Failed {
    context: String,
    cause: io::Error,
}

impl fmt::Display for Failed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.context, self.cause)
    }
}

impl Error for Failed {}

/// Names the action in the message, and keeps the kind.
pub fn during(action: fmt::Arguments<'_>, cause: io::Error) -> io::Error {
    with_context(format!("cannot {action}"), cause)
}

/// Puts `context` in front of the message, and keeps the kind and the system's number.
pub fn with_context(context: String, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), Failed { context, cause })
}

/// The operating system's number for an error from phaseloop.
///
/// Use it in place of [`io::Error::raw_os_error`], which gives `None` for an error that names its path or address.
pub fn os_error_code(error: &io::Error) -> Option<i32> {
    error.raw_os_error().or_else(|| os_error_code(&error.get_ref()?.downcast_ref::<Failed>()?.cause))
}

/// A copy of an error that several callers have to see.
pub fn duplicate(error: &io::Error) -> io::Error {
    match (error.raw_os_error(), error.get_ref().and_then(|inner| inner.downcast_ref())) {
        (Some(code), _) => io::Error::from_raw_os_error(code),
        (_, Some(Failed { context, cause })) => with_context(context.clone(), duplicate(cause)),
        _ => io::Error::new(error.kind(), error.to_string()),
    }
}

/// The error for work that was given up.
pub fn cancelled(what: &str) -> io::Error {
    io::Error::new(io::ErrorKind::Interrupted, format!("the {what} was cancelled"))
}

/// The error for using a handle that has been closed.
pub fn closed(what: &str) -> io::Error {
    io::Error::new(io::ErrorKind::NotConnected, format!("the {what} is closed"))
}

/// The error for using a handle whose loop has been dropped.
pub fn loop_is_gone() -> io::Error {
    io::Error::new(io::ErrorKind::NotConnected, "the event loop has been dropped")
}

/// The error for an argument that is refused.
pub fn invalid(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message.into())
}
