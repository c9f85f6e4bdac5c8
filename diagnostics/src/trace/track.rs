//! One thread's stack of slices, written to each output that is on.

use super::Slice;
use super::chrome::{self, TraceFile};
#[cfg(feature = "tracing")]
use super::spans;
use phaseloop_core::time::Instant;
use std::sync::Arc;

#[derive(Clone)]
pub(super) struct Outputs {
    pub(super) file: Option<Arc<TraceFile>>,
    pub(super) has_spans: bool,
}

/// Where an arrow starts.
pub(crate) struct Origin {
    place: Option<chrome::Place>,
    #[cfg(feature = "tracing")]
    span: Option<tracing::Span>,
}

pub(super) struct Track {
    depth: usize,
    events: Option<chrome::Events>,
    #[cfg(feature = "tracing")]
    spans: Option<spans::Stack>,
}

impl Track {
    /// The track of the current thread.
    pub(super) fn new(outputs: &Outputs) -> Self {
        Self {
            depth: 0,
            events: outputs.file.clone().map(chrome::Events::new),
            #[cfg(feature = "tracing")]
            spans: outputs.has_spans.then(spans::Stack::default),
        }
    }

    pub(super) fn depth(&self) -> usize {
        self.depth
    }

    pub(super) fn open(&mut self, slice: &Slice<'_>, now: Instant) {
        self.depth += 1;
        self.events.iter_mut().for_each(|events| events.open(slice, now));
        #[cfg(feature = "tracing")]
        self.spans.iter_mut().for_each(|spans| spans.open(slice));
    }

    /// Ends slices until only `depth` are left.
    pub(super) fn close_to(&mut self, depth: usize, now: Instant) {
        while self.depth > depth {
            self.depth -= 1;
            self.events.iter_mut().for_each(|events| events.close(now));
            #[cfg(feature = "tracing")]
            self.spans.iter_mut().for_each(spans::Stack::close);
        }
    }

    pub(super) fn origin(&self, now: Instant) -> Origin {
        Origin {
            place: self.events.as_ref().map(|events| events.place(now)),
            #[cfg(feature = "tracing")]
            span: self.spans.as_ref().and_then(spans::Stack::innermost),
        }
    }

    /// Draws an arrow to the innermost slice.
    pub(super) fn arrive(&mut self, origin: &Origin, now: Instant) {
        self.events.iter_mut().zip(origin.place).for_each(|(events, from)| events.arrow(from, now));
        #[cfg(feature = "tracing")]
        self.spans.iter().zip(&origin.span).for_each(|(spans, from)| spans.follow(from));
    }

    pub(super) fn flush(&mut self) {
        self.events.iter_mut().for_each(chrome::Events::flush);
    }
}
