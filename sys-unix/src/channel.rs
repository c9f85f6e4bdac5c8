//! How a child finds the socket to its parent.
//!
//! A variable has the socket's number and its inode. A grandchild may inherit the variable, but the inode then tells it apart.

use crate::fork::Process;
use rustix::fs::{FileType, fstat};
use rustix::io::{FdFlags, fcntl_setfd};
use std::ffi::OsString;
use std::os::fd::{BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::{env, io};

pub(crate) const VARIABLE: &str = "PHASELOOP_CHANNEL";

static INHERITED: LazyLock<Mutex<Option<(OwnedFd, Process)>>> =
    LazyLock::new(|| claim().map(|fd| (fd, Process::current())).into());

/// The variable's value, for a child that has `socket` under this number.
pub(crate) fn describe(socket: BorrowedFd<'_>, number: RawFd) -> io::Result<OsString> {
    Ok(format!("{number}:{}", fstat(socket)?.st_ino).into())
}

/// Keeps the socket from our own children. The parent would not see it close while they have it.
pub(crate) fn keep_private() {
    LazyLock::force(&INHERITED);
}

pub(crate) fn take() -> Option<OwnedFd> {
    let inherited = INHERITED.lock().unwrap_or_else(PoisonError::into_inner).take();
    inherited.filter(|(_, process)| process.is_current()).map(|(fd, _)| fd)
}

#[expect(unsafe_code)]
fn claim() -> Option<OwnedFd> {
    let value = env::var_os(VARIABLE)?;
    let number = value.to_str()?.split_once(':')?.0.parse::<u16>().ok()?.into();
    // SAFETY: it is only looked at, and a number that is not open gives an error.
    let found = unsafe { BorrowedFd::borrow_raw(number) };
    let is_socket = FileType::from_raw_mode(fstat(found).ok()?.st_mode) == FileType::Socket;
    (is_socket && describe(found, number).ok()? == value).then(|| {
        _ = fcntl_setfd(found, FdFlags::CLOEXEC);
        // SAFETY: it is the socket that the parent has opened for this, which runs once.
        unsafe { OwnedFd::from_raw_fd(number) }
    })
}
