//! The part of a port that stays with the loop that it delivers to.

use super::Port;
use super::channel::{End, Side};
use super::rounds::Visited;
use crate::diagnostics::Subject;
use crate::queues::callback::{Callback, Hook, Sited};
use crate::run::lifecycle::KeepAlive;
use crate::run::phase::Phase;
use crate::run::state::Core;
use crate::scheduler::Checkpoint;
use crate::task::Waiters;
use crate::time::Instant;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll};

pub(super) type MessageFn<Out, In> = dyn FnMut(&Port<Out, In>, In);

pub(super) struct Listening<Out, In> {
    side: Arc<Side>,
    end: Weak<End<Out, In>>,
    /// A port with a message callback needs no other handle.
    kept: RefCell<Option<Rc<Port<Out, In>>>>,
    on_message: Hook<MessageFn<Out, In>>,
    on_close: Cell<Option<Callback>>,
    waiters: Waiters,
    is_awaited: Cell<bool>,
    is_detached: Cell<bool>,
    hold: Cell<Option<KeepAlive>>,
    born: Option<Instant>,
}

impl<Out: 'static, In: 'static> Listening<Out, In> {
    pub(super) fn find(core: &Core, port: &Port<Out, In>) -> Option<Rc<Self>> {
        let found: Rc<dyn Any> = core.ports.by_number.borrow().get(&port.0.here.number)?.clone();
        found.downcast().ok()
    }

    /// Makes the port deliver to this loop.
    pub(super) fn attach(core: &Core, port: &Port<Out, In>) -> Rc<Self> {
        let side = &port.0.here;
        let found = Self::find(core, port);
        if found.is_none() || !side.delivers_to(&core.mailbox) {
            side.deliver_to(Some(&core.mailbox));
        }
        found.unwrap_or_else(|| {
            let (side, end, born) = (side.clone(), Arc::downgrade(&port.0), core.birth_time());
            let (kept, on_message, on_close, waiters, is_awaited, is_detached, hold) = Default::default();
            let new =
                Rc::new(Self { side, end, kept, on_message, on_close, waiters, is_awaited, is_detached, hold, born });
            core.ports.by_number.borrow_mut().insert(new.side.number, new.clone());
            new
        })
    }

    pub(super) fn set_message_callback(
        &self,
        core: &Core,
        port: &Port<Out, In>,
        callback: Box<Sited<MessageFn<Out, In>>>,
    ) {
        self.kept.replace(Some(Rc::new(port.clone())));
        self.on_message.set(callback);
        self.side.ring();
        self.update_hold(core);
    }

    pub(super) fn set_close_callback(&self, core: &Core, callback: Callback) {
        self.on_close.set(Some(callback));
        self.close_if_over(core);
    }

    pub(super) fn wait<T>(&self, core: &Core, cx: &Context<'_>) -> Poll<T> {
        self.is_awaited.set(true);
        self.update_hold(core);
        self.waiters.wait(cx)
    }

    pub(super) fn update_hold(&self, core: &Core) {
        let is_listened_to = self.is_awaited.get() || self.kept.borrow().is_some();
        let hold = || KeepAlive::new(core, Subject::PORT, self.side.site, self.born);
        self.hold.set((is_listened_to && self.side.is_referenced.load(SeqCst)).then(hold));
    }

    pub(super) fn close_if_over(&self, core: &Core) {
        if self.end.upgrade().is_none_or(|end| end.is_over()) {
            self.on_close.take().into_iter().for_each(|callback| core.closed.push(callback));
            self.detach(core);
        }
    }

    pub(super) fn detach(&self, core: &Core) {
        if !self.is_detached.get() {
            let entry = core.ports.by_number.borrow_mut().remove(&self.side.number);
            self.abandon();
            drop(entry);
        }
    }
}

impl<Out: 'static, In: 'static> Visited for Listening<Out, In> {
    fn begin_visit(&self, core: &Core) -> usize {
        if !self.side.delivers_to(&core.mailbox) {
            self.detach(core);
        }
        self.kept.borrow().as_ref().map_or(0, |port| port.0.backlog())
    }

    fn deliver_one(&self, core: &Core) -> bool {
        let Some(port) = self.kept.borrow().clone() else { return false };
        let Some(message) = port.0.take() else { return false };
        core.checkpoint(Checkpoint::Callback(Phase::Poll, self.side.site));
        self.on_message.call(core, |f| f(&port, message));
        if self.is_detached.get() {
            self.on_message.clear();
        }
        true
    }

    fn end_visit(&self, core: &Core) {
        if self.is_detached.get() {
            return;
        }
        self.side.end_visit();
        if self.kept.borrow().as_ref().is_some_and(|port| port.0.backlog() > 0) {
            self.side.ring();
        }
        self.is_awaited.set(false);
        self.update_hold(core);
        self.waiters.wake_all();
        self.close_if_over(core);
    }

    fn abandon(&self) {
        self.is_detached.set(true);
        self.is_awaited.set(false);
        self.hold.set(None);
        self.waiters.wake_all();
        self.on_message.clear();
        drop((self.on_close.take(), self.kept.take()));
    }
}
