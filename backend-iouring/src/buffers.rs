//! A provided-buffer ring, from which the kernel takes a buffer only when data has arrived.

use crate::mapping::Mapping;
use crate::queues::Queues;
use io_uring::types::BufRingEntry;
use rustix::io_uring::{IoringRegisterOp, io_uring_buf_reg, io_uring_ptr};
use std::io;

pub(crate) const GROUP: u16 = 0;

/// Most requests fit. A connection whose messages do not is read directly, which spares them a copy.
pub(crate) const BUFFER_SIZE: usize = 1024;

const FIRST_BUFFERS: u16 = 16;

/// The kernel writes to a buffer only inside an enter, and only until it has reported that buffer as filled.
pub(crate) struct Buffers {
    entries: Mapping,
    memory: Mapping,
    count: u16,
    /// How many are in use. The kernel takes them in turn, so a few cost less memory and stay in the cache.
    issued: u16,
    tail: u16,
}

/// A buffer that the kernel has filled, until it is given back.
pub(crate) struct Filled {
    id: u16,
    start: u16,
    end: u16,
}

impl Filled {
    /// # Safety
    /// The kernel must have reported that it wrote `len` bytes to buffer `id`, and each report must be used once.
    #[inline]
    pub(crate) unsafe fn new(id: u16, len: usize) -> Self {
        Self { id, start: 0, end: len.min(BUFFER_SIZE) as u16 }
    }

    /// Returns whether any bytes are left.
    #[inline]
    pub(crate) fn consume(&mut self, count: usize) -> bool {
        self.start = usize::from(self.end).min(usize::from(self.start) + count) as u16;
        self.start < self.end
    }
}

impl Buffers {
    pub(crate) fn register(queues: &Queues, count: u16) -> io::Result<Self> {
        let entries = Mapping::anonymous(usize::from(count) * size_of::<BufRingEntry>())?;
        let mut buffers =
            Self { entries, memory: Mapping::anonymous(usize::from(count) * BUFFER_SIZE)?, count, issued: 0, tail: 0 };
        let mut ring = io_uring_buf_reg::default();
        (ring.ring_addr, ring.ring_entries, ring.bgid) =
            (io_uring_ptr::new(buffers.entries.at::<u8>(0).cast()), count.into(), GROUP);
        // SAFETY: the mapping has room for `count` entries, and the kernel pins its pages.
        unsafe { queues.register(IoringRegisterOp::RegisterPbufRing, &ring, 1)? };
        buffers.issue_more(FIRST_BUFFERS);
        Ok(buffers)
    }

    /// Returns `false` if all are in use already.
    pub(crate) fn issue_more(&mut self, wanted: u16) -> bool {
        let new = self.issued..self.count.min(self.issued + wanted);
        self.issued = new.end;
        new.map(|id| self.give_back(Filled { id, start: 0, end: 0 })).count() > 0
    }

    #[inline]
    fn address(&self, id: u16) -> *mut [u8; BUFFER_SIZE] {
        self.memory.at(usize::from(id) * BUFFER_SIZE)
    }

    #[inline]
    pub(crate) fn bytes(&self, filled: &Filled) -> &[u8] {
        // SAFETY: the kernel leaves the buffer alone until it is given back, which needs `&mut self`.
        let buffer = unsafe { &*self.address(filled.id) };
        &buffer[filled.start.into()..filled.end.into()]
    }

    #[inline]
    pub(crate) fn give_back(&mut self, Filled { id, .. }: Filled) {
        let place = usize::from(self.tail & (self.count - 1)) * size_of::<BufRingEntry>();
        // SAFETY: no more buffers exist than entries, so the kernel has finished with this entry, and does not look at it
        // again before the tail moves.
        let entry = unsafe { &mut *self.entries.at::<BufRingEntry>(place) };
        entry.set_addr(self.address(id) as u64);
        entry.set_len(BUFFER_SIZE as u32);
        entry.set_bid(id);
        self.tail = self.tail.wrapping_add(1);
        // SAFETY: the ring is registered, and the one new entry is complete.
        unsafe { BufRingEntry::publish_tail(self.entries.at(0), self.tail) };
    }
}
