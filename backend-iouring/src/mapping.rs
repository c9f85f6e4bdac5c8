//! Memory that is shared with the kernel.

use rustix::mm::{MapFlags, ProtFlags, mmap, mmap_anonymous, munmap};
use std::os::fd::BorrowedFd;
use std::{io, ptr};

const READ_WRITE: ProtFlags = ProtFlags::READ.union(ProtFlags::WRITE);

pub(crate) struct Mapping {
    start: *mut u8,
    len: usize,
}

impl Mapping {
    /// Zeros. A page takes up memory only once it is written to.
    pub(crate) fn anonymous(len: usize) -> io::Result<Self> {
        // SAFETY: a new mapping, at an address of the kernel's choice, overlaps nothing.
        Ok(Self { start: unsafe { mmap_anonymous(ptr::null_mut(), len, READ_WRITE, MapFlags::PRIVATE)? }.cast(), len })
    }

    pub(crate) fn of_ring(ring: BorrowedFd<'_>, offset: u64, len: usize) -> io::Result<Self> {
        // SAFETY: as above.
        let start = unsafe { mmap(ptr::null_mut(), len, READ_WRITE, MapFlags::SHARED, ring, offset)? };
        Ok(Self { start: start.cast(), len })
    }

    /// Where the `T` at this offset in bytes is.
    #[inline]
    pub(crate) fn at<T>(&self, offset: usize) -> *mut T {
        assert!(offset + size_of::<T>() <= self.len);
        self.start.wrapping_add(offset).cast()
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that was made, and nothing refers to it any more.
        _ = unsafe { munmap(self.start.cast(), self.len) };
    }
}
