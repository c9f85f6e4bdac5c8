//! File calls.

use super::Backend;
use super::table::{Entry, bad_id};
use crate::files::RealFiles;
use crate::watch::Subtree;
use crate::win32::lock;
use phaseloop_pool::{Blocking, Lane};
use phaseloop_scheduler::{Event, FileCall, FileSystem, Files, IoId, Label, Notice, OpId, WatchSet};
use std::any::Any;
use std::io;
use std::sync::Arc;

impl Files for Backend {
    fn file_system(&self) -> io::Result<Arc<dyn FileSystem>> {
        Ok(Arc::new(RealFiles))
    }

    fn start(&mut self, id: OpId, call: FileCall, label: Label) -> io::Result<()> {
        self.offload.submit(Lane::Files, Blocking::File(call, &RealFiles), Event::Finished(id), label.probe)
    }

    fn open_notices(&mut self, set: Arc<dyn WatchSet>) -> io::Result<IoId> {
        let Some(Subtree { queue, .. }) = (&*set as &dyn Any).downcast_ref() else { return bad_id() };
        self.handles.add(|bell| (lock(queue).bell = Some(bell), Ok(Entry::Notices(queue.clone()))).1)
    }

    fn take_notices(&mut self, io: IoId) -> io::Result<Vec<Notice>> {
        if let Entry::Notices(queue) = self.handles.get(io)? { lock(queue).take() } else { bad_id() }
    }
}
