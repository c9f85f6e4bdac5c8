//! Bytes that the kernel had no room for, and those who wait for them to leave.

use phaseloop_core::internal::{Settler, push_pruning};
use phaseloop_scheduler::CHUNK_SIZE;
use std::collections::VecDeque;
use std::io::IoSlice;

/// The most pieces that one write is given.
pub(super) const MOST_SLICES: usize = 64;

/// Each byte is copied in once, and written from where it then lies.
#[derive(Default)]
pub(super) struct Outbox {
    pieces: VecDeque<Vec<u8>>,
    /// How much of the first piece has been written.
    offset: usize,
    /// How many bytes are in a write that the backend has begun.
    pub(super) begun: usize,
    /// How many bytes have been put into this outbox, and how many of them the kernel has taken.
    pub(super) accepted: u64,
    pub(super) sent: u64,
    pub(super) wants_drain: bool,
    /// Those whose bytes have not all been sent, each with the count of `sent` that it waits for.
    waiting: VecDeque<(u64, Settler<()>)>,
    /// Those whose report is queued, each with whether it has succeeded.
    pub(super) ended: VecDeque<(bool, Settler<()>)>,
}

impl Outbox {
    pub(super) fn unsent(&self) -> usize {
        (self.accepted - self.sent) as usize
    }

    pub(super) fn is_idle(&self) -> bool {
        self.unsent() == 0 && self.ended.is_empty() && !self.wants_drain
    }

    pub(super) fn push(&mut self, data: &[u8]) {
        self.accepted += data.len() as u64;
        match self.pieces.back_mut() {
            Some(last) if last.capacity() - last.len() >= data.len() => last.extend_from_slice(data),
            last => {
                // Small sends share a piece, each of which is twice the size of the one before.
                let room = last.map_or(0, |last| (last.capacity() * 2).min(CHUNK_SIZE));
                let mut piece = Vec::with_capacity(room.max(data.len()));
                piece.extend_from_slice(data);
                self.pieces.push_back(piece);
            }
        }
    }

    /// Fills `slices` with what is to be written next, and says how many that takes.
    pub(super) fn gather<'a>(&'a self, slices: &mut [IoSlice<'a>; MOST_SLICES]) -> usize {
        let mut offset = self.offset;
        let pieces = self.pieces.iter().map(|piece| IoSlice::new(&piece[std::mem::take(&mut offset)..]));
        slices.iter_mut().zip(pieces).map(|(slice, piece)| *slice = piece).count()
    }

    /// Drops bytes that the backend has taken.
    pub(super) fn consume(&mut self, count: usize) {
        self.offset += count;
        while let Some(len) = self.pieces.front().map(Vec::len).filter(|&len| len <= self.offset) {
            self.pieces.pop_front();
            self.offset -= len;
        }
    }

    pub(super) fn add_flush(&mut self, settler: Settler<()>) {
        push_pruning(&mut self.waiting, (self.accepted, settler), |(_, settler)| settler.is_wanted());
    }

    /// Ends the flushes whose bytes have been sent, and says how many that is.
    pub(super) fn end_flushes(&mut self) -> usize {
        let count = self.waiting.partition_point(|(up_to, _)| *up_to <= self.sent);
        self.ended.extend(self.waiting.drain(..count).map(|(_, settler)| (true, settler)));
        count
    }

    /// Gives up on what is unsent, and fails the flushes that wait for it.
    pub(super) fn abort(&mut self) {
        self.pieces = VecDeque::new();
        self.ended.extend(self.waiting.drain(..).map(|(_, settler)| (false, settler)));
    }
}
