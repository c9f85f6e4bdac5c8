//! Which stores of `AsyncLocalStorage` are current. A callback carries its frame, and `async_hooks/frames` tells that of each promise job.

use super::Exports;
use crate::engine;
use crate::host::Host;
use rquickjs::{Ctx, Object, Persistent, Result};
use std::cell::RefCell;

pub(crate) type Frame = Option<Persistent<Object<'static>>>;

#[derive(Default)]
pub(crate) struct Frames {
    pub(crate) current: RefCell<Frame>,
    pub(crate) of_next_job: RefCell<Frame>,
}

pub(super) fn install<'js>(exports: &Exports<'js>) -> Result<()> {
    let save = |frame: Option<Object<'js>>| frame.map(|it| Persistent::save(&it.ctx().clone(), it));
    exports.add_unseen("frame", || Host::current().state.frames.current.borrow().clone())?;
    exports.add_unseen("setFrame", move |frame| _ = Host::current().state.frames.current.replace(save(frame)))?;
    exports.add_unseen("setFrameOfNextJob", move |frame| {
        _ = Host::current().state.frames.of_next_job.replace(save(frame))
    })?;
    exports.add("followPromises", |ctx: Ctx<'js>| {
        engine::follow_promises(&ctx, |ctx, event, promise| Host::current().hook(ctx, "promiseEvent", (event, promise)))
    })
}
