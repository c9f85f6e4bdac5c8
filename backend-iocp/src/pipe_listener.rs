//! Both sides of making a connection to a named pipe.

use crate::operation::Operation;
use crate::pipe;
use crate::port::{Bell, READABLE, WRITABLE};
use crate::win32::{is_any, wide, would_block};
use std::collections::VecDeque;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::{io, thread};
use windows_sys::Win32::Foundation::{ERROR_NO_DATA, ERROR_PIPE_BUSY, ERROR_PIPE_CONNECTED};
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_FIRST_PIPE_INSTANCE, PIPE_ACCESS_DUPLEX};
use windows_sys::Win32::System::Pipes::{ConnectNamedPipe, WaitNamedPipeW};

/// How many clients can connect before the loop has taken one.
const INSTANCES: usize = 8;

pub(crate) struct PipeListener {
    /// One that has no operation has its client.
    instances: VecDeque<(Option<Operation>, OwnedHandle)>,
    pub(crate) name: PathBuf,
    bell: Bell,
}

impl PipeListener {
    pub(crate) fn bind(name: &Path, bell: Bell) -> io::Result<Self> {
        pipe::check_name(name)?;
        let mut this = Self { instances: VecDeque::new(), name: name.into(), bell };
        this.add_instance(FILE_FLAG_FIRST_PIPE_INSTANCE).map_err(|error| match error.kind() {
            io::ErrorKind::PermissionDenied => {
                io::Error::new(io::ErrorKind::AddrInUse, "there is a pipe with that name")
            }
            _ => error,
        })?;
        (1..INSTANCES).try_for_each(|_| this.add_instance(0)).map(|()| this)
    }

    fn add_instance(&mut self, flags: u32) -> io::Result<()> {
        let instance = pipe::create(&self.name, flags | PIPE_ACCESS_DUPLEX)?;
        let handle = instance.as_raw_handle();
        self.bell.attach(handle)?;
        // SAFETY: the call uses only the structure.
        let waiting = match unsafe {
            Operation::start(&self.bell, handle, READABLE, Vec::new(), |overlapped, _| {
                ConnectNamedPipe(handle, overlapped) != 0
            })
        } {
            // A client has been quicker, and may have written and left.
            Err(error) if is_any(&error, &[ERROR_PIPE_CONNECTED, ERROR_NO_DATA]) => None,
            started => Some(started?),
        };
        self.instances.push_back((waiting, instance));
        Ok(())
    }

    pub(crate) fn accept(&mut self) -> io::Result<OwnedHandle> {
        let Some(place) =
            self.instances.iter().position(|(waiting, _)| waiting.as_ref().is_none_or(Operation::has_ended))
        else {
            return would_block();
        };
        // The name exists only for as long as an instance does.
        self.add_instance(0)?;
        let Some((waiting, instance)) = self.instances.remove(place) else { return would_block() };
        waiting.map(|waiting| waiting.outcome(&instance)).transpose().map(|_| instance)
    }
}

type Outcome = Mutex<Option<io::Result<OwnedHandle>>>;

/// A client that is connecting. If all instances are taken, a thread waits for one for as long as this is kept.
pub(crate) struct Dialling {
    pub(crate) name: PathBuf,
    pub(crate) outcome: Arc<Outcome>,
}

impl Dialling {
    pub(crate) fn start(name: &Path, bell: Bell) -> io::Result<Self> {
        let this = Self { name: name.into(), outcome: Arc::default() };
        let (name, outcome) = (this.name.clone(), Arc::downgrade(&this.outcome));
        match pipe::check_name(&name).and_then(|()| pipe::open(&name)) {
            Err(error) if is_any(&error, &[ERROR_PIPE_BUSY]) => {
                let text = wide(&name)?;
                thread::Builder::new()
                    .name("phaseloop-pipe".into())
                    .spawn(move || wait_for_instance(&name, &text, &outcome, &bell))?;
            }
            opened => settle(&outcome, Ok(opened?), &bell),
        }
        Ok(this)
    }
}

fn wait_for_instance(name: &Path, text: &[u16], outcome: &Weak<Outcome>, bell: &Bell) {
    while outcome.strong_count() > 0 {
        match pipe::open(name) {
            // SAFETY: the name ends with a zero. The next attempt meets any error.
            Err(error) if is_any(&error, &[ERROR_PIPE_BUSY]) => _ = unsafe { WaitNamedPipeW(text.as_ptr(), 100) },
            opened => return settle(outcome, opened, bell),
        }
    }
}

fn settle(outcome: &Weak<Outcome>, opened: io::Result<OwnedHandle>, bell: &Bell) {
    if let Some(outcome) = outcome.upgrade() {
        *crate::win32::lock(&outcome) = Some(opened);
        bell.ring(WRITABLE);
    }
}
