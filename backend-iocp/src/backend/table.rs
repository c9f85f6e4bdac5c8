//! The handles of one loop.

use crate::child::Child;
use crate::control::Catcher;
use crate::listener::Listener;
use crate::pipe::Pipe;
use crate::pipe_listener::{Dialling, PipeListener};
use crate::port::{Bell, Port, READABLE};
use crate::socket::OpenSocket;
use crate::standard::Standard;
use crate::watch::Queue;
use phaseloop_scheduler::IoId;
use phaseloop_scheduler::internal::Table;
use std::io;
use std::os::windows::io::OwnedHandle;
use std::sync::{Arc, Mutex};
use windows_sys::Win32::Foundation::ERROR_INVALID_HANDLE;

pub(super) struct Handles {
    pub(super) table: Table<Entry>,
    pub(super) port: Arc<Port>,
}

pub(super) enum Entry {
    Socket(OpenSocket),
    Listener(Listener),
    Pipe(Box<Pipe>),
    PipeListener(PipeListener),
    Dialling(Dialling),
    Standard(Standard),
    Child(Box<Child>),
    ForNextChild(OwnedHandle),
    Signals(Catcher),
    Notices(Arc<Mutex<Queue>>),
}

pub(super) fn bad_id<T>() -> io::Result<T> {
    Err(io::Error::from_raw_os_error(ERROR_INVALID_HANDLE as i32))
}

impl Handles {
    pub(super) fn new(port: Arc<Port>) -> Self {
        Self { table: Table::default(), port }
    }

    pub(super) fn bell(&self, io: IoId) -> Bell {
        Bell { port: self.port.clone(), slot: io.slot() }
    }

    /// The new handle is reported as readable. So the loop asks for input once it wants some, and only that starts a call.
    pub(super) fn add(&mut self, open: impl FnOnce(Bell) -> io::Result<Entry>) -> io::Result<IoId> {
        let bell = self.bell(IoId(self.table.next_key()));
        let io = IoId(self.table.insert(open(bell.clone())?));
        bell.ring(READABLE);
        Ok(io)
    }

    pub(super) fn get(&mut self, io: IoId) -> io::Result<&mut Entry> {
        self.table.get_mut(io.0).map_or_else(bad_id, Ok)
    }

    pub(super) fn socket(&mut self, io: IoId) -> io::Result<&mut OpenSocket> {
        if let Entry::Socket(socket) = self.get(io)? { Ok(socket) } else { bad_id() }
    }
}
