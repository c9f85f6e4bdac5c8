//! `phaseloop-js`, run as a program.

mod command_line;
mod descriptors;
mod diagnostics;
mod differential;
mod program;
mod recorded;
mod rig;
mod simulation;
