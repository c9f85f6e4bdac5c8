//! What a script must not get from the real machine while it is simulated.

use super::Exports;
use phaseloop::sim::Simulator;
use rquickjs::Result;
use std::io;
use std::time::UNIX_EPOCH;

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("simulatedDate", || {
        let simulator = Simulator::current()?;
        // A reading of the loop's clock moves it on, so that busy-waiting ends.
        phaseloop::now();
        Some(simulator.system_time().duration_since(UNIX_EPOCH).ok()?.as_secs_f64() * 1000.0)
    })?;
    exports.add("simulatedRandom", || Some((Simulator::current()?.random() >> 11) as f64 / (1u64 << 53) as f64))
}

/// Fails in a simulation.
pub(super) fn refuse(what: &str) -> io::Result<()> {
    Simulator::current().map_or(Ok(()), |simulator| Err(simulator.refuse(what)))
}
