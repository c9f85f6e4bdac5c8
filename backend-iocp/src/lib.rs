//! The Windows backend of phaseloop, on a completion port. On other systems this crate is empty.
//!
//! An overlapped call is started only when the loop has asked for something that is not there yet. So input that no one wants
//! stays with the system, as it does on Unix.

#![cfg(windows)]

// Windows calls, which know no loop.
mod console;
mod groups;
mod open_file;
mod win32;

// The port, and what reports to it.
mod alarm;
mod foreign;
mod operation;
mod port;
mod signalled;

// One kind of handle each.
mod child;
mod control;
mod files;
mod listener;
mod pipe;
mod pipe_listener;
mod socket;
mod standard;
mod stdin;
mod watch;
mod winsock;

mod backend;

pub use backend::scheduler;
