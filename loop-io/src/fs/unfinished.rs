//! The file calls that must not be lost when the loop ends.

use crate::layer::{Layer, Part};
use phaseloop_core::internal::Core;
use phaseloop_scheduler::FileCall;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Default)]
struct Unfinished {
    /// In the order in which they were made.
    calls: RefCell<BTreeMap<u64, FileCall>>,
    made: Cell<u64>,
}

impl Part for Unfinished {
    /// Running a call waits for the thread that has it, or else does it here. Its result is still reported as usual.
    fn finish(&self, core: &Core) {
        let calls = self.calls.take();
        let file_system = (!calls.is_empty()).then(|| core.scheduler().files()?.file_system());
        if let Some(Ok(file_system)) = file_system {
            calls.into_values().for_each(|call| call.run(&*file_system));
        }
    }
}

/// Has a call finished when the loop ends, unless this is dropped first.
pub(super) struct Pledge(Rc<Unfinished>, u64);

impl Pledge {
    pub(super) fn new(core: &Core, call: &FileCall) -> Self {
        let unfinished = Layer::part::<Unfinished>(core);
        let number = unfinished.made.replace(unfinished.made.get() + 1);
        unfinished.calls.borrow_mut().insert(number, call.clone());
        Self(unfinished, number)
    }
}

impl Drop for Pledge {
    fn drop(&mut self) {
        self.0.calls.borrow_mut().remove(&self.1);
    }
}
