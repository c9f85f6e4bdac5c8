//! Objects that cannot report to a port, such as processes, events and timers. The system's own threads wait for them.

use crate::port::Bell;
use crate::win32::check;
use phaseloop_scheduler::Readiness;
use std::ffi::c_void;
use std::os::windows::io::{AsRawHandle, OwnedHandle, RawHandle};
use std::sync::Arc;
use std::{io, ptr};
use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Threading::{
    INFINITE, RegisterWaitForSingleObject, UnregisterWaitEx, WT_EXECUTEINWAITTHREAD, WT_EXECUTEONLYONCE,
};

/// An object that rings a bell when it is signalled.
pub(crate) struct Signalled {
    object: OwnedHandle,
    wait: HANDLE,
    _news: Arc<(Bell, Readiness)>,
}

impl Signalled {
    /// For an object that a wait clears.
    pub(crate) fn each_time(object: OwnedHandle, bell: Bell, readiness: Readiness) -> io::Result<Self> {
        Self::register(object, (bell, readiness), 0)
    }

    /// For an object that stays signalled.
    pub(crate) fn once(object: OwnedHandle, bell: Bell, readiness: Readiness) -> io::Result<Self> {
        Self::register(object, (bell, readiness), WT_EXECUTEONLYONCE)
    }

    fn register(object: OwnedHandle, news: (Bell, Readiness), flags: u32) -> io::Result<Self> {
        unsafe extern "system" fn ring(news: *mut c_void, _: bool) {
            // SAFETY: it lives until the wait has been unregistered.
            let (bell, readiness) = unsafe { &*news.cast::<(Bell, Readiness)>() };
            bell.ring(*readiness);
        }

        let (news, mut wait, flags) = (Arc::new(news), ptr::null_mut(), flags | WT_EXECUTEINWAITTHREAD);
        // SAFETY: `drop` ends the wait before the object and the news go.
        check(unsafe {
            RegisterWaitForSingleObject(
                &mut wait,
                object.as_raw_handle(),
                Some(ring),
                Arc::as_ptr(&news).cast(),
                INFINITE,
                flags,
            )
        })?;
        Ok(Self { object, wait, _news: news })
    }
}

impl AsRawHandle for Signalled {
    fn as_raw_handle(&self) -> RawHandle {
        self.object.as_raw_handle()
    }
}

impl Drop for Signalled {
    fn drop(&mut self) {
        // SAFETY: the wait is ours. With this argument, a callback that is running ends first, and it does not block.
        unsafe { UnregisterWaitEx(self.wait, INVALID_HANDLE_VALUE) };
    }
}
