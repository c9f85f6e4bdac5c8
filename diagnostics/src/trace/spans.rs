//! Slices as spans of `tracing`.

use super::{Level, Slice};
use tracing::span::EnteredSpan;
use tracing::{Span, debug_span, field};

#[derive(Default)]
pub(super) struct Stack(Vec<EnteredSpan>);

impl Stack {
    pub(super) fn open(&mut self, &Slice { level, name, site }: &Slice<'_>) {
        let site = site.map(field::display);
        let span = match level {
            Level::Turn => debug_span!(target: "phaseloop", "turn", name),
            Level::Phase => debug_span!(target: "phaseloop", "phase", name),
            Level::Callback => debug_span!(target: "phaseloop", "callback", name, site),
            Level::BlockingCall => debug_span!(target: "phaseloop", "blocking_call", name, site),
            Level::PoolCall => debug_span!(target: "phaseloop", "pool_call", name, site),
        };
        self.0.push(span.entered());
    }

    pub(super) fn close(&mut self) {
        self.0.pop();
    }

    pub(super) fn innermost(&self) -> Option<Span> {
        self.0.last().map(|entered| Span::clone(entered))
    }

    pub(super) fn follow(&self, origin: &Span) {
        self.0.last().into_iter().for_each(|span| _ = span.follows_from(origin));
    }
}
