//! From names to addresses.

use super::ToAddress;
use super::address::sealed::Target;
use crate::layer::Layer;
use phaseloop_core::Request;
use phaseloop_core::diagnostics::{HolderKind, blocking_call};
use phaseloop_core::internal::{Callback, Core, Scope, Sort, WorkKind, current, during, invalid};
use phaseloop_scheduler::internal::{Answer, call};
use phaseloop_scheduler::{Lookup, NameService, Site};
use std::net::SocketAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{fmt, io};

pub(super) static LOOKUP: WorkKind<Lookup> = WorkKind {
    sort: Sort(HolderKind::Request, "a lookup"),
    start: |scheduler, id, lookup, label| scheduler.sockets()?.start_lookup(id, lookup, label),
};

/// Finds the addresses of a host, best first, as `getaddrinfo` does. There is at least one.
///
/// It fails with `NotFound` if the name does not exist, and with `ResourceBusy` if the resolver could not answer this
/// time. A name outside ASCII is looked up in its punycode form.
///
/// Lookups have threads of their own, so slow ones cannot starve file calls or jobs. Cancelling one lets go of the loop.
#[doc(alias = "lookup_host")]
#[track_caller]
pub fn lookup(host: impl ToAddress) -> Request<Vec<SocketAddr>> {
    let (core, site) = (current("net::lookup"), Site::caller());
    match host.to_target() {
        Err(error) => Request::failed(core.id(), site, error),
        Ok(Target::Host(host, port)) => Request::of_call(&core, site, &LOOKUP, ask(&core, host, port), decode),
        Ok(Target::Address(address)) => {
            let (request, settler) = Request::pending(core.id());
            core.in_pending_phase(Callback::new(site, move || settler.settle(Ok(vec![address]))));
            request
        }
    }
}

/// The address to bind. A name blocks the loop while it is looked up.
#[track_caller]
pub(super) fn local_address(core: &Core, address: impl ToAddress) -> io::Result<SocketAddr> {
    match address.to_target()? {
        Target::Address(address) => Ok(address),
        Target::Host(host, port) => {
            let (lookup, answer) = ask(core, host, port);
            let name = format_args!("look up {:?}", answer.about().0);
            let ran = blocking_call(name, || core.scheduler().sockets()?.block_on_lookup(lookup));
            Ok(decode(ran.and_then(|()| answer.take()), answer.about())?[0])
        }
    }
}

pub(super) struct Host(pub(super) String);

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "lookup of {:?}", self.0)
    }
}

pub(super) fn ask(core: &Core, host: String, port: u16) -> (Lookup, Answer<Host, Vec<SocketAddr>>) {
    let resolver = Layer::of(core).settings.resolver.clone();
    call(Host(host), move |system: &(dyn NameService + 'static), Host(host)| {
        let host = if host.is_ascii() { host } else { &to_ascii(host)? };
        let Some(resolver) = resolver else { return system.look_up(host, port) };
        // It sees no loop, whichever thread this is.
        let _scope = Scope::enter(None);
        let ips =
            catch_unwind(AssertUnwindSafe(|| resolver(host))).map_err(|_| io::Error::other("the resolver panicked"));
        Ok(ips??.into_iter().map(|ip| SocketAddr::new(ip, port)).collect())
    })
}

fn to_ascii(host: &str) -> io::Result<String> {
    idna::domain_to_ascii(host).map_err(|_| invalid("it is not a valid international name"))
}

pub(super) fn decode(found: io::Result<Vec<SocketAddr>>, Host(host): &Host) -> io::Result<Vec<SocketAddr>> {
    let addresses = found.and_then(|addresses| match addresses.is_empty() {
        true => Err(io::Error::new(io::ErrorKind::NotFound, "it has no address")),
        false => Ok(addresses),
    });
    addresses.map_err(|error| during(format_args!("look up {host:?}"), error))
}
