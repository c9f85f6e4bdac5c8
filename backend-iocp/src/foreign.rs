//! Sleeping inside another loop. A port cannot be waited for beside other objects, so a thread waits at it and sets an event.

use crate::port::{Packet, Port};
use crate::win32::{check, event};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::sync::{Arc, mpsc};
use std::task::Wake;
use std::{io, thread};
use windows_sys::Win32::System::Threading::{ResetEvent, SetEvent};

pub(crate) struct Lookout {
    pub(crate) event: OwnedHandle,
    port: Arc<Port>,
    orders: mpsc::Sender<()>,
    findings: mpsc::Receiver<io::Result<Vec<Packet>>>,
    is_posted: bool,
}

impl Lookout {
    pub(crate) fn new(port: Arc<Port>) -> io::Result<Self> {
        let (event, (orders, ordered), (found, findings)) = (event(true)?, mpsc::channel(), mpsc::channel());
        let (signal, watched) = (event.try_clone()?, port.clone());
        _ = port.foreign.set(event.try_clone()?);
        thread::Builder::new().name("phaseloop-lookout".into()).spawn(move || {
            for () in ordered {
                let mut packets = Vec::new();
                let waited = watched.wait(None, &mut packets);
                // SAFETY: it is our event.
                unsafe { SetEvent(signal.as_raw_handle()) };
                _ = found.send(waited.map(|()| packets));
            }
        })?;
        Ok(Self { event, port, orders, findings, is_posted: false })
    }

    pub(crate) fn clear(&self) -> io::Result<()> {
        // SAFETY: it is our event.
        check(unsafe { ResetEvent(self.event.as_raw_handle()) })
    }

    /// From now on, the first packet sets the event.
    pub(crate) fn post(&mut self) -> io::Result<()> {
        self.orders.send(()).map_err(io::Error::other).map(|()| self.is_posted = true)
    }

    /// Takes the port back, with the packets that the thread has taken from it.
    pub(crate) fn recall(&mut self, packets: &mut Vec<Packet>) -> io::Result<()> {
        if std::mem::take(&mut self.is_posted) {
            let found = self.findings.try_recv().or_else(|_| (self.port.wake_by_ref(), self.findings.recv()).1);
            packets.extend(found.map_err(io::Error::other)??);
        }
        Ok(())
    }
}
