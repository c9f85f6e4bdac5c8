//! Code that is compiled apart from the engine that runs it. So a run goes the same way whether or not it was the one to compile.

use super::{STACK_SIZE, new_runtime, returned};
use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::{Context, Ctx, Error, Module, Result, Value, WriteOptions, qjs};
use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::CString;
use std::rc::Rc;
use std::{slice, thread};

pub(crate) struct Bytecode {
    bytes: Vec<u8>,
    /// Each import's specifier and its `type`, which the bytes do not keep.
    pub(crate) imports: HashMap<String, Option<String>>,
}

impl Bytecode {
    /// On a thread of its own, so that the result does not depend on how much stack the caller has left.
    pub(crate) fn compile(is_module: bool, name: &str, source: &str) -> Option<Self> {
        let (compiler, work) =
            (thread::Builder::new().stack_size(STACK_SIZE), || Self::compile_here(is_module, name, source));
        thread::scope(|scope| compiler.spawn_scoped(scope, work).ok()?.join().ok()?)
    }

    fn compile_here(is_module: bool, name: &str, source: &str) -> Option<Self> {
        let (runtime, imports) = (new_runtime(STACK_SIZE).ok()?, EmptyImports::default());
        runtime.set_loader(imports.clone(), imports.clone());
        let bytes = Context::full(&runtime).ok()?.with(|ctx| match is_module {
            true => Module::declare(ctx, name, source)?.write(WriteOptions::default()),
            false => compile_script(&ctx, name, source),
        });
        Some(Self { bytes: bytes.ok()?, imports: imports.0.take() })
    }

    /// # Safety
    /// The engine asks for its imports meanwhile, and none may fail. It would free this module, to which they may point.
    pub(crate) unsafe fn load_module<'js>(&self, ctx: &Ctx<'js>) -> Result<Module<'js>> {
        // SAFETY: this engine wrote the bytes, and it copies what it needs of them. The rest is the caller's promise.
        unsafe { Module::load(ctx.clone(), &self.bytes) }
    }

    pub(crate) fn run_script<'js>(&self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        let (context, bytes) = (ctx.as_raw().as_ptr(), &self.bytes);
        // SAFETY: as above. Running the function consumes the reference that reading has given.
        unsafe {
            let function =
                qjs::JS_ReadObject(context, bytes.as_ptr(), bytes.len() as _, qjs::JS_READ_OBJ_BYTECODE as _);
            returned(
                ctx,
                if qjs::JS_IsException(function) { function } else { qjs::JS_EvalFunction(context, function) },
            )
        }
    }
}

fn compile_script(ctx: &Ctx<'_>, name: &str, source: &str) -> Result<Vec<u8>> {
    let (context, name, ended, mut len) = (ctx.as_raw().as_ptr(), CString::new(name)?, format!("{source}\0"), 0);
    let flags = (qjs::JS_EVAL_TYPE_GLOBAL | qjs::JS_EVAL_FLAG_COMPILE_ONLY) as _;
    // SAFETY: a zero follows the source, as the engine requires. Unless it fails, it gives `len` bytes, which are copied and freed.
    unsafe {
        let function =
            returned(ctx, qjs::JS_Eval(context, ended.as_ptr().cast(), source.len() as _, name.as_ptr(), flags))?;
        let written = qjs::JS_WriteObject(context, &mut len, function.as_raw(), qjs::JS_WRITE_OBJ_BYTECODE as _);
        let bytes = (!written.is_null()).then(|| slice::from_raw_parts(written, len as usize).to_vec());
        qjs::js_free(context, written.cast());
        bytes.ok_or(Error::Exception)
    }
}

/// Compiling a module loads its imports, but does not look at what they export.
#[derive(Clone, Default)]
struct EmptyImports(Rc<RefCell<HashMap<String, Option<String>>>>);

impl Resolver for EmptyImports {
    fn resolve<'js>(
        &mut self,
        _: &Ctx<'js>,
        _: &str,
        specifier: &str,
        attributes: Option<ImportAttributes<'js>>,
    ) -> Result<String> {
        self.0.borrow_mut().insert(specifier.into(), import_type(attributes)?);
        Ok("empty".into())
    }
}

impl Loader for EmptyImports {
    fn load<'js>(&mut self, ctx: &Ctx<'js>, name: &str, _: Option<ImportAttributes<'js>>) -> Result<Module<'js>> {
        Module::declare(ctx.clone(), name, "")
    }
}

pub(crate) fn import_type(attributes: Option<ImportAttributes<'_>>) -> Result<Option<String>> {
    attributes.map_or(Ok(None), |attributes| attributes.get_type())
}
