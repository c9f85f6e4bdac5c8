//! Lines of the script, for the loop's diagnostics.

use super::{Exports, Handle, Text};
use crate::diagnose;
use crate::host::Host;
use phaseloop::diagnostics::{Plain, Site, blocking_call};
use phaseloop::embed;
use rquickjs::convert::List;
use rquickjs::{Function, Result, Value};

pub(super) fn install<'js>(exports: &Exports<'js>) -> Result<()> {
    exports.add("wantsSites", embed::wants_sites)?;
    exports.add("newSite", |Text(file), line, column, source: Option<Text>| {
        let site = Site::in_script(&file, line, column, source.as_ref().map(|Text(source)| &**source));
        List((Handle::new(site), site.to_string()))
    })?;
    exports.add("withSite", |site: Handle<Site>, f: Function<'js>| {
        embed::with_site(*site, || f.call::<_, Value<'js>>(()))
    })?;
    exports.add("blockingCall", |Text(name), f: Function<'js>| blocking_call(name, || f.call::<_, Value<'js>>(())))?;
    exports.add("setRunningSite", |site: Handle<Site>| {
        let host = Host::current();
        host.running_site.set(Some(*site));
        host.jobs_at_site.set(0);
        embed::set_running_site(*site);
    })?;
    exports.add("position", || {
        let (entry, is_job) = Host::current().entry.get();
        List((phaseloop::current_turn() as f64, phaseloop::current_phase().to_string(), entry as f64, is_job))
    })?;
    exports.add("printNote", |Text(note)| diagnose::print(Plain(&note)))?;
    exports.add("printStack", |stack: Vec<Handle<Site>>| {
        let frames = String::from_iter(stack.iter().map(|site| format!("\n    {:#}", **site)));
        diagnose::print(format_args!("  the script is now at, or just after:{frames}"));
    })
}
