//! File calls.

use super::Backend;
use crate::files::RealFiles;
use phaseloop_pool::{Blocking, Lane};
use phaseloop_scheduler::{Event, FileCall, FileSystem, Files, Label, OpId};
use std::io;
use std::sync::{Arc, LazyLock};
#[cfg(target_os = "linux")]
use {
    crate::cached,
    phaseloop_scheduler::{Cached, Stat},
    std::path::Path,
};

impl<P> Files for Backend<P> {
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
}
