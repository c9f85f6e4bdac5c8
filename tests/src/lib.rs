//! The rig that runs one test on each backend.
//!
//! Write `#[apply(every_backend)] fn name(rig: &Rig)`, or `real_backends` if the test needs a real descriptor or thread.
//! A test that changes limits or counts the resources of the process calls [`in_own_process`].

#[cfg(target_os = "linux")]
mod fake_kqueue;
mod log;
pub mod net;
mod process;
mod property;
mod rig;
mod server;
#[cfg(unix)]
mod terminal;
mod windows;

pub use log::Log;
pub use macro_rules_attribute::apply;
pub use process::{open_descriptors, ring_workers, threads, wait_until};
pub use property::check_property;
pub use rig::{Rig, Variant, in_own_process, own_process_status, say, say_skipped, setting};
pub use server::Server;
#[cfg(unix)]
pub use terminal::terminal;
pub use windows::wine_lacks;

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

/// Milliseconds.
pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// Bytes in which a lost, repeated or moved piece shows.
pub fn pattern(len: usize) -> Vec<u8> {
    let period: Vec<u8> =
        (0..65_521u32).take(len.max(1)).map(|i| (i.wrapping_mul(2_654_435_761) >> 24) as u8).collect();
    let mut bytes = period.repeat(len.div_ceil(period.len()));
    bytes.truncate(len);
    bytes
}

/// A cell that callbacks can share. It is leaked so that closures can copy it.
pub fn shared<T: 'static>(value: T) -> &'static Cell<T> {
    Box::leak(Box::new(Cell::new(value)))
}

/// Calls a closure when it is dropped.
pub fn on_drop(f: impl FnOnce() + 'static) -> Rc<impl Sized> {
    struct OnDrop<F: FnOnce()>(Option<F>);

    impl<F: FnOnce()> Drop for OnDrop<F> {
        fn drop(&mut self) {
            self.0.take().into_iter().for_each(|f| f());
        }
    }

    Rc::new(OnDrop(Some(f)))
}

/// Makes a function into one test for each of the given [`Variant`]s.
#[macro_export]
macro_rules! on_variants {
    ([$($test:ident: $variant:ident),*] $(#[$meta:meta])* fn $name:ident($($parameter:tt)*) $body:block) => {
        $(#[$meta])*
        fn $name($($parameter)*) $body

        $(#[$meta])*
        mod $name {$(
            #[test]
            fn $test() {
                $crate::Rig::test($crate::Variant::$variant, super::$name);
            }
        )*}
    };
}

/// One test for each of [`real_backends`], and one for the simulator.
#[cfg(unix)]
#[macro_export]
macro_rules! every_backend {
    ($($function:tt)*) => {
        $crate::on_variants! {
            [epoll: Epoll, iouring: IoUring, tiny_rings: TinyRings, kqueue: Kqueue, fake_kqueue: FakeKqueue, sim: Sim] $($function)*
        }
    };
}

/// One test for each real backend, one for io_uring with rings so small that they are always full, and one for a poller
/// that reports as kqueue does.
#[cfg(unix)]
#[macro_export]
macro_rules! real_backends {
    ($($function:tt)*) => {
        $crate::on_variants! {
            [epoll: Epoll, iouring: IoUring, tiny_rings: TinyRings, kqueue: Kqueue, fake_kqueue: FakeKqueue] $($function)*
        }
    };
}

/// One test for each backend that `PHASELOOP_BACKEND` can name, for a test that starts a program.
#[cfg(unix)]
#[macro_export]
macro_rules! named_backends {
    ($($function:tt)*) => {
        $crate::on_variants! { [epoll: Epoll, iouring: IoUring, kqueue: Kqueue] $($function)* }
    };
}

/// Compiles and runs the examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/backends.md")]
#[doc = include_str!("../../docs/concurrency.md")]
#[doc = include_str!("../../docs/diagnostics.md")]
#[doc = include_str!("../../docs/embedding.md")]
#[doc = include_str!("../../docs/from-tokio.md")]
#[doc = include_str!("../../docs/io.md")]
#[doc = include_str!("../../docs/simulation.md")]
#[doc = include_str!("../../docs/watching.md")]
struct Manual;
