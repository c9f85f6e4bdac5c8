//! From addresses to names.

use super::lookup::LOOKUP;
use phaseloop_core::Request;
use phaseloop_core::internal::{current, during};
use phaseloop_scheduler::internal::call;
use phaseloop_scheduler::{NameService, Site};
use std::io;
use std::net::IpAddr;

/// Finds the name of the host that has an address, as `getnameinfo` does. It always asks the system.
///
/// It fails with `NotFound` if the address has no name, and with `ResourceBusy` if asking again may work. Cancelling it lets go of the loop.
#[doc(alias("getnameinfo", "lookupService"))]
#[track_caller]
pub fn reverse_lookup(ip: impl Into<IpAddr>) -> Request<String> {
    let ip = ip.into();
    find_name("net::reverse_lookup", format!("name of {ip}"), move |names| names.host_name(ip))
}

/// Finds the name of a TCP port, such as `ssh` for 22. A port that has none gives its number. Cancelling it lets go of the loop.
#[track_caller]
pub fn service_name(port: u16) -> Request<String> {
    find_name("net::service_name", format!("name of port {port}"), move |names| names.service_name(port))
}

#[track_caller]
fn find_name(
    caller: &str,
    about: String,
    find: impl FnOnce(&dyn NameService) -> io::Result<String> + Send + 'static,
) -> Request<String> {
    let lookup = call(about, |names: &(dyn NameService + 'static), _: &_| find(names));
    let decode = |found: io::Result<String>, about: &String| {
        found.map_err(|error| during(format_args!("look up the {about}"), error))
    };
    Request::of_call(&current(caller), Site::caller(), &LOOKUP, lookup, decode)
}
