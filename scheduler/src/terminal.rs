//! Terminals.

use crate::id::IoId;
use std::io;

/// The part of a backend that controls terminals. Each method fails for a stream that is not one, and none waits.
pub trait Terminals {
    /// Puts a terminal in raw mode, until all values that this has given for it are dropped or the process ends.
    fn enter_raw_mode(&mut self, io: IoId) -> io::Result<Box<dyn Send + Sync>>;

    /// The size of its window.
    fn window_size(&mut self, io: IoId) -> io::Result<WindowSize>;

    /// Changes that size, and tells the programs that run on it.
    fn set_window_size(&mut self, io: IoId, size: WindowSize) -> io::Result<()>;
}

/// The size of a terminal's window, in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WindowSize {
    /// Its width.
    pub columns: u16,
    /// Its height.
    pub rows: u16,
}
