//! This process: its end, its signals and its surroundings.

use super::convert::{OrThrow, Word, or_throw};
use super::{Exports, Family, Handle, simulation};
use crate::callback::Callback;
use crate::host::Host;
use crate::{diagnose, engine, lock};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::signal as system_signal;
use nix::sys::stat::{Mode, mode_t, umask};
use nix::sys::time::TimeValLike;
use nix::unistd::{self, Pid};
use phaseloop::fs::blocking;
use phaseloop::process;
use phaseloop::signal::{self, Signals};
use rquickjs::convert::List;
use rquickjs::{Ctx, Result, Value};
use std::env;

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("exit", |ctx: Ctx<'_>, code| -> Result<()> {
        phaseloop::exit(code);
        Err(engine::interrupt(&ctx))
    })?;
    exports.add("onBeforeExit", |callback: Callback| phaseloop::on_before_exit(move || callback.call(())))?;
    exports.add("onExit", |callback: Callback| phaseloop::on_exit(move || callback.call(())))?;
    exports.add("runJobs", |ctx: Ctx<'_>| ctx.drain_jobs().or_else(|error| Err(ctx.throw(error.into_value(&ctx)?))))?;
    exports.add("judgeRejections", |ctx: Ctx<'_>| Host::current().judge_rejections(&ctx))?;
    exports.add("forgetLateHandler", |promise: Value<'_>| Host::current().forget_late_handler(promise))?;

    exports.add("signalNumbers", || {
        Vec::from_iter(system_signal::Signal::iterator().map(|signal| List((signal.as_str(), signal as i32))))
    })?;
    exports.add("listenFor", |name: String, heard: Callback| {
        or_throw(|| {
            let signals = signal::listen([name.parse()?])?;
            signals.on_signal(move |_, signal| {
                diagnose::note_heard(signal);
                heard.call(());
            });
            diagnose::note_listening(name.clone(), true);
            Ok(Handle::new((signals, name)))
        })
    })?;
    exports.add("stopListeningFor", |listener: Handle<(Signals, String)>| {
        let (signals, name) = &*listener;
        signals.close();
        diagnose::note_listening(name.clone(), false);
    })?;
    exports.add("kill", kill)?;

    exports.add("version", || env!("CARGO_PKG_VERSION"))?;
    exports.add("platform", || List((env::consts::OS, env::consts::ARCH)))?;
    exports.add("processIds", || vec![unistd::getpid().as_raw(), unistd::getppid().as_raw()])?;
    exports.add("userIds", || -> Vec<u32> {
        vec![unistd::getuid().into(), unistd::geteuid().into(), unistd::getgid().into(), unistd::getegid().into()]
    })?;
    exports.add("executable", || OrThrow(env::current_exe()))?;
    exports.add("cwd", || OrThrow(blocking::canonicalize(".")))?;
    exports.add("chdir", |dir: Word| OrThrow(blocking::set_current_dir(dir)))?;
    exports.add("umask", set_umask)?;
    exports.add("cpuTime", || {
        let usage = getrusage(UsageWho::RUSAGE_SELF).ok()?;
        Some(Vec::from([usage.user_time(), usage.system_time()].map(|time| time.num_microseconds() as f64)))
    })
}

/// Gives the previous one.
fn set_umask(mask: mode_t) -> mode_t {
    match phaseloop::sim::Simulator::current() {
        Some(_) => lock(&Family::current().umask).replace(mask).unwrap_or(0o022),
        None => umask(Mode::from_bits_truncate(mask)).bits(),
    }
}

/// The loop has no call for our own group, for all processes, or for signal 0, which only asks whether a process exists.
fn kill(pid: i32, number: i32) -> OrThrow<()> {
    or_throw(|| {
        let signal = (number != 0).then(|| system_signal::Signal::try_from(number)).transpose()?;
        match (pid, signal) {
            (1.., Some(signal)) => process::kill(pid.unsigned_abs(), signal.as_str().parse()?),
            (..=-2, Some(signal)) => match process::kill_group(pid.unsigned_abs(), signal.as_str().parse()?)? {
                true => Ok(()),
                false => Err(nix::errno::Errno::ESRCH.into()),
            },
            _ => simulation::refuse("other processes")
                .and_then(|()| Ok(system_signal::kill(Pid::from_raw(pid), signal)?)),
        }
    })
}
