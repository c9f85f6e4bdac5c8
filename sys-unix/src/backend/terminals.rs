//! Terminals.

use super::table::Handles;
use crate::poller::Poller;
use crate::pty;
use crate::raw_mode::RawMode;
use phaseloop_scheduler::{IoId, Terminals, WindowSize};
use std::io;

impl<P: Poller> Terminals for Handles<P> {
    fn enter_raw_mode(&mut self, io: IoId) -> io::Result<Box<dyn Send + Sync>> {
        Ok(Box::new(RawMode::enter(self.fd(io)?)?))
    }

    fn window_size(&mut self, io: IoId) -> io::Result<WindowSize> {
        pty::size(self.fd(io)?)
    }

    fn set_window_size(&mut self, io: IoId, size: WindowSize) -> io::Result<()> {
        pty::set_size(self.fd(io)?, size)
    }
}
