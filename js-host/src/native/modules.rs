//! Where code comes from: the built-in modules from bytecode, and imports from what `module/esm` says.

use super::{Exports, Family, OrThrow, Text};
use crate::engine::{Bytecode, import_type};
use crate::host::Host;
use phaseloop::diagnostics::Site;
use phaseloop::embed;
use rquickjs::context::EvalOptions;
use rquickjs::convert::List;
use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::{Ctx, Function, Module, Object, Promise, Result, Value};
use std::cell::RefCell;
use std::collections::HashMap;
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
fn cached(is_module: bool, name: &str, source: &str) -> Option<Arc<Bytecode>> {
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

pub(crate) struct Imports;

/// The imports of the modules that came from the cache. The engine asks for each twice, and does not know their types.
#[derive(Default)]
pub(super) struct Resolved(RefCell<HashMap<String, Importer>>);

struct Importer {
    bytecode: Arc<Bytecode>,
    names: HashMap<String, String>,
}

impl Resolver for Imports {
    fn resolve<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        base: &str,
        specifier: &str,
        attributes: Option<ImportAttributes<'js>>,
    ) -> Result<String> {
        let (host, mut kind) = (Host::current(), import_type(attributes)?);
        let importers = &host.state.imports.0;
        if let Some(Importer { bytecode, names }) = importers.borrow_mut().get_mut(base) {
            if let Some(name) = names.remove(specifier) {
                return Ok(name);
            }
            kind = kind.or_else(|| bytecode.import_types.get(specifier).cloned());
        }
        let Text(name) = host.hook(ctx, "resolveImport", (specifier, base, kind))?;
        importers.borrow_mut().get_mut(base).map(|importer| importer.names.insert(specifier.into(), name.clone()));
        Ok(name)
    }
}

impl Loader for Imports {
    fn load<'js>(&mut self, ctx: &Ctx<'js>, name: &str, _: Option<ImportAttributes<'js>>) -> Result<Module<'js>> {
        let List((Text(source), meta)): List<(Text, Object<'js>)> = Host::current().hook(ctx, "loadImport", (name,))?;
        let module = match cached(true, name, &source) {
            Some(bytecode) => {
                let importer = Importer { bytecode: bytecode.clone(), names: HashMap::new() };
                Host::current().state.imports.0.borrow_mut().insert(name.into(), importer);
                bytecode.load_module(ctx)?
            }
            None => Module::declare(ctx.clone(), name, source)?,
        };
        for entry in meta.props::<String, Value<'js>>() {
            let (key, value) = entry?;
            module.meta()?.set(key, value)?;
        }
        Ok(module)
    }
}
