//! A `Box<dyn FnOnce(A) -> R>` that skips the allocation for closures of up to three words.
//!
//! It is a crate of its own so that `phaseloop-core` can forbid `unsafe`. It is for that crate alone, and may change in
//! any release.

use std::fmt;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};

type Word = MaybeUninit<usize>;
type Storage = [Word; 3];

/// An owned closure of any type, four words wide.
#[doc(hidden)]
pub struct InlineFn<A: 'static = (), R: 'static = ()> {
    /// Made for the type of the closure in `storage`.
    vtable: &'static VTable<A, R>,
    storage: Storage,
    /// The closure may be neither `Send` nor `Sync`.
    auto_traits: PhantomData<Box<dyn FnOnce(A) -> R>>,
}

/// Both functions consume the closure in the words that they are given. Those travel in registers: a wide copy of what
/// has just been written word by word stalls the processor for longer than the rest of a call takes.
struct VTable<A, R> {
    call: unsafe fn(Word, Word, Word, A) -> R,
    drop: unsafe fn(Word, Word, Word),
}

impl<A, R> InlineFn<A, R> {
    /// Stores `f`, in a box only if it is too large or too strictly aligned.
    #[inline]
    pub fn new<F: FnOnce(A) -> R + 'static>(f: F) -> Self {
        if fits::<F>() { Self::store(f) } else { Self::store(Box::new(f)) }
    }

    #[inline]
    fn store<F: FnOnce(A) -> R + 'static>(f: F) -> Self {
        assert!(fits::<F>());
        let mut storage = [Word::uninit(); 3];
        // SAFETY: the storage has the size and alignment for an `F`, as just asserted.
        unsafe { storage.as_mut_ptr().cast::<F>().write(f) };
        let vtable = const { &VTable { call: call_stored::<F, A, R>, drop: drop_stored::<F> } };
        Self { vtable, storage, auto_traits: PhantomData }
    }

    /// Calls the closure.
    #[inline]
    pub fn call(self, argument: A) -> R {
        let this = ManuallyDrop::new(self);
        let [first, second, third] = this.storage;
        // SAFETY: the vtable matches the stored closure, and `ManuallyDrop` rules out a second use.
        unsafe { (this.vtable.call)(first, second, third, argument) }
    }
}

impl<A, R> Drop for InlineFn<A, R> {
    #[inline]
    fn drop(&mut self) {
        let [first, second, third] = self.storage;
        // SAFETY: the vtable matches the stored closure, which `call` has not consumed.
        unsafe { (self.vtable.drop)(first, second, third) }
    }
}

impl<A, R> fmt::Debug for InlineFn<A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InlineFn").finish_non_exhaustive()
    }
}

/// Whether a closure that captures just an `F` needs no allocation.
#[doc(hidden)]
pub const fn fits<F>() -> bool {
    size_of::<F>() <= size_of::<Storage>() && align_of::<F>() <= align_of::<Storage>()
}

/// # Safety
/// The words must hold an `F`, which must not be used again.
unsafe fn call_stored<F: FnOnce(A) -> R, A, R>(first: Word, second: Word, third: Word, argument: A) -> R {
    // SAFETY: the caller's promise.
    let f = unsafe { [first, second, third].as_ptr().cast::<F>().read() };
    f(argument)
}

/// # Safety
/// As for [`call_stored`].
unsafe fn drop_stored<F>(first: Word, second: Word, third: Word) {
    // SAFETY: the caller's promise.
    drop(unsafe { [first, second, third].as_ptr().cast::<F>().read() });
}

#[cfg(test)]
mod tests {
    use super::InlineFn;
    use std::hint::black_box;
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::rc::Rc;

    #[derive(Clone, Copy)]
    #[repr(align(64))]
    struct Aligned;

    fn check_capture<T: Copy + 'static>(value: T) {
        let alive = Rc::new(());
        let make = || {
            let alive = alive.clone();
            InlineFn::new(move |divisor: usize| {
                assert!(black_box(&raw const value).is_aligned());
                black_box(alive);
                42 / divisor
            })
        };
        let (called, dropped, panicking) = (make(), make(), make());
        assert_eq!(Rc::strong_count(&alive), 4);
        assert_eq!(called.call(2), 21);
        drop(dropped);
        assert!(catch_unwind(AssertUnwindSafe(|| panicking.call(0))).is_err());
        assert_eq!(Rc::strong_count(&alive), 1);
    }

    #[test]
    fn captures_of_any_layout_are_dropped_once() {
        check_capture(());
        check_capture([1usize; 2]);
        check_capture([1usize; 3]);
        check_capture([1u8; 1000]);
        check_capture(Aligned);
    }

    #[test]
    fn an_optional_closure_is_four_words() {
        assert_eq!(size_of::<Option<InlineFn>>(), 4 * size_of::<usize>());
    }
}
