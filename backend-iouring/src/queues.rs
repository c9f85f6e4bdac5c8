//! The submission and completion queues, and the two system calls.
//!
//! `io_uring::IoUring` needs its descriptor for as long as it lives. These are known by a number that the thread has
//! registered, so that a ring that is kept for the next loop is no open descriptor, and no child inherits one.

use crate::mapping::Mapping;
use io_uring::{cqueue, squeue};
use rustix::io_uring::{
    IORING_OFF_SQ_RING, IORING_OFF_SQES, IoringEnterFlags, IoringFeatureFlags, IoringRegisterFlags, IoringRegisterOp,
    IoringSetupFlags, IoringSqFlags, Timespec, io_uring_enter_arg, io_uring_getevents_arg, io_uring_params,
    io_uring_ptr, io_uring_register_with, io_uring_rsrc_update, io_uring_setup,
};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;
use std::{io, ptr};

/// Since Linux 6.15.
const FEATURE_NO_IOWAIT: IoringFeatureFlags = IoringFeatureFlags::from_bits_retain(1 << 17);
const ENTER_NO_IOWAIT: IoringEnterFlags = IoringEnterFlags::from_bits_retain(1 << 7);

pub(crate) struct Queues {
    name: Name,
    params: io_uring_params,
    rings: Mapping,
    entries: Mapping,
}

enum Name {
    Descriptor(OwnedFd),
    /// The kernel lets go of it when the thread ends.
    Registered(RawFd),
}

impl Queues {
    pub(crate) fn new(submissions: u32, completions: u32) -> io::Result<Self> {
        let mut params = io_uring_params::default();
        // Never SQPOLL: its kernel thread burns CPU, and keeps privileges that the process has dropped.
        params.flags =
            IoringSetupFlags::SINGLE_ISSUER | IoringSetupFlags::DEFER_TASKRUN | IoringSetupFlags::TASKRUN_FLAG;
        params.flags |= IoringSetupFlags::SUBMIT_ALL | IoringSetupFlags::CQSIZE;
        params.cq_entries = completions;
        // SAFETY: none of these flags makes the kernel read an address or a descriptor from the parameters.
        let fd = unsafe { io_uring_setup(submissions, &mut params)? };
        let (submissions, completions) = (params.sq_entries as usize, params.cq_entries as usize);
        let ends = [params.sq_off.array as usize + 4 * submissions, params.cq_off.cqes as usize + 16 * completions];
        let rings = Mapping::of_ring(fd.as_fd(), IORING_OFF_SQ_RING, ends[0].max(ends[1]))?;
        let entries = Mapping::of_ring(fd.as_fd(), IORING_OFF_SQES, submissions * size_of::<squeue::Entry>())?;
        let queues = Self { name: Name::Descriptor(fd), params, rings, entries };
        (0..params.sq_entries).for_each(|index| queues.word(params.sq_off.array + 4 * index).store(index, Relaxed));
        Ok(queues)
    }

    /// Closes the descriptor, if the kernel is new enough and the thread has one of its 16 numbers left.
    pub(crate) fn give_up_descriptor(&mut self) {
        let (Name::Descriptor(fd), mut update) = (&self.name, io_uring_rsrc_update::default()) else { return };
        (update.offset, update.data) =
            (u32::MAX, io_uring_ptr::new(ptr::without_provenance_mut(fd.as_raw_fd() as usize)));
        let is_possible = self.params.features.contains(IoringFeatureFlags::REG_REG_RING);
        // SAFETY: that is the argument of this operation.
        if is_possible && unsafe { self.register(IoringRegisterOp::RegisterRingFds, &raw mut update, 1) }.is_ok() {
            self.name = Name::Registered(update.offset as RawFd);
        }
    }

    pub(crate) fn is_registered(&self) -> bool {
        matches!(self.name, Name::Registered(_))
    }

    /// Whether a wait can be kept from counting as a wait for a disk.
    pub(crate) fn has_no_iowait(&self) -> bool {
        self.params.features.contains(FEATURE_NO_IOWAIT)
    }

    pub(crate) fn completion_capacity(&self) -> u32 {
        self.params.cq_entries
    }

    #[inline]
    fn fd(&self) -> BorrowedFd<'_> {
        match &self.name {
            Name::Descriptor(fd) => fd.as_fd(),
            // SAFETY: it goes only to calls whose flags say that it is a registered number.
            Name::Registered(number) => unsafe { BorrowedFd::borrow_raw(*number) },
        }
    }

    #[inline]
    fn word(&self, offset: u32) -> &AtomicU32 {
        // SAFETY: the kernel has given the offset of an aligned word, which both sides use only atomically.
        unsafe { AtomicU32::from_ptr(self.rings.at(offset as usize)) }
    }

    /// How many entries the kernel has yet to take.
    #[inline]
    fn unsubmitted(&self) -> u32 {
        self.word(self.params.sq_off.tail).load(Relaxed).wrapping_sub(self.word(self.params.sq_off.head).load(Acquire))
    }

    /// Whether the kernel has raised a flag to say that it has completions to make.
    #[inline]
    pub(crate) fn has_deferred_work(&self) -> bool {
        self.has_flag(IoringSqFlags::TASKRUN | IoringSqFlags::CQ_OVERFLOW)
    }

    #[inline]
    pub(crate) fn has_flag(&self, any_of: IoringSqFlags) -> bool {
        self.word(self.params.sq_off.flags).load(Acquire) & any_of.bits() != 0
    }

    #[inline]
    pub(crate) fn has_unsubmitted(&self) -> bool {
        self.unsubmitted() > 0
    }

    /// Returns `false` if the queue is full.
    ///
    /// # Safety
    /// What the entry points to must stay valid until its last completion.
    pub(crate) unsafe fn push(&mut self, entry: &squeue::Entry) -> bool {
        let (tail, capacity) = (self.word(self.params.sq_off.tail), self.params.sq_entries);
        let has_room = self.unsubmitted() < capacity;
        if has_room {
            let place = self.entries.at::<squeue::Entry>((tail.load(Relaxed) % capacity) as usize * size_of_val(entry));
            // SAFETY: the kernel is done with that place, and does not look at it again before the tail moves.
            unsafe { place.write(entry.clone()) };
            tail.store(tail.load(Relaxed).wrapping_add(1), Release);
        }
        has_room
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<cqueue::Entry> {
        let (offsets, head) = (&self.params.cq_off, self.word(self.params.cq_off.head));
        let next = Some(head.load(Relaxed)).filter(|&next| next != self.word(offsets.tail).load(Acquire))?;
        let place = offsets.cqes as usize + (next & (self.params.cq_entries - 1)) as usize * size_of::<cqueue::Entry>();
        // SAFETY: the kernel has written that entry, and leaves it alone until the head moves.
        let entry = unsafe { self.rings.at::<cqueue::Entry>(place).read() };
        head.store(next.wrapping_add(1), Release);
        Some(entry)
    }

    /// Submits, has the kernel do its deferred work, and waits for so many completions.
    pub(crate) fn enter(&self, completions: u32, timeout: Option<Duration>) -> io::Result<()> {
        let mut flags = IoringEnterFlags::GETEVENTS | IoringEnterFlags::EXT_ARG;
        flags.set(IoringEnterFlags::REGISTERED_RING, self.is_registered());
        flags.set(ENTER_NO_IOWAIT, self.has_no_iowait());
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        let ts = io_uring_ptr::new(timeout.as_ref().map_or(ptr::null(), ptr::from_ref).cast_mut().cast());
        let argument = io_uring_getevents_arg { ts, ..Default::default() };
        // SAFETY: the timeout outlives the call, and the caller of `push` has vouched for each entry.
        unsafe { io_uring_enter_arg(self.fd(), self.unsubmitted(), completions, flags, Some(&argument))? };
        Ok(())
    }

    /// Submits and does nothing else. What the kernel has not taken is withdrawn, and the count of that is returned.
    pub(crate) fn submit_or_withdraw(&mut self) -> u32 {
        let mut flags = IoringEnterFlags::EXT_ARG;
        flags.set(IoringEnterFlags::REGISTERED_RING, self.is_registered());
        // SAFETY: the caller of `push` has vouched for each entry.
        _ = unsafe { io_uring_enter_arg(self.fd(), self.unsubmitted(), 0, flags, None) };
        let (left, tail) = (self.unsubmitted(), self.word(self.params.sq_off.tail));
        tail.store(tail.load(Relaxed).wrapping_sub(left), Release);
        left
    }

    /// Whether the completion queue is empty, and nothing is waiting for room in it.
    pub(crate) fn has_no_completions(&self) -> bool {
        let offsets = &self.params.cq_off;
        self.word(offsets.head).load(Relaxed) == self.word(offsets.tail).load(Acquire)
            && !self.has_flag(IoringSqFlags::CQ_OVERFLOW)
    }

    /// # Safety
    /// `argument` must point to `count` of what the operation takes.
    pub(crate) unsafe fn register<T>(
        &self,
        operation: IoringRegisterOp,
        argument: *const T,
        count: u32,
    ) -> io::Result<u32> {
        let mut flags = IoringRegisterFlags::empty();
        flags.set(IoringRegisterFlags::USE_REGISTERED_RING, self.is_registered());
        // SAFETY: the caller says so.
        phaseloop_unix::uninterrupted(|| unsafe {
            io_uring_register_with(self.fd(), operation, flags, argument.cast(), count)
        })
    }
}
