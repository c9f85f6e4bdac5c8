//! Operations in words, for reports and traces.

use super::{FileOp, Op, OpenFileOp};
use std::fmt;

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Accept { .. } => f.write_str("accept"),
            Self::Connect { to, .. } => write!(f, "connect to {to}"),
            Self::Receive { .. } | Self::ReceiveFrom { .. } => f.write_str("receive"),
            Self::Send { .. } => f.write_str("send"),
            Self::Ready(..) => f.write_str("wait"),
            Self::File(op) => op.fmt(f),
            Self::Lookup(lookup) => write!(f, "lookup of {:?}", lookup.host),
            Self::Job(_) => f.write_str("job"),
            Self::Worker(worker) => write!(f, "worker {:?}", worker.name),
        }
    }
}

impl fmt::Display for FileOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (call, path) = match self {
            Self::Read(path) => ("read", path),
            Self::Write(path, _) => ("write", path),
            Self::Append(path, _) => ("append", path),
            Self::Copy(path, _) => ("copy", path),
            Self::Rename(path, _) => ("rename", path),
            Self::HardLink(_, path) => ("hard_link", path),
            Self::Symlink(_, path) => ("symlink", path),
            Self::ReadLink(path) => ("read_link", path),
            Self::Canonicalize(path) => ("canonicalize", path),
            Self::Exists(path) => ("exists", path),
            Self::Metadata(path) | Self::SymlinkMetadata(path) => ("metadata", path),
            Self::SetPermissions(path, _) => ("set_permissions", path),
            Self::CheckAccess(path, _) => ("check_access", path),
            Self::SetOwner(path, ..) | Self::SetSymlinkOwner(path, ..) => ("set_owner", path),
            Self::SetTimes(path, ..) => ("set_times", path),
            Self::ReadDir(path) => ("read_dir", path),
            Self::CreateDir(path, _) | Self::CreateDirAll(path) => ("create_dir", path),
            Self::RemoveDir(path) | Self::RemoveDirAll(path) => ("remove_dir", path),
            Self::RemoveFile(path) => ("remove_file", path),
            Self::SetCurrentDir(path) => ("set_current_dir", path),
            Self::Open(path, _) => ("open", path),
            Self::On(_, op) => return write!(f, "{} of an open file", op.name()),
        };
        write!(f, "{call} of {path:?}")
    }
}

impl OpenFileOp {
    fn name(&self) -> &'static str {
        match self {
            Self::Read(..) => "read",
            Self::Write(..) => "write",
            Self::Seek(_) => "seek",
            Self::SetLen(_) => "set_len",
            Self::SyncAll | Self::SyncData => "sync",
            Self::Metadata => "metadata",
            Self::SetPermissions(_) => "set_permissions",
            Self::SetTimes(..) => "set_times",
            Self::SetOwner(..) => "set_owner",
            Self::Close => "close",
        }
    }
}
