//! How other threads reach a loop. Workers and their ports build on it.

pub(crate) mod job;
pub(crate) mod mailbox;
#[cfg(test)]
mod models;
pub(crate) mod remote;
pub(crate) mod sync;
