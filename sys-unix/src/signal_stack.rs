//! Room for two signals at once. std reports an overflow of the stack from a handler, on a spare stack that is too small for
//! the handler of the abort that follows.

#![expect(unsafe_code)]

use std::{mem, ptr};

const SIZE: usize = 128 * 1024;

struct SpareStack(Vec<u8>);

thread_local! {
    static SPARE: SpareStack = SpareStack::new();
}

/// Gives this thread a larger spare stack, unless it has a large one or none.
pub(crate) fn enlarge() {
    _ = SPARE.try_with(|_| ());
}

impl SpareStack {
    fn new() -> Self {
        let mut stack = current();
        if stack.ss_flags != 0 || stack.ss_size >= SIZE {
            return Self(Vec::new());
        }
        let mut memory = Vec::<u8>::with_capacity(SIZE);
        (stack.ss_sp, stack.ss_size) = (memory.as_mut_ptr().cast(), SIZE);
        // SAFETY: the memory is not freed while the kernel knows it.
        unsafe { libc::sigaltstack(&stack, ptr::null_mut()) };
        Self(memory)
    }
}

impl Drop for SpareStack {
    fn drop(&mut self) {
        let mut stack = current();
        stack.ss_flags = libc::SS_DISABLE;
        // SAFETY: it only takes the stack away, and fails if that is in use.
        if stack.ss_sp == self.0.as_mut_ptr().cast() && unsafe { libc::sigaltstack(&stack, ptr::null_mut()) } != 0 {
            mem::take(&mut self.0).leak();
        }
    }
}

fn current() -> libc::stack_t {
    // SAFETY: all zeros are valid, and the call only fills them in.
    unsafe {
        let mut stack = mem::zeroed();
        libc::sigaltstack(ptr::null(), &mut stack);
        stack
    }
}
