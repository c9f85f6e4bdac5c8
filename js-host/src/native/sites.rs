//! Lines of the script, for the loop's diagnostics.

use super::modules::decode_source;
use super::{Exports, Handle, OrThrow, Text};
use crate::diagnose;
use crate::host::Host;
use phaseloop::diagnostics::{Plain, Site, blocking_call};
use phaseloop::embed;
use rquickjs::convert::List;
use rquickjs::{Function, Result, Value};

pub(super) fn install<'js>(exports: &Exports<'js>) -> Result<()> {
    exports.add_unseen("wantsSites", embed::wants_sites)?;
    exports.add_unseen("newSite", |Text(file), line, column, source: Option<Text>| {
        let site = Site::in_script(&file, line, column, source.as_ref().map(|Text(source)| &**source));
        List((Handle::new(site), site.to_string()))
    })?;
    // Not through the loop, where it would show in a trace and take simulated time.
    exports.add_unseen("readForDisplay", |Text(path)| std::fs::read(path).map(|bytes| decode_source(&bytes)).ok())?;
    exports.add_unseen("realDirectory", || OrThrow(std::env::current_dir()))?;
    exports.add_unseen("withSite", |site: Handle<Site>, f: Function<'js>| {
        embed::with_site(*site, || f.call::<_, Value<'js>>(()))
    })?;
    exports.add_unseen("blockingCall", |Text(name), f: Function<'js>| {
        blocking_call(name, || f.call::<_, Value<'js>>(()))
    })?;
    exports.add_unseen("setRunningSite", |site: Handle<Site>| {
        let host = Host::current();
        host.running_site.set(Some(*site));
        host.jobs_at_site.set(0);
        embed::set_running_site(*site);
    })?;
    exports.add_unseen("position", || {
        let (entry, is_job) = Host::current().entry.get();
        List((phaseloop::current_turn() as f64, phaseloop::current_phase().to_string(), entry as f64, is_job))
    })?;
    exports.add_unseen("printNote", |Text(note)| diagnose::print(Plain(&note)))?;
    exports.add_unseen("printStack", |stack: Vec<Handle<Site>>| {
        let frames = String::from_iter(stack.iter().map(|site| format!("\n    {:#}", **site)));
        diagnose::print(format_args!("  the script is now at, or just after:{frames}"));
    })
}
