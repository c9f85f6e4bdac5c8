//! The completion port.

use crate::win32::{check, is_any, own};
use phaseloop_scheduler::Readiness;
use std::os::windows::io::{AsRawHandle, OwnedHandle, RawHandle};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};
use std::task::Wake;
use std::time::Duration;
use std::{io, ptr};
use windows_sys::Win32::Foundation::{INVALID_HANDLE_VALUE, WAIT_TIMEOUT};
use windows_sys::Win32::System::IO::{
    CreateIoCompletionPort, GetQueuedCompletionStatusEx, OVERLAPPED_ENTRY, PostQueuedCompletionStatus,
};
use windows_sys::Win32::System::Threading::{INFINITE, SetEvent};

const PACKETS_PER_TURN: usize = 1024;

pub(crate) const READABLE: Readiness = Readiness { readable: true, writable: false };
pub(crate) const WRITABLE: Readiness = Readiness { readable: false, writable: true };

pub(crate) struct Port {
    handle: OwnedHandle,
    /// The overlapped calls whose packets have not been taken.
    pub(crate) in_flight: AtomicUsize,
    /// What another loop sleeps on. A wake sets it too, so that it is over when its call returns.
    pub(crate) foreign: OnceLock<OwnedHandle>,
}

/// What the port hands out.
pub(crate) enum Packet {
    /// It only ends the wait.
    Doorbell,
    /// From a [`Bell`].
    Ready(u32, Readiness),
    /// The address of the `OVERLAPPED` of a call that has ended.
    Completion(usize),
}

impl Port {
    pub(crate) fn new() -> io::Result<Arc<Self>> {
        // A thread that has taken packets counts against a limit until it blocks, and ours may be computing.
        // SAFETY: these arguments ask for a new port.
        let handle = unsafe { own(CreateIoCompletionPort(INVALID_HANDLE_VALUE, ptr::null_mut(), 0, u32::MAX))? };
        Ok(Arc::new(Self { handle, in_flight: 0.into(), foreign: OnceLock::new() }))
    }

    fn post(&self, slot: u32, Readiness { readable, writable }: Readiness) {
        let directions = usize::from(readable) | usize::from(writable) << 1;
        // SAFETY: the numbers are only passed on. It fails only if the system is out of memory.
        unsafe { PostQueuedCompletionStatus(self.handle.as_raw_handle(), slot, directions, ptr::null()) };
    }

    /// Waits once, for a time that is rounded up to milliseconds. Gives a bounded number of packets.
    pub(crate) fn wait(&self, timeout: Option<Duration>, packets: &mut Vec<Packet>) -> io::Result<()> {
        let millis =
            timeout.map_or(INFINITE, |time| time.as_nanos().div_ceil(1_000_000).min(u128::from(INFINITE - 1)) as u32);
        let (mut entries, mut count) =
            ([const { std::mem::MaybeUninit::<OVERLAPPED_ENTRY>::uninit() }; PACKETS_PER_TURN], 0);
        let (port, room) = (self.handle.as_raw_handle(), entries.as_mut_ptr().cast());
        // SAFETY: there is room for that many.
        match check(unsafe { GetQueuedCompletionStatusEx(port, room, PACKETS_PER_TURN as u32, &mut count, millis, 0) })
        {
            Err(error) if is_any(&error, &[WAIT_TIMEOUT]) => return Ok(()),
            waited => waited?,
        }
        // SAFETY: the call has filled them in.
        packets.extend(entries[..count as usize].iter().map(|entry| packet(unsafe { entry.assume_init_ref() })));
        Ok(())
    }
}

fn packet(entry: &OVERLAPPED_ENTRY) -> Packet {
    match (entry.lpOverlapped.expose_provenance(), entry.lpCompletionKey) {
        (0, 0) => Packet::Doorbell,
        (0, bits) => Packet::Ready(
            entry.dwNumberOfBytesTransferred,
            Readiness { readable: bits & 1 != 0, writable: bits & 2 != 0 },
        ),
        (address, _) => Packet::Completion(address),
    }
}

impl Wake for Port {
    fn wake(self: Arc<Self>) {
        self.post(0, Readiness::default());
        // SAFETY: it is our event.
        self.foreign.get().into_iter().for_each(|event| _ = unsafe { SetEvent(event.as_raw_handle()) });
    }
}

/// How one handle tells the loop that it is ready, from any thread. If the handle has been closed, the event may reach the next one
/// in its slot, which does no harm.
#[derive(Clone)]
pub(crate) struct Bell {
    pub(crate) port: Arc<Port>,
    pub(crate) slot: u32,
}

impl Bell {
    pub(crate) fn ring(&self, readiness: Readiness) {
        self.port.post(self.slot, readiness);
    }

    /// Has the overlapped calls on `handle` end at the port. Each of them has to be an `Operation`.
    pub(crate) fn attach(&self, handle: RawHandle) -> io::Result<()> {
        // SAFETY: the system checks both handles.
        check((!unsafe { CreateIoCompletionPort(handle, self.port.handle.as_raw_handle(), 0, 0) }.is_null()).into())
    }
}
