//! The names that a world knows.

use phaseloop_scheduler::NameService;
use std::collections::BTreeMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

#[derive(Clone, Default)]
pub(crate) struct Hosts(pub(crate) BTreeMap<String, Vec<IpAddr>>);

impl NameService for Hosts {
    fn look_up(&self, host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
        let ips = match (self.0.get(&host.to_ascii_lowercase()), host.eq_ignore_ascii_case("localhost")) {
            (Some(ips), _) => ips.clone(),
            (None, true) => vec![Ipv4Addr::LOCALHOST.into()],
            (None, false) => return Err(io::Error::new(io::ErrorKind::NotFound, "the simulator has no such host")),
        };
        Ok(ips.into_iter().map(|ip| SocketAddr::new(ip, port)).collect())
    }

    fn host_name(&self, ip: IpAddr) -> io::Result<String> {
        let named = self.0.iter().find(|(_, ips)| ips.contains(&ip)).map(|(name, _)| name.clone());
        let named = named.or_else(|| (ip == Ipv4Addr::LOCALHOST).then(|| "localhost".into()));
        named.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "the simulator has no host with that address"))
    }
}
