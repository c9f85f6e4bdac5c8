//! Connecting, to one address or to whichever of a host's answers first.

use super::address::sealed::Target;
use super::{TcpStream, lookup};
use crate::stream::ByteStream;
use phaseloop_core::Request;
use phaseloop_core::diagnostics::HolderKind;
use phaseloop_core::internal::{Callback, Core, Resource, Settler, Steps, Visit, cancelled, current, during};
use phaseloop_core::time::Timer;
use phaseloop_scheduler::{Endpoint, IoId, OpId, Readiness, Site};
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
    let (request, race) = Race::new(core, site, None, from);
    race.state.borrow_mut().untried.push_back(to);
    race.try_next(core);
    request
}

pub(super) fn to_target(core: &Core, site: Site, to: Target, from: Option<SocketAddr>) -> Request<TcpStream> {
    let (host, port) = match to {
        Target::Address(address) => return to_endpoint(core, site, Endpoint::Ip(address), from),
        Target::Host(host, port) => (host, port),
    };
    let ((request, race), (call, answer)) =
        (Race::new(core, site, Some(host.clone()), from), lookup::ask(core, host, port));
    let racer = race.clone();
    let lookup = core.start_operation(site, &lookup::LOOKUP, call, move |ran| {
        let core = current("a request");
        match lookup::decode(ran.and_then(|()| answer.take()), answer.about()) {
            Ok(addresses) => racer.state.borrow_mut().untried = alternate_families(addresses),
            Err(error) => return racer.finish(&core, Err(error)),
        }
        racer.try_next(&core);
    });
    race.state.borrow_mut().lookup = Some(lookup);
    request
}

/// Its lookup, its attempts and its timer own it.
struct Race<Kind: 'static> {
    site: Site,
    host: Option<String>,
    from: Option<SocketAddr>,
    /// `None` once the race is over.
    settler: RefCell<Option<Settler<ByteStream<Kind>>>>,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    lookup: Option<OpId>,
    untried: VecDeque<Endpoint>,
    sockets: Vec<IoId>,
    in_flight: usize,
    head_start: Option<Timer>,
    failures: Vec<(Endpoint, io::Error)>,
}

impl<Kind> Race<Kind> {
    fn new(
        core: &Core,
        site: Site,
        host: Option<String>,
        from: Option<SocketAddr>,
    ) -> (Request<ByteStream<Kind>>, Rc<Self>) {
        let (request, settler) = Request::pending(core.id());
        let race = Rc::new(Self { site, host, from, settler: Some(settler).into(), state: RefCell::default() });
        (request.made_of(&race), race)
    }

    fn try_next(self: &Rc<Self>, core: &Core) {
        let state = &mut *self.state.borrow_mut();
        state.head_start.take().into_iter().for_each(Timer::clear);
        let Some(to) = state.untried.pop_front().filter(|_| self.settler.borrow().is_some()) else { return };
        let (race, next) = (self.clone(), self.clone());
        if !state.untried.is_empty() {
            state.head_start = Some(core.after(HEAD_START, self.site, move |core| next.try_next(core)));
        }
        state.in_flight += 1;
        let started = core.scheduler().sockets().and_then(|sockets| sockets.connect(&to, self.from, self.site));
        match started {
            Ok(io) => {
                state.sockets.push(io);
                core.add_resource(io, self.site, Rc::new(Attempt { race, io, to }));
                core.set_resource_ref(io, true);
            }
            Err(error) => {
                core.in_pending_phase(Core::callback(self.site, move |core| race.on_failure(core, to, error)))
            }
        }
    }

    fn on_failure(self: &Rc<Self>, core: &Core, to: Endpoint, error: io::Error) {
        if self.settler.borrow().is_none() {
            return;
        }
        let mut state = self.state.borrow_mut();
        state.failures.push((to, error));
        state.in_flight -= 1;
        let is_lost = state.in_flight == 0 && state.untried.is_empty();
        drop(state);
        if is_lost { self.finish(core, Err(self.failure())) } else { self.try_next(core) }
    }

    /// Names every failure, and has the kind of the first.
    fn failure(&self) -> io::Error {
        let mut failures = std::mem::take(&mut self.state.borrow_mut().failures).into_iter();
        let (address, first) = failures.next().expect("a host has at least one address");
        let others: String = failures.map(|(address, error)| format!(", nor at {address} ({error})")).collect();
        match &self.host {
            Some(host) => during(format_args!("connect to {host:?} at {address}{others}"), first),
            None => during(format_args!("connect to {address}"), first),
        }
    }

    fn end(&self, core: &Core) -> Option<Settler<ByteStream<Kind>>> {
        let state = self.state.take();
        state.lookup.into_iter().for_each(|lookup| core.withdraw_operation(lookup));
        state.sockets.into_iter().for_each(|io| close(core, io));
        state.head_start.into_iter().for_each(Timer::clear);
        self.settler.take()
    }

    fn finish(&self, core: &Core, result: io::Result<ByteStream<Kind>>) {
        if let Some(settler) = self.end(core) {
            settler.settle(result);
        }
    }
}

impl<Kind> Steps for Race<Kind> {
    fn cancel(self: Rc<Self>, core: &Core) {
        if let Some(settler) = self.end(core) {
            core.in_next_poll_phase(Callback::new(self.site, || settler.settle(Err(cancelled("request")))));
        }
    }

    fn withdraw(self: Rc<Self>, core: &Core) {
        self.end(core);
    }
}

/// One socket that is connecting.
struct Attempt<Kind: 'static> {
    race: Rc<Race<Kind>>,
    io: IoId,
    to: Endpoint,
}

impl<Kind> Resource for Attempt<Kind> {
    fn visit(self: Rc<Self>, core: &Core, news: Readiness) -> Visit {
        let Self { race, io, to } = &*self;
        let finish = || core.scheduler().sockets()?.finish_connect(*io);
        let would_block =
            |result: &io::Result<()>| result.as_ref().is_err_and(|it| it.kind() == io::ErrorKind::WouldBlock);
        let Some(result) = news.writable.then(finish).filter(|result| !would_block(result)) else { return Visit::Over };
        race.state.borrow_mut().sockets.retain(|other| other != io);
        match result {
            Ok(()) => race.finish(core, Ok(ByteStream::open(core, *io, race.site))),
            Err(error) => {
                close(core, *io);
                race.on_failure(core, to.clone(), error);
            }
        }
        Visit::Delivered
    }

    fn describe(&self) -> (HolderKind, String) {
        (HolderKind::Request, format!("the connect to {}", self.to))
    }

    fn abandon(&self) {
        drop((self.race.state.take(), self.race.settler.take()));
    }
}

fn close(core: &Core, io: IoId) {
    core.scheduler().close(io);
    core.remove_resource(io);
}

/// So that a family that is down costs one head start, not one for each of its addresses.
fn alternate_families(addresses: Vec<SocketAddr>) -> VecDeque<Endpoint> {
    let prefers_v6 = addresses[0].is_ipv6();
    let (preferred, others): (Vec<_>, Vec<_>) = addresses.iter().partition(|address| address.is_ipv6() == prefers_v6);
    (0..addresses.len())
        .flat_map(|rank| [preferred.get(rank), others.get(rank)])
        .flatten()
        .copied()
        .map(Endpoint::Ip)
        .collect()
}
