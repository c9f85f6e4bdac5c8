//! An overlapped call. The system has a share of its memory until its packet has been taken, so giving it up frees nothing early.

use crate::port::{Bell, Port};
use crate::win32::{check, is_any};
use phaseloop_scheduler::Readiness;
use std::cell::{Cell, UnsafeCell};
use std::os::windows::io::{AsRawHandle, AsRawSocket, RawHandle};
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::{io, ptr};
use windows_sys::Win32::Foundation::{ERROR_IO_INCOMPLETE, ERROR_IO_PENDING, ERROR_MORE_DATA};
use windows_sys::Win32::Networking::WinSock::{WSAEMSGSIZE, WSAGetOverlappedResult};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};

/// Dropping it asks the system to cancel the call, so it has to be dropped before its handle is closed.
pub(crate) struct Operation {
    shared: Rc<Shared>,
    handle: RawHandle,
    /// Whether the call has succeeded without waiting. Its packet comes all the same.
    pub(crate) was_immediate: bool,
}

#[repr(C)]
struct Shared {
    overlapped: UnsafeCell<OVERLAPPED>,
    buffer: UnsafeCell<Vec<u8>>,
    slot: u32,
    readiness: Readiness,
    has_ended: Cell<bool>,
}

impl Operation {
    /// `call` says whether it has succeeded, and otherwise leaves the thread's last error set.
    ///
    /// # Safety
    /// `call` must make one overlapped call on `handle`, which `bell` has attached. Once that has returned, it may use no memory but the
    /// `OVERLAPPED` and the capacity of the buffer.
    pub(crate) unsafe fn start(
        bell: &Bell,
        handle: RawHandle,
        readiness: Readiness,
        mut buffer: Vec<u8>,
        call: impl FnOnce(*mut OVERLAPPED, *mut u8) -> bool,
    ) -> io::Result<Self> {
        let (bytes, overlapped) = (buffer.as_mut_ptr(), UnsafeCell::default());
        let shared =
            Rc::new(Shared { overlapped, buffer: buffer.into(), slot: bell.slot, readiness, has_ended: false.into() });
        let started = check(call(shared.overlapped.get(), bytes).into());
        match started {
            // To the kernel the last two are only warnings, and have a packet, whatever the page for `WSARecv` says.
            Err(error) if !is_any(&error, &[ERROR_IO_PENDING, ERROR_MORE_DATA, WSAEMSGSIZE as u32]) => {
                return Err(error);
            }
            _ => _ = Rc::into_raw(shared.clone()).expose_provenance(),
        }
        bell.port.in_flight.fetch_add(1, Relaxed);
        Ok(Self { shared, handle, was_immediate: started.is_ok() })
    }

    /// Gives up the system's share, and says whom to tell.
    ///
    /// # Safety
    /// `address` must be from a packet of `port`, and this must be the thread that has started the call.
    pub(crate) unsafe fn end(port: &Port, address: usize) -> (u32, Readiness) {
        // SAFETY: it is the first field of what `start` has lent, and each call has one packet.
        let shared = unsafe { Rc::from_raw(ptr::with_exposed_provenance::<Shared>(address)) };
        port.in_flight.fetch_sub(1, Relaxed);
        shared.has_ended.set(true);
        (shared.slot, shared.readiness)
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.shared.has_ended.get()
    }

    /// Whether a call on a pipe has ended, though its packet may not have been taken yet.
    pub(crate) fn has_outcome(&self, pipe: &impl AsRawHandle) -> bool {
        !self.outcome(pipe).is_err_and(|error| is_any(&error, &[ERROR_IO_INCOMPLETE]))
    }

    /// How a call on a pipe has ended, with the count of its bytes.
    pub(crate) fn outcome(&self, pipe: &impl AsRawHandle) -> io::Result<usize> {
        let mut count = 0;
        // SAFETY: it only reads the structure, and does not wait.
        check(unsafe { GetOverlappedResult(pipe.as_raw_handle(), self.shared.overlapped.get(), &mut count, 0) })?;
        Ok(count as usize)
    }

    /// How a call on a socket has ended.
    pub(crate) fn socket_outcome(&self, socket: &impl AsRawSocket) -> io::Result<()> {
        // SAFETY: as above.
        check(unsafe {
            WSAGetOverlappedResult(socket.as_raw_socket() as usize, self.shared.overlapped.get(), &mut 0, 0, &mut 0)
        })
    }

    /// What a read from a pipe has received. That is an error until it has ended.
    pub(crate) fn into_data(self, pipe: &impl AsRawHandle) -> io::Result<Vec<u8>> {
        let count = self.outcome(pipe)?;
        // SAFETY: the system is done with the buffer, and has filled that much of its capacity.
        unsafe {
            let mut data = std::mem::take(&mut *self.shared.buffer.get());
            data.set_len(count);
            Ok(data)
        }
    }
}

impl Drop for Operation {
    fn drop(&mut self) {
        if !self.has_ended() && !self.was_immediate {
            // SAFETY: the address only names the call. This fails if that has just ended.
            unsafe { CancelIoEx(self.handle, self.shared.overlapped.get()) };
        }
    }
}
