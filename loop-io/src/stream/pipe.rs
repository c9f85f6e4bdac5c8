//! What is particular to pipes and the standard streams.

use super::ByteStream;

/// Marks a [`ByteStream`] as a pipe, a terminal or a file.
#[derive(Debug)]
pub enum Pipe {}

/// A standard stream of this process or of a child. [`ByteStream`] describes how it behaves.
///
/// Most go one way. The other side counts as ended, so that reading to the end, or [`end`](Self::end), closes it.
pub type PipeStream = ByteStream<Pipe>;

impl PipeStream {
    /// Whether it is open, and a terminal.
    pub fn is_terminal(&self) -> bool {
        self.registration().ask(|scheduler, io| Ok(scheduler.streams()?.is_terminal(io))).unwrap_or(false)
    }
}
