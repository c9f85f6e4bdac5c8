//! The numbers of errors and flags. The simulator behaves like Linux everywhere, but its errors have to have the right kind.

#[cfg(unix)]
pub(crate) use libc::*;
#[cfg(windows)]
pub(crate) use windows::*;

/// The nearest errors of Win32 and Winsock. `custom_flags` has none of these flags there.
#[cfg(windows)]
mod windows {
    pub(crate) const EACCES: i32 = 5;
    pub(crate) const EADDRINUSE: i32 = 10048;
    pub(crate) const EADDRNOTAVAIL: i32 = 10049;
    pub(crate) const EAGAIN: i32 = 10035;
    pub(crate) const EBADF: i32 = 6;
    pub(crate) const EBUSY: i32 = 170;
    pub(crate) const ECONNREFUSED: i32 = 10061;
    pub(crate) const ECONNRESET: i32 = 10054;
    pub(crate) const EDESTADDRREQ: i32 = 10039;
    pub(crate) const EEXIST: i32 = 183;
    pub(crate) const EFBIG: i32 = 223;
    pub(crate) const EINVAL: i32 = 87;
    pub(crate) const EISDIR: i32 = 336;
    pub(crate) const ELOOP: i32 = 1921;
    pub(crate) const EMSGSIZE: i32 = 10040;
    pub(crate) const ENAMETOOLONG: i32 = 206;
    pub(crate) const ENOENT: i32 = 2;
    pub(crate) const ENOPROTOOPT: i32 = 10042;
    pub(crate) const ENOSPC: i32 = 112;
    pub(crate) const ENOTCONN: i32 = 10057;
    pub(crate) const ENOTDIR: i32 = 267;
    pub(crate) const ENOTEMPTY: i32 = 145;
    pub(crate) const ENOTSOCK: i32 = 10038;
    pub(crate) const ENXIO: i32 = 1920;
    pub(crate) const EPERM: i32 = 5;
    pub(crate) const EPIPE: i32 = 109;
    pub(crate) const ESPIPE: i32 = 132;

    pub(crate) const O_APPEND: i32 = 0;
    pub(crate) const O_CREAT: i32 = 0;
    pub(crate) const O_DIRECTORY: i32 = 0;
    pub(crate) const O_EXCL: i32 = 0;
    pub(crate) const O_NOFOLLOW: i32 = 0;
    pub(crate) const O_TRUNC: i32 = 0;
}
