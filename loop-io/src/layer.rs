//! What this crate keeps for each loop.

use phaseloop_core::internal::{Core, Extension};
use phaseloop_scheduler::CHUNK_SIZE;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::net::IpAddr;
use std::rc::Rc;
use std::sync::Arc;
use std::{fmt, io};

/// The settings of a loop's I/O. Its budgets are counts and never durations, so that a run can be replayed.
#[derive(Clone)]
pub struct Settings {
    /// The most connections that one listener accepts in one turn.
    pub accepts_per_turn: u32,
    /// The most chunks that one stream receives in one turn.
    pub reads_per_turn: u32,
    /// How many bytes a stream queues, in each direction, before it pushes back.
    pub high_water_mark: usize,
    /// What finds the addresses of hosts, if not the system.
    pub resolver: Option<Arc<Resolver>>,
}

type Resolver = dyn Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync;

impl Default for Settings {
    fn default() -> Self {
        Self { accepts_per_turn: 128, reads_per_turn: 1, high_water_mark: 64 * 1024, resolver: None }
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Settings");
        fields.field("accepts_per_turn", &self.accepts_per_turn).field("reads_per_turn", &self.reads_per_turn);
        fields.field("high_water_mark", &self.high_water_mark).finish_non_exhaustive()
    }
}

pub(crate) struct Layer {
    pub(crate) settings: Settings,
    /// All reads of a loop share it, so that an idle connection holds no buffer.
    spare_chunk: Cell<Vec<u8>>,
    parts: RefCell<Vec<Rc<dyn Part>>>,
}

/// What one module keeps for each loop.
pub(crate) trait Part: Any {
    /// See [`Extension::finish`].
    fn finish(&self, _: &Core) {}

    /// See [`Extension::abandon`].
    fn abandon(&self) -> bool {
        false
    }
}

impl Layer {
    #[inline]
    pub(crate) fn of(core: &Core) -> &Self {
        core.extension(|core| Self {
            settings: core.config().io.downcast_ref().cloned().unwrap_or_default(),
            spare_chunk: Cell::default(),
            parts: RefCell::default(),
        })
    }

    /// The part of this type, which is made on first use.
    pub(crate) fn part<P: Part + Default>(core: &Core) -> Rc<P> {
        let parts = &mut *Self::of(core).parts.borrow_mut();
        let found = parts.iter().find_map(|part| (part.clone() as Rc<dyn Any>).downcast().ok());
        found.unwrap_or_else(|| {
            let part = Rc::<P>::default();
            parts.push(part.clone());
            part
        })
    }

    /// An empty buffer with room for a chunk or a datagram. Give it back with [`recycle`](Self::recycle).
    #[inline]
    pub(crate) fn chunk(&self) -> Vec<u8> {
        let mut chunk = self.spare_chunk.take();
        chunk.reserve_exact(CHUNK_SIZE);
        chunk
    }

    #[inline]
    pub(crate) fn recycle(&self, mut chunk: Vec<u8>) {
        chunk.clear();
        self.spare_chunk.set(chunk);
    }
}

impl Extension for Layer {
    fn finish(&self, core: &Core) {
        let parts = self.parts.borrow().clone();
        parts.iter().for_each(|part| part.finish(core));
    }

    fn abandon(&self, _: &Core) -> bool {
        let parts = self.parts.borrow().clone();
        parts.iter().filter(|part| part.abandon()).count() > 0
    }
}
