//! The one place where Rust reads the memory of a typed array.

use rquickjs::{Ctx, FromJs, Result, TypedArray, Value, qjs};
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64};

/// The content of a `Uint8Array`. A detached one is empty.
pub(crate) struct Bytes<'js>(TypedArray<'js, u8>);

impl Bytes<'_> {
    /// `read` must not run script code, which it cannot do unless it is given the context.
    pub(crate) fn with<T>(&self, read: impl FnOnce(&[u8]) -> T) -> T {
        self.with_part(0..usize::MAX, read)
    }

    /// As [`with`](Self::with), for as much of `part` as there is.
    pub(crate) fn with_part<T>(&self, part: Range<usize>, read: impl FnOnce(&[u8]) -> T) -> T {
        let memory = self.memory();
        let end = part.end.min(memory.len());
        let len = end.saturating_sub(part.start);
        if len == 0 {
            return read(&[]);
        }
        // SAFETY: the part is within the array.
        let memory = NonNull::slice_from_raw_parts(unsafe { memory.cast::<u8>().add(part.start) }, len);
        if self.is_shared() {
            // SAFETY: the array keeps its buffer, and a shared one never moves or shrinks.
            read(&unsafe { copy_shared(memory) })
        } else {
            // SAFETY: only this thread's script code can write to the buffer, detach it or resize it.
            read(unsafe { memory.as_ref() })
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.memory().len()
    }

    pub(crate) fn to_vec(&self) -> Vec<u8> {
        self.with(<[u8]>::to_vec)
    }

    /// Where the first byte is.
    pub(crate) fn address(&self) -> usize {
        self.memory().addr().get()
    }

    fn memory(&self) -> NonNull<[u8]> {
        self.0.as_raw().unwrap_or_else(|| {
            self.0.ctx().catch();
            NonNull::from_ref(&[][..])
        })
    }

    fn is_shared(&self) -> bool {
        // SAFETY: the buffer is live.
        !self.0.arraybuffer().is_ok_and(|buffer| unsafe { qjs::JS_IsArrayBuffer(buffer.as_value().as_raw()) })
    }
}

impl<'js> FromJs<'js> for Bytes<'js> {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        TypedArray::from_js(ctx, value).map(Self)
    }
}

/// Copies what another thread may be writing, and so no `&[u8]` may cover. A cell of `Atomics.wait` is read whole.
///
/// # Safety
/// `memory` must be live and writable.
unsafe fn copy_shared(memory: NonNull<[u8]>) -> Vec<u8> {
    let mut copy = Vec::with_capacity(memory.len());
    while copy.len() < memory.len() {
        // SAFETY: each load is aligned, and within the memory.
        unsafe {
            let next = memory.cast::<u8>().add(copy.len()).as_ptr();
            let fits = |size| memory.len() - copy.len() >= size && next.addr().is_multiple_of(size);
            if fits(8) {
                copy.extend(AtomicU64::from_ptr(next.cast()).load(Relaxed).to_ne_bytes());
            } else if fits(4) {
                copy.extend(AtomicU32::from_ptr(next.cast()).load(Relaxed).to_ne_bytes());
            } else {
                copy.push(AtomicU8::from_ptr(next).load(Relaxed));
            }
        }
    }
    copy
}
