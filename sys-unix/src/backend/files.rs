//! File calls.

use super::Backend;
use crate::files::RealFiles;
use crate::poller::Poller;
use phaseloop_pool::{Blocking, Lane};
use phaseloop_scheduler::{Event, FileCall, FileSystem, Files, Label, OpId};
use std::io;
use std::sync::{Arc, LazyLock};
#[cfg(target_os = "linux")]
use {
    super::table::bad_id,
    crate::inotify::{self, Inotify},
    crate::{cached, medium::Medium},
    phaseloop_scheduler::{Cached, IoId, Notice, Stat, WatchSet},
    std::{any::Any, os::fd::AsFd, path::Path},
};

impl<P: Poller> Files for Backend<P> {
    fn file_system(&self) -> io::Result<Arc<dyn FileSystem>> {
        static SHARED: LazyLock<Arc<RealFiles>> = LazyLock::new(|| Arc::new(RealFiles));
        Ok(SHARED.clone())
    }

    fn start(&mut self, id: OpId, call: FileCall, label: Label) -> io::Result<()> {
        self.offload.submit(Lane::Files, Blocking::File(call, &RealFiles), Event::Finished(id), label.probe)
    }

    #[cfg(target_os = "linux")]
    fn read_cached(&mut self, path: &Path) -> Option<Cached<Vec<u8>>> {
        cached::read_whole(path)
    }

    #[cfg(target_os = "linux")]
    fn metadata_cached(&mut self, path: &Path, follows_link: bool) -> Option<Stat> {
        cached::metadata(path, follows_link)
    }

    /// It watches a duplicate, because closing the last descriptor of a set waits.
    #[cfg(target_os = "linux")]
    fn open_notices(&mut self, set: Arc<dyn WatchSet>) -> io::Result<IoId> {
        let set: &Inotify = (&*set as &dyn Any).downcast_ref().ok_or_else(bad_id)?;
        self.handles.add(set.as_fd().try_clone_to_owned()?, Medium::OWN_PIPE, None)
    }

    #[cfg(target_os = "linux")]
    fn take_notices(&mut self, io: IoId) -> io::Result<Vec<Notice>> {
        inotify::take_notices(self.handles.fd(io)?)
    }
}
