//! Bytes that the kernel had no room for, and those who wait for them to leave.

use super::parcel::Parcel;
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
    /// Each with the count of `sent` at which it is next. The bytes of a file count as accepted, and are in no piece.
    parcels: VecDeque<(u64, Parcel)>,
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
        (self.accepted - self.sent).try_into().unwrap_or(usize::MAX)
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

    pub(super) fn push_parcel(&mut self, parcel: Parcel) {
        let len = match &parcel {
            Parcel::File(part) => part.range.end - part.range.start,
            #[cfg(unix)]
            Parcel::Descriptors(_) => 0,
        };
        self.parcels.push_back((self.accepted, parcel));
        self.accepted += len;
    }

    /// The parcel whose turn it is. What is left of it has to be put back.
    pub(super) fn take_parcel(&mut self) -> Option<Parcel> {
        self.parcels.front().filter(|(place, _)| *place == self.sent)?;
        self.parcels.pop_front().map(|(_, parcel)| parcel)
    }

    pub(super) fn put_back(&mut self, parcel: Parcel) {
        self.parcels.push_front((self.sent, parcel));
    }

    /// Fills `slices` with what is to be written before the next parcel, and says how many that takes.
    pub(super) fn gather<'a>(&'a self, slices: &mut [IoSlice<'a>; MOST_SLICES]) -> usize {
        let (mut offset, mut left) =
            (self.offset, self.parcels.front().map_or(u64::MAX, |(place, _)| place - self.sent));
        let pieces = self.pieces.iter().map_while(|piece| {
            let rest = &piece[std::mem::take(&mut offset)..];
            let len = left.min(rest.len() as u64);
            left -= len;
            (len > 0).then(|| IoSlice::new(&rest[..len as usize]))
        });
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
        (self.pieces, self.parcels) = Default::default();
        self.ended.extend(self.waiting.drain(..).map(|(_, settler)| (false, settler)));
    }
}
