//! `phaseloop-js`, run as a program.

mod command_line;
mod descriptors;
mod diagnostics;
mod differential;
#[cfg(target_os = "linux")]
mod faults;
mod program;
mod recorded;
mod rig;
mod simulation;
