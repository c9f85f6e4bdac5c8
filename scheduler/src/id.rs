//! The names by which the loop and a backend refer to things.

use crate::table::Key;
use std::num::NonZeroU32;

/// A socket, a pipe, a child or a queue of signals. The backend issues it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IoId(#[doc(hidden)] pub Key);

impl IoId {
    /// The loop indexes a table with `slot`, so keep it small. Use a slot again only with another `generation`.
    pub fn new(slot: u32, generation: NonZeroU32) -> Self {
        Self(Key::new(slot, generation.get()))
    }

    /// Its place in the table.
    #[inline]
    pub fn slot(self) -> u32 {
        self.0.slot()
    }
}

/// Work that runs on another thread. The loop issues it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OpId(#[doc(hidden)] pub Key);
