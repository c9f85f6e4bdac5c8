//! The engine's way to the modules that others import, which `module/esm` finds.

use super::Text;
use super::modules::cached;
use crate::engine::{self, import_type};
use crate::host::Host;
use rquickjs::convert::List;
use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::{Ctx, Module, Object, Result, Value};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;

/// An empty module that stands in for an import which has failed.
const STAND_IN: &str = "phaseloop:missing";

pub(crate) struct Imports;

/// The engine asks for each import of a cached module twice: as it reads the module, and as it links it.
#[derive(Default)]
pub(super) struct CachedImports {
    /// By importer and specifier, until the second time.
    unlinked: RefCell<HashMap<(String, String), Import>>,
    is_reading: Cell<bool>,
}

#[derive(Clone, Default)]
struct Import {
    kind: Option<String>,
    name: Option<String>,
}

impl CachedImports {
    /// A failure is kept from the engine the first time, since it cannot cope with it then. It comes again the second time.
    fn unless_reading<T>(&self, ctx: &Ctx<'_>, result: Result<T>, stand_in: impl FnOnce() -> Result<T>) -> Result<T> {
        if result.is_ok() || !self.is_reading.get() {
            return result;
        }
        drop((ctx.catch(), engine::take_trace(ctx)));
        stand_in()
    }
}

impl Resolver for Imports {
    fn resolve<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        base: &str,
        specifier: &str,
        attributes: Option<ImportAttributes<'js>>,
    ) -> Result<String> {
        let (host, key) = (Host::current(), (base.into(), specifier.into()));
        let imports = &host.state.imports;
        let Import { kind, name } = imports.unlinked.borrow().get(&key).cloned().unwrap_or_default();
        let kind = import_type(attributes)?.or(kind);
        let ask = || host.hook(ctx, "resolveImport", (specifier, base, kind.clone())).map(|Text(name)| name);
        let found = name.map_or_else(ask, Ok).inspect(|name| {
            let unlinked = &mut *imports.unlinked.borrow_mut();
            match imports.is_reading.get() {
                true => unlinked.insert(key, Import { kind: kind.clone(), name: Some(name.clone()) }),
                false => unlinked.remove(&key),
            };
        });
        imports.unless_reading(ctx, found, || Ok(STAND_IN.into()))
    }
}

impl Loader for Imports {
    fn load<'js>(&mut self, ctx: &Ctx<'js>, name: &str, _: Option<ImportAttributes<'js>>) -> Result<Module<'js>> {
        let (host, stand_in) = (Host::current(), || Module::declare(ctx.clone(), STAND_IN, ""));
        if name == STAND_IN {
            stand_in()
        } else {
            host.state.imports.unless_reading(ctx, load(ctx, &host, name), stand_in)
        }
    }
}

fn load<'js>(ctx: &Ctx<'js>, host: &Host, name: &str) -> Result<Module<'js>> {
    let List((Text(source), meta)): List<(Text, Object<'js>)> = host.hook(ctx, "loadImport", (name,))?;
    let module = match cached(true, name, &source) {
        None => Module::declare(ctx.clone(), name, source)?,
        Some(bytecode) => {
            let CachedImports { unlinked, is_reading } = &host.state.imports;
            for (specifier, kind) in bytecode.imports.clone() {
                unlinked.borrow_mut().insert((name.into(), specifier), Import { kind, name: None });
            }
            let was_reading = is_reading.replace(true);
            // SAFETY: while that is set, an import that fails gets a stand-in.
            let module = unsafe { bytecode.load_module(ctx) };
            is_reading.set(was_reading);
            module?
        }
    };
    for entry in meta.props::<String, Value<'js>>() {
        let (key, value) = entry?;
        module.meta()?.set(key, value)?;
    }
    Ok(module)
}
