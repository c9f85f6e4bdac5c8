//! A provided-buffer ring, from which the kernel takes a buffer only when data has arrived.

use crate::ring::{Ring, explain};
use io_uring::types::BufRingEntry;
use phaseloop_unix::{CHUNK_SIZE, uninterrupted};
use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous, munmap};
use std::{io, mem, ptr};

pub(crate) const STREAMS: u16 = 0;
/// A group of their own, so that a flood of datagrams cannot take the buffers of the streams.
pub(crate) const DATAGRAMS: u16 = 1;

/// The largest datagram, behind the kernel's header and the sender's address.
pub(crate) const DATAGRAM_SIZE: usize = CHUNK_SIZE + 64;

const MOST_DATAGRAM_BUFFERS: u16 = 256;

const FIRST_BUFFERS: usize = 8;

/// After so many receives, in turns that each needed under a quarter of the buffers, half of them go.
const CALM_RECEIVES: u32 = 1024;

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
    /// By buffer id. The kernel may write to their spare capacity. One that has none is not in the ring.
    provided: Vec<Vec<u8>>,
    /// A buffer with this id or a higher one is not replaced when it is taken.
    wanted: usize,
    /// A turn, and how many it has taken.
    demand: (u32, usize),
    calm_receives: u32,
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
        let (entries, (tail, last_short_turn, provided, wanted, demand, calm_receives, spare)) =
            (entries.cast(), Default::default());
        let buffers =
            Self { entries, capacity, size, tail, last_short_turn, provided, wanted, demand, calm_receives, spare };
        // SAFETY: the mapping has room for `capacity` entries, and the kernel pins its pages.
        uninterrupted(|| unsafe {
            ring.raw.submitter().register_buf_ring_with_flags(entries as u64, capacity, group, 0)
        })
        .map_err(explain)?;
        Ok(buffers)
    }

    pub(crate) fn provide_first(&mut self) {
        if self.provided.is_empty() {
            self.grow();
        }
    }

    /// One burst does not make more, since only further traffic can free them again.
    pub(crate) fn note_shortage(&mut self, turn: u32) {
        if self.last_short_turn.replace(turn) == Some(turn.wrapping_sub(1)) {
            self.grow();
        }
    }

    /// Doubles the number of buffers, as far as the ring has room.
    fn grow(&mut self) {
        self.wanted = (self.wanted * 2).max(FIRST_BUFFERS).min(self.capacity.into());
        self.provided.resize_with(self.wanted.max(self.provided.len()), Vec::new);
        for id in 0..self.wanted {
            if self.provided[id].capacity() == 0 {
                self.provide(id as u16);
            }
        }
    }

    fn note_demand(&mut self, turn: u32) {
        self.demand = (turn, if self.demand.0 == turn { self.demand.1 + 1 } else { 1 });
        self.calm_receives = if self.demand.1 * 4 < self.wanted { self.calm_receives + 1 } else { 0 };
        if self.calm_receives == CALM_RECEIVES {
            (self.wanted, self.calm_receives) = ((self.wanted / 2).max(FIRST_BUFFERS), 0);
        }
    }

    /// Takes the buffer of a completion.
    ///
    /// # Safety
    /// The kernel must have reported that it wrote `len` bytes to buffer `id`, and each report must be used once.
    pub(crate) unsafe fn take(&mut self, id: u16, len: usize, turn: u32) -> Vec<u8> {
        let mut buffer = mem::take(&mut self.provided[usize::from(id)]);
        // SAFETY: the kernel has initialised that much, and is done with the buffer.
        unsafe { buffer.set_len(len) };
        self.note_demand(turn);
        if usize::from(id) < self.wanted {
            self.provided[usize::from(id)] = mem::take(&mut self.spare);
            self.provide(id);
        }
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
