//! Where code comes from: the built-in modules from bytecode, and scripts from their source or the cache.

use super::{Exports, Family, OrThrow, Text};
use crate::engine::Bytecode;
use phaseloop::diagnostics::Site;
use phaseloop::embed;
use rquickjs::context::EvalOptions;
use rquickjs::convert::List;
use rquickjs::{Ctx, Function, Module, Object, Promise, Result, Value};
use std::sync::Arc;

/// The path of each file in `lib`, without `.js`, and its bytecode.
static BUILTINS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/builtins.rs"));

pub(crate) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("loadBuiltin", load_builtin)?;
    exports.add("readSource", read_source)?;
    exports.add("evaluateScript", evaluate_script)?;
    exports.add("evaluateModule", evaluate_module)
}

/// Starts the registry of built-in modules, which needs none but `native`, and asks it for the hooks.
pub(crate) fn load_hooks<'js>(ctx: &Ctx<'js>, native: Object<'js>) -> Result<Object<'js>> {
    let module = Object::new(ctx.clone())?;
    let require_native = ctx.eval::<Function<'js>, _>("(native) => () => native")?.call::<_, Value<'js>>((native,))?;
    load_builtin(ctx.clone(), "internal/registry".into())?.call::<_, ()>((module.clone(), require_native))?;
    module.get::<_, Object<'js>>("exports")?.get::<_, Function<'js>>("builtin")?.call(("internal/hooks",))
}

fn load_builtin(ctx: Ctx<'_>, id: String) -> Result<Function<'_>> {
    let (_, bytecode) = BUILTINS.iter().find(|(known, _)| *known == id).ok_or(rquickjs::Error::new_loading(id))?;
    // SAFETY: the build script wrote it with this version of the engine.
    unsafe { Module::load(ctx, bytecode) }?.eval()?.0.get("default")
}

/// A byte-order mark names the encoding, and is dropped.
pub(crate) fn decode_source(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into()
}

fn read_source(Text(path): Text) -> OrThrow<String> {
    let read = || phaseloop::fs::blocking::read(&path);
    let bytes = if embed::wants_sites() { embed::with_site(Site::in_script(&path, 1, 1, None), read) } else { read() };
    OrThrow(bytes.map(|bytes| decode_source(&bytes)))
}

/// Without a cache, or to learn what is wrong with the source, the caller compiles it.
pub(super) fn cached(is_module: bool, name: &str, source: &str) -> Option<Arc<Bytecode>> {
    Family::current().code_cache.as_ref()?.get(is_module, name, source)
}

fn evaluate_script(ctx: Ctx<'_>, Text(source): Text, Text(filename): Text) -> Result<Value<'_>> {
    if let Some(bytecode) = cached(false, &filename, &source) {
        return bytecode.run_script(&ctx);
    }
    let mut options = EvalOptions::default();
    (options.strict, options.filename) = (false, Some(filename));
    ctx.eval_with_options(source, options)
}

/// Runs a module that no other has asked for. Gives the promise of its end, and its namespace.
fn evaluate_module<'js>(
    ctx: Ctx<'js>,
    Text(name): Text,
    Text(source): Text,
) -> Result<List<(Promise<'js>, Object<'js>)>> {
    let (module, promise) = Module::declare(ctx, name, source)?.eval()?;
    Ok(List((promise, module.namespace()?)))
}
