//! `phaseloop-js`, as a program and as a library.

mod command_line;
mod descriptors;
mod diagnostics;
mod differential;
#[cfg(target_os = "linux")]
mod faults;
mod library;
mod program;
mod recorded;
mod rig;
mod simulation;
