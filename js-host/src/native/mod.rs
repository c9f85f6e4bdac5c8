//! The functions that `lib/native.d.ts` declares.

mod atomics;
mod broadcast;
mod child;
mod compression;
mod convert;
mod crypto;
mod datagram;
pub(crate) mod embedded;
mod environment;
mod failure;
mod family;
mod files;
mod frames;
mod handle;
mod http;
mod imports;
pub(crate) mod modules;
mod packages;
mod ports;
mod process;
mod scheduling;
mod simulation;
mod sites;
mod sockets;
mod stream;
mod system;
mod tally;
mod text;
mod url;
mod values;
mod watching;

pub(crate) use convert::{Js, OrThrow, Text, ToJs};
pub(crate) use failure::Failure;
pub(crate) use family::Family;
pub(crate) use files::reserve_standard_files;
pub(crate) use frames::Frame;
pub(crate) use handle::Handle;
pub(crate) use imports::Imports;
pub(crate) use ports::Message;
pub(crate) use tally::{Sort, Tally};

use crate::engine;
use rquickjs::function::{IntoJsFunc, ParamRequirement, Params};
use rquickjs::{Ctx, Function, Object, Result, Value};

/// What these functions keep for one thread.
#[derive(Default)]
pub(crate) struct State {
    files: files::Table,
    pub(crate) resources: tally::Resources,
    resolvers: std::cell::OnceCell<packages::Resolvers>,
    imports: imports::CachedImports,
    pub(crate) frames: frames::Frames,
}

pub(crate) fn exports<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    let exports = Exports(Object::new(ctx.clone())?);
    let parts = [
        atomics::install,
        broadcast::install,
        child::install,
        compression::install,
        crypto::install,
        datagram::install,
        environment::install,
        failure::install,
        files::install,
        frames::install,
        http::install,
        modules::install,
        packages::install,
        ports::install,
        process::install,
        scheduling::install,
        simulation::install,
        sites::install,
        sockets::install,
        stream::install,
        system::install,
        tally::install,
        text::install,
        url::install,
        values::install,
        watching::install,
    ];
    parts.into_iter().try_for_each(|install| install(&exports)).map(|()| exports.0)
}

pub(crate) struct Exports<'js>(Object<'js>);

impl<'js> Exports<'js> {
    pub(crate) fn add<P>(&self, name: &str, function: impl IntoJsFunc<'js, P> + 'js) -> Result<()> {
        self.add_unseen(name, UnlessStopped(function))
    }

    /// For a function that only diagnostics call. A simulation does not count it as a step, so they change no run.
    fn add_unseen<P>(&self, name: &str, function: impl IntoJsFunc<'js, P> + 'js) -> Result<()> {
        self.0.set(name, Function::new(self.0.ctx().clone(), function)?)
    }
}

/// The engine swallows an interruption in a few places, such as the executor of a promise. A script that runs on after
/// its exit can then still have no effect.
struct UnlessStopped<F>(F);

impl<'js, P, F: IntoJsFunc<'js, P>> IntoJsFunc<'js, P> for UnlessStopped<F> {
    fn param_requirements() -> ParamRequirement {
        F::param_requirements()
    }

    fn call<'a>(&self, params: Params<'a, 'js>) -> Result<Value<'js>> {
        if phaseloop::embed::is_stopping() { Err(engine::interrupt(params.ctx())) } else { self.0.call(params) }
    }
}
