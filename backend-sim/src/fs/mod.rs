//! The file system of a world.

mod disk;
mod file;
mod notices;
mod open;
mod paths;
mod standard;
mod system;
mod tree;

pub(crate) use disk::Disk;
pub(crate) use notices::Watched;
pub(crate) use standard::{Printed, StandardFile};
pub(crate) use system::FolderSet;
