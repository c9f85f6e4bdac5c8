//! What a script engine needs from the loop.

pub use crate::engine::Engine;
pub use crate::idle::IdleMeter;

use crate::callback::Callback;
use crate::state::current;
use phaseloop_scheduler::Site;
use phaseloop_scheduler::internal::SiteScope;

/// Gives the current loop an engine, in place of any other. A worker's loop starts with none.
#[track_caller]
pub fn set_engine(engine: impl Engine) {
    current::get("set_engine").set_engine(engine);
}

/// Says that the running callback threw an exception, which the script has handled. The loop then carries on as Node does.
///
/// That is one more turn in any case, and then:
///
/// | Thrower | What follows |
/// |---|---|
/// | The main script, a microtask or a job | The drain, as usual |
/// | A tick | The next callback. The rest of the drain waits for that one's |
/// | The last timer of a delay | The drain, as usual |
/// | A port's callback, or a tick of its | The next port, with no drain. The other messages wait a turn |
/// | The last immediate | The next batch of immediates, with no drain |
/// | Any other callback | The next callback, with no drain. The check phase opens with one |
#[track_caller]
pub fn callback_threw() {
    let core = current::get("callback_threw");
    core.in_check_phase(Callback::new(Site::caller(), || ()));
    core.run.threw.set(true);
}

/// Runs `f` among the next close callbacks, which run newest first. It is for a handle of your own.
#[track_caller]
pub fn queue_close_callback(f: impl FnOnce() + 'static) {
    current::get("queue_close_callback").in_close_phase(Callback::of_user(f));
}

/// Whether the run is to end when this callback returns. An engine can ask now and then, and interrupt its script.
///
/// Outside a loop it is `false`. It also answers [`Remote::holders`](crate::Remote::holders), so that a script which never
/// returns can be asked.
pub fn is_stopping() -> bool {
    current::try_get().is_some_and(|core| core.is_stopping())
}

/// Calls `f`. All that it schedules or opens is said to come from `site`, so that reports point into a script.
pub fn with_site<T>(site: Site, f: impl FnOnce() -> T) -> T {
    let _scope = SiteScope::enter(Some(site));
    f()
}

/// Says that the rest of the running callback or engine job was scheduled at `site`.
pub fn set_running_site(site: Site) {
    current::try_get().iter().flat_map(|core| &core.observation).for_each(|observation| observation.relabel(site));
}

/// The current loop's meter, for Node's `eventLoopUtilization`. It counts from the first call.
#[track_caller]
pub fn idle_meter() -> IdleMeter {
    let core = current::get("idle_meter");
    core.idle_meter.get_or_init(|| IdleMeter::new(core.now())).clone()
}

/// Whether any of the current loop's diagnostics is on. If not, finding a script's sites is a waste.
pub fn wants_sites() -> bool {
    current::try_get().is_some_and(|core| core.observation.is_some())
}
