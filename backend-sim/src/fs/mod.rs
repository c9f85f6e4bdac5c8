//! The file system of a world.

mod disk;
mod file;
mod open;
mod paths;
mod standard;
mod system;
mod tree;

pub(crate) use disk::Disk;
pub(crate) use standard::{Printed, StandardFile};
