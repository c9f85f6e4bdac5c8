//! What a script must not get from the real machine while it is simulated.

use super::Exports;
use phaseloop::sim::Simulator;
use rquickjs::Result;
use std::io;
use std::time::{Duration, UNIX_EPOCH};

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("simulatedDate", || {
        let simulator = Simulator::current()?;
        // A reading of the loop's clock moves it on, so that busy-waiting ends.
        phaseloop::now();
        Some(simulator.system_time().duration_since(UNIX_EPOCH).ok()?.as_secs_f64() * 1000.0)
    })?;
    exports.add("simulatedRandom", || Some((Simulator::current()?.random() >> 11) as f64 / (1u64 << 53) as f64))
}

/// Lets virtual time pass for work that blocks the loop. The seed chooses a machine from 16 times as fast as usual to 4 times as slow.
pub(super) fn spend(count: usize, usual_nanos_each: u64) {
    let usual = Duration::from_nanos(usual_nanos_each.saturating_mul(count as u64));
    // Less is lost among the usual pauses, and would only change the numbers that the script draws.
    if let Some(simulator) = (usual >= Duration::from_micros(100)).then(Simulator::current).flatten() {
        simulator.advance(usual / 16 * (1 << (simulator.random() % 7)));
    }
}

/// Fails in a simulation.
pub(super) fn refuse(what: &str) -> io::Result<()> {
    Simulator::current().map_or(Ok(()), |simulator| Err(simulator.refuse(what)))
}
