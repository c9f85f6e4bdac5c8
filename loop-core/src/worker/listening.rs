//! The part of a port that stays with the loop that it delivers to.

use super::Port;
use super::channel::{End, Side};
use crate::callback::{Callback, Handler, Hook};
use crate::holders::{HolderKind, Sort};
use crate::instant::Instant;
use crate::lifecycle::KeepAlive;
use crate::state::Core;
use crate::state::ports::ListenedPort;
use phaseloop_scheduler::Checkpoint;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Weak};

pub(super) type MessageFn<Out, In> = dyn FnMut(&Port<Out, In>, In);

pub(super) struct Listening<Out, In> {
    side: Arc<Side>,
    end: Weak<End<Out, In>>,
    /// A port with a message callback needs no other handle.
    kept: RefCell<Option<Rc<Port<Out, In>>>>,
    on_message: Hook<MessageFn<Out, In>>,
    on_close: Cell<Option<Callback>>,
    is_detached: Cell<bool>,
    hold: Cell<Option<KeepAlive>>,
    born: Option<Instant>,
}

impl<Out: 'static, In: 'static> Listening<Out, In> {
    pub(super) fn find(core: &Core, port: &Port<Out, In>) -> Option<Rc<Self>> {
        let found: Rc<dyn Any> = core.ports.get(port.end.here.number)?;
        found.downcast().ok()
    }

    /// Makes the port deliver to this loop.
    pub(super) fn attach(core: &Core, port: &Port<Out, In>) -> Rc<Self> {
        let side = &port.end.here;
        let found = Self::find(core, port);
        if found.is_none() || !side.delivers_to(&core.mailbox) {
            side.deliver_to(Some(&core.mailbox));
        }
        found.unwrap_or_else(|| {
            let (side, end, born) = (side.clone(), Arc::downgrade(&port.end), core.birth_time());
            let (kept, on_message, on_close, is_detached, hold) = Default::default();
            let new = Rc::new(Self { side, end, kept, on_message, on_close, is_detached, hold, born });
            core.ports.by_number.borrow_mut().insert(new.side.number, new.clone());
            new
        })
    }

    pub(super) fn set_message_callback(
        &self,
        core: &Core,
        port: &Port<Out, In>,
        callback: Box<Handler<MessageFn<Out, In>>>,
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

    fn is_listened_to(&self) -> bool {
        self.side.receivers.has_any() || self.kept.borrow().is_some()
    }

    fn has_messages(&self) -> bool {
        self.end.upgrade().is_some_and(|end| end.backlog() > 0 && !end.is_over())
    }

    pub(super) fn close_if_over(&self, core: &Core) {
        if self.end.upgrade().is_none_or(|end| end.is_over()) {
            self.on_close.take().into_iter().for_each(|callback| core.in_close_phase(callback));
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

impl<Out: 'static, In: 'static> ListenedPort for Listening<Out, In> {
    fn begin_visit(&self, core: &Core) -> usize {
        if !self.side.delivers_to(&core.mailbox) {
            self.detach(core);
        }
        self.kept.borrow().as_ref().map_or(0, |port| port.end.backlog())
    }

    fn deliver_one(&self, core: &Core) -> bool {
        let Some(port) = self.kept.borrow().clone() else {
            return !self.is_detached.get() && self.has_messages() && self.side.receivers.wake_one();
        };
        let Some(message) = port.end.take() else { return false };
        core.checkpoint(Checkpoint::Message(self.side.site));
        core.call_hook(&self.on_message, |f| f(&port, message));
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
        if self.is_listened_to() && self.has_messages() {
            self.side.ring();
        }
        self.update_hold(core);
        self.close_if_over(core);
    }

    fn update_hold(&self, core: &Core) {
        let hold = || core.hold(&Sort(HolderKind::Port, "a port that is listened to"), self.side.site, self.born);
        let holds_loop = self.is_listened_to() && self.side.is_referenced.load(SeqCst);
        self.hold.set(self.hold.take().filter(|_| holds_loop).or_else(|| holds_loop.then(hold)));
    }

    fn has_undelivered(&self) -> bool {
        self.kept.borrow().is_some() && self.has_messages()
    }

    fn abandon(&self) {
        self.is_detached.set(true);
        self.hold.set(None);
        self.side.receivers.wake_all();
        self.on_message.clear();
        drop((self.on_close.take(), self.kept.take()));
    }
}
