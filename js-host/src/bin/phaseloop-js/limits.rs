//! The limits that the process starts under.

use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit, setrlimit};
use std::io;

/// What Node tries for where there is no hard limit.
const MOST_DESCRIPTORS: nix::libc::rlim_t = 1 << 20;

/// Raises the soft limit on descriptors as far as the system lets it, as Node does. Children inherit it.
pub(crate) fn allow_more_descriptors() {
    let Ok((mut granted, hard)) = getrlimit(Resource::RLIMIT_NOFILE) else { return };
    let mut ceiling = if hard == RLIM_INFINITY { MOST_DESCRIPTORS } else { hard };
    let mut wanted = ceiling;
    // macOS has a ceiling below the hard limit, which only trying finds.
    while granted < ceiling {
        match setrlimit(Resource::RLIMIT_NOFILE, wanted, hard) {
            Ok(()) => granted = wanted,
            Err(_) => ceiling = wanted - 1,
        }
        wanted = granted + (ceiling - granted).div_ceil(2);
    }
}

/// Of the main thread. A script uses no more than 8 MiB.
pub(crate) fn stack_size() -> io::Result<usize> {
    Ok(getrlimit(Resource::RLIMIT_STACK)?.0.min(8 << 20) as usize)
}
