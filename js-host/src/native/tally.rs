//! What `process.getActiveResourcesInfo` reports. It only informs: the loop knows for itself what holds it.

use super::{Exports, Handle};
use crate::host::Host;
use rquickjs::Result;
use std::cell::Cell;
use std::iter::repeat_n;
use std::rc::Rc;

/// Node's names, in its order: requests, handles, timers.
const KINDS: [&str; 14] = [
    "FSReqCallback",
    "GetAddrInfoReqWrap",
    "ConnectWrap",
    "SimpleWriteWrap",
    "SendWrap",
    "TCPServerWrap",
    "TCPSocketWrap",
    "UDPWrap",
    "ProcessWrap",
    "PipeWrap",
    "TTYWrap",
    "MessagePort",
    "Timeout",
    "Immediate",
];

pub(super) type Counts = [Cell<usize>; KINDS.len()];

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("newTally", |kind: String| Handle::new(Tally::new(&kind)))?;
    exports.add("setCounted", |tally: Handle<Tally>, is_counted| tally.set(is_counted))?;
    exports.add("activeResources", || {
        let counts = Host::current().state.counts.clone();
        Vec::from_iter(KINDS.into_iter().zip(&*counts).flat_map(|(kind, count)| repeat_n(kind, count.get())))
    })
}

/// Counts one resource, until it is dropped or told not to. One of an unknown kind is never listed.
pub(crate) struct Tally {
    counts: Rc<Counts>,
    kind: Option<usize>,
    is_counted: Cell<bool>,
}

impl Tally {
    pub(crate) fn new(kind: &str) -> Self {
        let (counts, kind) = (Host::current().state.counts.clone(), KINDS.iter().position(|known| *known == kind));
        let tally = Self { counts, kind, is_counted: false.into() };
        tally.set(true);
        tally
    }

    pub(super) fn set(&self, is_counted: bool) {
        let was_counted = self.is_counted.replace(is_counted);
        if let Some(kind) = self.kind {
            self.counts[kind].update(|count| count + usize::from(is_counted) - usize::from(was_counted));
        }
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        self.set(false);
    }
}
