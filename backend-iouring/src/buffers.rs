//! A provided-buffer ring, from which the kernel takes a buffer only when data has arrived.

use crate::ring::{Ring, explain};
use io_uring::types::BufRingEntry;
use phaseloop_unix::CHUNK_SIZE;
use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous, munmap};
use std::{io, mem, ptr};

pub(crate) const STREAMS: u16 = 0;
/// A group of their own, so that a flood of datagrams cannot take the buffers of the streams.
pub(crate) const DATAGRAMS: u16 = 1;

/// The largest datagram, behind the kernel's header and the sender's address.
pub(crate) const DATAGRAM_SIZE: usize = CHUNK_SIZE + 64;

const MOST_DATAGRAM_BUFFERS: u16 = 256;

const FIRST_BUFFERS: usize = 8;

/// Each buffer is a `Vec` that the loop gets to own. Another takes its place at once, so whatever the loop does with
/// it, the ring does not run down.
///
/// It must not be dropped while a receive is in flight.
pub(crate) struct Buffers {
    entries: *mut BufRingEntry,
    capacity: u16,
    size: usize,
    tail: u16,
    last_short_turn: Option<u32>,
    /// By buffer id. The kernel may write to their spare capacity.
    provided: Vec<Vec<u8>>,
    spare: Vec<u8>,
}

impl Buffers {
    pub(crate) fn for_streams(ring: &Ring, capacity: u16) -> io::Result<Self> {
        Self::register(ring, STREAMS, capacity, CHUNK_SIZE)
    }

    pub(crate) fn for_datagrams(ring: &Ring, capacity: u16) -> io::Result<Self> {
        Self::register(ring, DATAGRAMS, capacity.min(MOST_DATAGRAM_BUFFERS), DATAGRAM_SIZE)
    }

    fn register(ring: &Ring, group: u16, capacity: u16, size: usize) -> io::Result<Self> {
        let protection = ProtFlags::READ | ProtFlags::WRITE;
        // SAFETY: a new mapping, at an address of the kernel's choice, overlaps nothing.
        let entries = unsafe { mmap_anonymous(ptr::null_mut(), size_for(capacity), protection, MapFlags::PRIVATE)? };
        let (tail, last_short_turn, provided, spare) = Default::default();
        let buffers = Self { entries: entries.cast(), capacity, size, tail, last_short_turn, provided, spare };
        // SAFETY: the mapping has room for `capacity` entries, and the kernel pins its pages.
        unsafe { ring.raw.submitter().register_buf_ring_with_flags(entries as u64, capacity, group, 0) }
            .map_err(explain)?;
        Ok(buffers)
    }

    pub(crate) fn provide_first(&mut self) {
        if self.provided.is_empty() {
            self.grow();
        }
    }

    /// Buffers are never given back, so one burst does not make more.
    pub(crate) fn note_shortage(&mut self, turn: u32) {
        if self.last_short_turn.replace(turn) == Some(turn.wrapping_sub(1)) {
            self.grow();
        }
    }

    /// Doubles the number of buffers, as far as the ring has room.
    fn grow(&mut self) {
        let wanted = (self.provided.len() * 2).max(FIRST_BUFFERS).min(self.capacity.into());
        for id in self.provided.len()..wanted {
            self.provided.push(Vec::new());
            self.provide(id as u16);
        }
    }

    /// Takes the buffer of a completion.
    ///
    /// # Safety
    /// The kernel must have reported that it wrote `len` bytes to buffer `id`, and each report must be used once.
    pub(crate) unsafe fn take(&mut self, id: u16, len: usize) -> Vec<u8> {
        let mut buffer = mem::replace(&mut self.provided[usize::from(id)], mem::take(&mut self.spare));
        // SAFETY: the kernel has initialised that much, and is done with the buffer.
        unsafe { buffer.set_len(len) };
        self.provide(id);
        buffer
    }

    /// An empty buffer that the kernel does not know.
    pub(crate) fn take_spare(&mut self) -> Vec<u8> {
        self.spare.reserve_exact(self.size);
        mem::take(&mut self.spare)
    }

    pub(crate) fn recycle(&mut self, mut buffer: Vec<u8>) {
        buffer.clear();
        self.spare = buffer;
    }

    /// Gives up the buffers, for when the kernel may still write to them.
    pub(crate) fn leak(&mut self) {
        mem::forget(mem::take(&mut self.provided));
    }

    fn provide(&mut self, id: u16) {
        let buffer = &mut self.provided[usize::from(id)];
        buffer.reserve_exact(self.size);
        // SAFETY: the index is inside the mapping. No more buffers exist than entries, so the kernel has finished with
        // this entry, and does not look at it again before the tail moves.
        let entry = unsafe { &mut *self.entries.add(usize::from(self.tail % self.capacity)) };
        entry.set_addr(buffer.as_mut_ptr() as u64);
        entry.set_len(self.size as u32);
        entry.set_bid(id);
        self.tail = self.tail.wrapping_add(1);
        // SAFETY: the ring is registered, and the one new entry is complete.
        unsafe { BufRingEntry::publish_tail(self.entries, self.tail) };
    }
}

impl Drop for Buffers {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `register` made, and nothing refers to it. The kernel has its own pin.
        _ = unsafe { munmap(self.entries.cast(), size_for(self.capacity)) };
    }
}

fn size_for(capacity: u16) -> usize {
    usize::from(capacity) * size_of::<BufRingEntry>()
}
