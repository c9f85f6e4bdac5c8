//! Connecting, to one address or to whichever of a host's answers first.

use super::address::sealed::Target;
use super::{TcpStream, lookup};
use crate::diagnostics::Site;
use crate::error::{cancelled, during};
use crate::request::operations::Recipient;
use crate::request::{Request, Settler, Steps};
use crate::run::current;
use crate::run::state::Core;
use crate::scheduler::{Endpoint, Op, OpId, Reply};
use crate::stream::ByteStream;
use crate::time::{Action, Timer};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

/// How long an attempt goes alone before the next address is tried beside it, as RFC 8305 recommends.
const HEAD_START: Duration = Duration::from_millis(250);

pub(crate) fn to_endpoint<Kind: 'static>(
    core: &Core,
    site: Site,
    to: Endpoint,
    from: Option<SocketAddr>,
) -> Request<ByteStream<Kind>> {
    Request::submit(core, site, Op::Connect { to: to.clone(), from }, move |result| {
        let io = result.and_then(Reply::into_io).map_err(|error| during(format_args!("connect to {to}"), error))?;
        Ok(ByteStream::open(&current::get("a request"), io, site))
    })
}

pub(super) fn to_target(core: &Core, site: Site, to: Target, from: Option<SocketAddr>) -> Request<TcpStream> {
    let (host, port) = match to {
        Target::Address(address) => return to_endpoint(core, site, Endpoint::Ip(address), from),
        Target::Host(host, port) => (host, port),
    };
    let (request, settler) = Request::pending(core.id);
    let op = Op::Lookup(core.lookup(&host, port));
    let race = Rc::new(Race { site, host, from, state: State { settler: Some(settler), ..State::default() }.into() });
    race.start(core, op, Race::on_addresses);
    request.cancelled_by(Rc::<Race>::downgrade(&race))
}

/// Its operations and its timer own it.
struct Race {
    site: Site,
    host: String,
    from: Option<SocketAddr>,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    /// `None` once the race is over.
    settler: Option<Settler<TcpStream>>,
    untried: VecDeque<SocketAddr>,
    started: Vec<OpId>,
    in_flight: usize,
    head_start: Option<Timer>,
    failures: Vec<(SocketAddr, io::Error)>,
}

impl Race {
    fn start(self: &Rc<Self>, core: &Core, op: Op, then: impl FnOnce(&Rc<Self>, &Core, io::Result<Reply>) + 'static) {
        let race = self.clone();
        let op =
            core.submit(self.site, op, Recipient::once(move |result| then(&race, &current::get("a request"), result)));
        self.state.borrow_mut().started.push(op);
    }

    fn on_addresses(self: &Rc<Self>, core: &Core, result: io::Result<Reply>) {
        match lookup::decode(&self.host, result) {
            Ok(addresses) => self.state.borrow_mut().untried = alternate_families(addresses),
            Err(error) => return self.finish(core, Err(error)),
        }
        self.try_next(core);
    }

    fn try_next(self: &Rc<Self>, core: &Core) {
        let mut state = self.state.borrow_mut();
        state.head_start.take().into_iter().for_each(Timer::clear);
        let Some(address) = state.untried.pop_front().filter(|_| state.settler.is_some()) else { return };
        let race = self.clone();
        let next = Action::once(move || race.try_next(&current::get("a timer")));
        state.head_start = Some(core.set_timer(HEAD_START, self.site, next));
        state.in_flight += 1;
        drop(state);
        let op = Op::Connect { to: Endpoint::Ip(address), from: self.from };
        self.start(core, op, move |race, core, result| race.on_attempt(core, address, result));
    }

    fn on_attempt(self: &Rc<Self>, core: &Core, address: SocketAddr, result: io::Result<Reply>) {
        let mut state = self.state.borrow_mut();
        match (result.and_then(Reply::into_io), state.settler.is_some()) {
            (result, false) => result.into_iter().for_each(|loser| core.scheduler().close(loser)),
            (Ok(io), true) => {
                drop(state);
                self.finish(core, Ok(TcpStream::open(core, io, self.site)));
            }
            (Err(error), true) => {
                state.failures.push((address, error));
                state.in_flight -= 1;
                let is_lost = state.in_flight == 0 && state.untried.is_empty();
                drop(state);
                if is_lost { self.finish(core, Err(self.failure())) } else { self.try_next(core) }
            }
        }
    }

    /// Names every failure, and has the kind of the first.
    fn failure(&self) -> io::Error {
        let mut failures = std::mem::take(&mut self.state.borrow_mut().failures).into_iter();
        let (address, first) = failures.next().expect("a host has at least one address");
        let others: String = failures.map(|(address, error)| format!(", nor at {address} ({error})")).collect();
        during(format_args!("connect to {:?} at {address}{others}", self.host), first)
    }

    fn end(&self, core: &Core) -> Option<Settler<TcpStream>> {
        let state = self.state.take();
        state.started.into_iter().for_each(|op| core.discard_op(op));
        state.head_start.into_iter().for_each(Timer::clear);
        state.settler
    }

    fn finish(&self, core: &Core, result: io::Result<TcpStream>) {
        if let Some(settler) = self.end(core) {
            settler.settle(result);
        }
    }
}

impl Steps for Race {
    fn cancel(&self, core: &Core) {
        if let Some(settler) = self.end(core) {
            core.pending.push(Core::callback_with(self.site, |_| settler.settle(Err(cancelled("request")))));
        }
    }
}

/// So that a family that is down costs one head start, not one for each of its addresses.
fn alternate_families(addresses: Vec<SocketAddr>) -> VecDeque<SocketAddr> {
    let prefers_v6 = addresses[0].is_ipv6();
    let (preferred, others): (Vec<_>, Vec<_>) = addresses.iter().partition(|address| address.is_ipv6() == prefers_v6);
    (0..addresses.len()).flat_map(|rank| [preferred.get(rank), others.get(rank)]).flatten().copied().collect()
}
