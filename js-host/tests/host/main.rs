//! `phaseloop-js`, run as a program.

mod command_line;
mod differential;
mod recorded;
mod rig;
