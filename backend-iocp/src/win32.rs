//! What all calls of Windows have in common.

use std::ffi::OsStr;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::{io, ptr};
use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::Storage::FileSystem::{FILE_TYPE_PIPE, GetFileType};
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};
use windows_sys::Win32::System::Threading::CreateEventW;

/// For a call that gives 0 if it has failed.
pub(crate) fn check(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
/// `handle` must be what a call that opens one has just returned.
pub(crate) unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    check((!handle.is_null() && handle != INVALID_HANDLE_VALUE).into())?;
    // SAFETY: it is open, and the caller says that no one else has it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

pub(crate) fn wide(text: impl AsRef<OsStr>) -> io::Result<Vec<u16>> {
    let units = Vec::from_iter(text.as_ref().encode_wide().chain([0]));
    if units[..units.len() - 1].contains(&0) { Err(invalid("it contains a zero character")) } else { Ok(units) }
}

/// An event that is not set. Unless it `stays_set`, the wait that it ends clears it.
pub(crate) fn event(stays_set: bool) -> io::Result<OwnedHandle> {
    // SAFETY: it takes no attributes and no name.
    unsafe { own(CreateEventW(ptr::null(), stays_set.into(), 0, ptr::null())) }
}

pub(crate) fn is_pipe(handle: &impl AsRawHandle) -> bool {
    // SAFETY: it only looks the handle up.
    unsafe { GetFileType(handle.as_raw_handle()) == FILE_TYPE_PIPE }
}

pub(crate) fn is_any(error: &io::Error, codes: &[u32]) -> bool {
    error.raw_os_error().is_some_and(|code| codes.contains(&(code as u32)))
}

pub(crate) fn would_block<T>() -> io::Result<T> {
    Err(io::ErrorKind::WouldBlock.into())
}

pub(crate) fn is_would_block<T>(result: &io::Result<T>) -> bool {
    result.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
}

pub(crate) fn invalid(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message.into())
}

pub(crate) fn lacks<T>(what: &str) -> io::Result<T> {
    Err(phaseloop_scheduler::unsupported("iocp", what))
}

/// No user code runs under these locks, so a poisoned one still guards a sound value.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

pub(crate) fn is_wine() -> bool {
    // SAFETY: both names end with a zero, and that library is always loaded.
    unsafe { GetProcAddress(GetModuleHandleA(c"ntdll".as_ptr().cast()), c"wine_get_version".as_ptr().cast()).is_some() }
}
