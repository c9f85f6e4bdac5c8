//! A waker that can see where it is cloned, which is where a task starts to wait.

use std::mem::ManuallyDrop;
use std::task::{RawWaker, RawWakerVTable, Waker};

/// A waker that calls `make` whenever it is cloned or woken, and uses what that gives.
pub fn lazy_waker(make: impl Fn() -> Waker + Send + Sync + 'static) -> Waker {
    let make: Box<Make> = Box::new(Box::new(make));
    // SAFETY: the table's functions keep the contract, and the closure is `Send` and `Sync`.
    unsafe { Waker::new(Box::into_raw(make).cast(), &TABLE) }
}

type Make = Box<dyn Fn() -> Waker + Send + Sync>;

static TABLE: RawWakerVTable = RawWakerVTable::new(clone, wake, wake_by_ref, release);

/// # Safety
/// For this and those below: `data` is the box of [`lazy_waker`], which has not been released.
unsafe fn make(data: *const ()) -> Waker {
    // SAFETY: the caller's promise.
    (unsafe { &*data.cast::<Make>() })()
}

unsafe fn clone(data: *const ()) -> RawWaker {
    // SAFETY: the caller's promise.
    let waker = ManuallyDrop::new(unsafe { make(data) });
    RawWaker::new(waker.data(), waker.vtable())
}

unsafe fn wake(data: *const ()) {
    // SAFETY: the caller's promise.
    unsafe { (wake_by_ref(data), release(data)) };
}

unsafe fn wake_by_ref(data: *const ()) {
    // SAFETY: the caller's promise.
    unsafe { make(data) }.wake();
}

unsafe fn release(data: *const ()) {
    // SAFETY: the caller's promise. No clone shares the box.
    drop(unsafe { Box::from_raw(data.cast::<Make>().cast_mut()) });
}
