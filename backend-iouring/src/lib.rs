//! The io_uring backend of phaseloop. It needs Linux 6.1; on other systems this crate is empty.
//!
//! The ring receives for TCP connections, into small buffers that they share, and a turn with nothing to submit or reap
//! makes no system call. It acts before it is asked to and holds on to what it acts on, so all other descriptors are in an
//! epoll set, which the ring only watches.

#![cfg(target_os = "linux")]

mod buffers;
mod connection;
mod epoll_set;
mod mapping;
mod poller;
mod queues;
mod ring;

pub use ring::RingSizes;

use phaseloop_scheduler::PhaseScheduler;
use phaseloop_unix::PoolSizes;
use poller::RingPoller;
use std::io;

/// Creates the backend, or says why the kernel refuses it.
pub fn scheduler(pool: PoolSizes, rings: RingSizes) -> io::Result<Box<dyn PhaseScheduler>> {
    phaseloop_unix::scheduler(pool, move || RingPoller::new(rings, false))
}

/// Like [`scheduler`], but it also fails on a kernel where a user could tell the backend from epoll.
pub fn scheduler_if_faultless(pool: PoolSizes, rings: RingSizes) -> io::Result<Box<dyn PhaseScheduler>> {
    phaseloop_unix::scheduler(pool, move || RingPoller::new(rings, true))
}
