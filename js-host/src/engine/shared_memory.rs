//! The memory of a `SharedArrayBuffer`, which outlives the engine that made it.

use rquickjs::{Context, qjs};
use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};

/// It lies just before the bytes.
#[repr(align(16))]
struct Header {
    shares: AtomicUsize,
    layout: Layout,
}

/// Makes the engine count its shares of such memory together with those of other threads.
pub(crate) fn share_memory(context: &Context) {
    let functions = qjs::JSSharedArrayBufferFunctions {
        sab_alloc: Some(allocate),
        sab_free: Some(release),
        sab_dup: Some(retain),
        sab_opaque: ptr::null_mut(),
    };
    // SAFETY: the runtime is live and has no such buffer yet. It copies the table.
    unsafe { qjs::JS_SetSharedArrayBufferFunctions(context.get_runtime_ptr(), &functions) };
}

/// Keeps the memory while a message is on its way.
pub(super) struct Share(*mut c_void);

// SAFETY: it only counts, and does so atomically.
unsafe impl Send for Share {}

impl Share {
    /// # Safety
    /// `bytes` must be those of a live shared buffer.
    pub(super) unsafe fn new(bytes: *mut u8) -> Self {
        // SAFETY: the caller's promise.
        unsafe { retain(ptr::null_mut(), bytes.cast()) };
        Self(bytes.cast())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        // SAFETY: this gives up the share that `new` took.
        unsafe { release(ptr::null_mut(), self.0) };
    }
}

extern "C" fn allocate(_: *mut c_void, len: qjs::size_t) -> *mut c_void {
    let size = size_of::<Header>().saturating_add(len as usize);
    let Ok(layout) = Layout::from_size_align(size, align_of::<Header>()) else { return ptr::null_mut() };
    // SAFETY: the size is not zero, and the block starts with room for a header.
    unsafe {
        let header = alloc_zeroed(layout).cast::<Header>();
        if header.is_null() {
            return ptr::null_mut();
        }
        header.write(Header { shares: 1.into(), layout });
        header.add(1).cast()
    }
}

/// # Safety
/// The caller must have a share of `bytes`, which came from [`allocate`].
unsafe extern "C" fn retain(_: *mut c_void, bytes: *mut c_void) {
    // SAFETY: that share keeps the header.
    unsafe { (*bytes.cast::<Header>().sub(1)).shares.fetch_add(1, Ordering::Relaxed) };
}

/// # Safety
/// As for [`retain`], and the share is spent.
unsafe extern "C" fn release(_: *mut c_void, bytes: *mut c_void) {
    // SAFETY: that share keeps the header, and with the last one no one else can reach the block.
    unsafe {
        let header = bytes.cast::<Header>().sub(1);
        if (*header).shares.fetch_sub(1, Ordering::AcqRel) == 1 {
            dealloc(header.cast(), (*header).layout);
        }
    }
}
