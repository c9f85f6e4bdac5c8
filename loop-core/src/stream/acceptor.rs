//! The life of a listening socket.

use crate::callback::{Hook, Site, Sited};
use crate::lifecycle::KeepAlive;
use crate::operations::Recipient;
use crate::resource::{Handle, Registration, Resource};
use crate::scheduler::{Event, IoId, Op, OpId, Reply};
use crate::state::Core;
use crate::task::Waiters;
use crate::time::{Action, Timer};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::rc::Rc;
use std::task::{Context, Poll};
use std::time::Duration;

/// Accepting fails for want of descriptors or memory, so trying again at once would spin.
const REST_AFTER_ERROR: Duration = Duration::from_millis(100);

/// A counted handle to a listener of any kind.
pub(super) type Listening = Handle<Acceptor>;

type ConnectionFn = dyn FnMut(&Listening, io::Result<IoId>);

pub(super) struct Acceptor {
    pub(super) registration: Registration,
    state: RefCell<State>,
    on_connection: Hook<ConnectionFn>,
    waiters: Waiters,
}

#[derive(Default)]
struct State {
    /// Accepted, and not yet taken.
    backlog: VecDeque<io::Result<IoId>>,
    accept: Option<OpId>,
    rest: Option<Timer>,
    /// A listener holds the loop whether or not it is accepting just now.
    hold: Option<KeepAlive>,
    is_wanted: bool,
    is_cancelling: bool,
    has_callback: bool,
}

impl Listening {
    pub(super) fn open(core: &Core, io: IoId, site: Site) -> Self {
        let state = RefCell::new(State { hold: Some(KeepAlive::new(core)), ..State::default() });
        Self::register(core, io, site, |registration| Acceptor {
            registration,
            state,
            on_connection: Hook::default(),
            waiters: Waiters::default(),
        })
    }

    pub(super) fn set_callback(&self, callback: Box<Sited<ConnectionFn>>) {
        let Some(core) = self.registration.core() else { return };
        self.on_connection.set(callback);
        let mut state = self.state.borrow_mut();
        (state.has_callback, state.is_wanted) = (true, true);
        state.backlog.iter().for_each(|_| self.in_tick(&core, Self::report_next));
        drop(state);
        self.advance(&core);
    }

    pub(super) fn poll_accept(&self, cx: &Context<'_>) -> Poll<io::Result<IoId>> {
        let core = self.registration.core().ok_or_else(|| self.registration.not_open("listener"))?;
        self.state.borrow_mut().is_wanted = true;
        let next = self.state.borrow_mut().backlog.pop_front();
        self.advance(&core);
        next.map_or_else(|| self.waiters.wait(cx), Poll::Ready)
    }

    pub(super) fn set_ref(&self, referenced: bool) {
        self.state.borrow_mut().hold =
            self.registration.core().filter(|_| referenced).map(|core| KeepAlive::new(&core));
    }

    pub(super) fn has_ref(&self) -> bool {
        self.state.borrow().hold.is_some()
    }

    /// Accepts while connections are being taken. Beyond that they wait with the kernel, which can push back.
    fn advance(&self, core: &Core) {
        let state = &mut *self.state.borrow_mut();
        let per_turn = core.config.accepts_per_turn;
        let is_full = state.backlog.len() >= per_turn as usize || matches!(state.backlog.back(), Some(Err(_)));
        match state.accept {
            None if state.is_wanted && !is_full && state.rest.is_none() && self.registration.is_open() => {
                let op = Op::Accept { io: self.registration.io, per_turn };
                let accept = core.submit(self.registration.site, op, Recipient::Resource(self.uncounted()));
                core.set_op_ref(accept, false);
                state.accept = Some(accept);
            }
            Some(accept) if is_full && !state.is_cancelling => {
                state.is_cancelling = true;
                core.scheduler().cancel(accept);
            }
            _ => {}
        }
    }

    fn on_accept(&self, core: &Core, event: Event) {
        if event.is_last {
            let state = &mut *self.state.borrow_mut();
            (state.accept, state.is_cancelling) = (None, false);
        }
        let accepted = match event.result {
            Ok(Reply::Cancelled) => return self.advance(core),
            result => result.and_then(Reply::into_io),
        };
        if !self.registration.is_open() {
            return accepted.into_iter().for_each(|io| core.scheduler().close(io));
        }
        if accepted.is_err() {
            self.rest(core);
        }
        self.state.borrow_mut().backlog.push_back(accepted);
        self.waiters.wake_all();
        self.report_next(core);
    }

    fn rest(&self, core: &Core) {
        let acceptor = self.uncounted();
        let carry_on = Action::once(move || {
            acceptor.state.borrow_mut().rest = None;
            if let Some(core) = acceptor.registration.core() {
                Self::new(acceptor).advance(&core);
            }
        });
        let timer = core.set_timer(REST_AFTER_ERROR, self.registration.site, carry_on);
        timer.set_ref(false);
        self.state.borrow_mut().rest = Some(timer);
    }

    fn report_next(&self, core: &Core) {
        let mut state = self.state.borrow_mut();
        let next = if state.has_callback { state.backlog.pop_front() } else { None };
        drop(state);
        if let Some(next) = next {
            self.on_connection.call(core, |f| f(self, next));
        }
        if !self.registration.is_open() {
            self.on_connection.clear();
        }
        self.advance(core);
    }

    pub(super) fn close(&self, core: &Core) {
        let state = self.state.take();
        state.accept.into_iter().for_each(|accept| core.discard_op(accept));
        state.rest.into_iter().for_each(Timer::clear);
        state.backlog.into_iter().flatten().for_each(|io| core.scheduler().close(io));
        self.registration.close(core);
        self.waiters.wake_all();
        self.on_connection.clear();
    }
}

impl Resource for Acceptor {
    fn registration(&self) -> &Registration {
        &self.registration
    }

    fn on_event(self: Rc<Self>, core: &Core, event: Event) {
        Listening::new(self).on_accept(core, event);
    }

    fn on_release(self: Rc<Self>, core: &Core) {
        if !self.state.borrow().has_callback {
            Listening::new(self).close(core);
        }
    }

    fn abandon(&self) {
        self.registration.abandon();
        drop(self.state.take());
        self.waiters.wake_all();
        self.on_connection.clear();
    }
}
