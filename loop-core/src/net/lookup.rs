//! From names to addresses.

use super::ToAddress;
use super::address::sealed::Target;
use crate::diagnostics::{Site, blocking_call};
use crate::error::during;
use crate::queues::callback::Callback;
use crate::request::Request;
use crate::run::current;
use crate::run::state::Core;
use crate::scheduler::{Control, Lookup, Op, Reply};
use std::io;
use std::net::SocketAddr;

/// Finds the addresses of a host, best first, as `getaddrinfo` does. There is at least one.
///
/// Lookups have threads of their own, so slow ones cannot starve file calls or jobs.
#[track_caller]
pub fn lookup(host: impl ToAddress) -> Request<Vec<SocketAddr>> {
    let (core, site) = (current::get("net::lookup"), Site::caller());
    match host.to_target() {
        Err(error) => Request::failed(core.id, site, error),
        Ok(Target::Host(host, port)) => {
            Request::submit(&core, site, Op::Lookup(core.lookup(&host, port)), move |result| decode(&host, result))
        }
        Ok(Target::Address(address)) => {
            let (request, settler) = Request::pending(core.id);
            core.pending.push(Callback::new(site, move || settler.settle(Ok(vec![address]))));
            request
        }
    }
}

pub(super) fn decode(host: &str, result: io::Result<Reply>) -> io::Result<Vec<SocketAddr>> {
    let addresses = result.and_then(Reply::into_addresses).and_then(|addresses| match addresses.is_empty() {
        true => Err(io::Error::new(io::ErrorKind::NotFound, "it has no address")),
        false => Ok(addresses),
    });
    addresses.map_err(|error| during(format_args!("look up {host:?}"), error))
}

impl Core {
    pub(super) fn lookup(&self, host: &str, port: u16) -> Lookup {
        Lookup { host: host.into(), port, resolver: self.config.resolver.clone() }
    }

    /// The address to bind. A name blocks the loop while it is looked up.
    #[track_caller]
    pub(super) fn local_address(&self, address: impl ToAddress) -> io::Result<SocketAddr> {
        match address.to_target()? {
            Target::Address(address) => Ok(address),
            Target::Host(host, port) => {
                let result = blocking_call(format_args!("look up {host:?}"), || match &self.config.resolver {
                    Some(resolver) => resolver.resolve(&host, port).map(Reply::Addresses),
                    None => self.scheduler().control(Control::Lookup(&host, port)),
                });
                Ok(decode(&host, result)?[0])
            }
        }
    }
}
