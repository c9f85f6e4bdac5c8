//! The calls into QuickJS that rquickjs has no safe form of.

mod bytecode;
mod bytes;
mod serial;
mod shared_memory;

pub(crate) use bytecode::{Bytecode, import_type};
pub(crate) use bytes::Bytes;
pub(crate) use serial::Serialized;
pub(crate) use shared_memory::share_memory;

use rquickjs::{Context, Ctx, Error, Exception, Promise, Result, Runtime, Value, qjs};
use std::ffi::{c_int, c_void};
use std::mem::transmute;
use std::{ptr, slice};

/// The most stack that an engine can use. A script then goes about as many calls deep as in Node.
pub(crate) const STACK_SIZE: usize = 8 << 20;

type LookUp = fn(&Ctx<'_>) -> bool;
type PromiseListener = for<'js> fn(&Ctx<'js>, qjs::JSPromiseHookType, Value<'js>) -> Result<()>;

/// Takes a value that the engine has just returned, or its exception.
///
/// # Safety
/// `raw` must be a reference that the caller owns, to a value of this context.
unsafe fn returned<'js>(ctx: &Ctx<'js>, raw: qjs::JSValue) -> Result<Value<'js>> {
    // SAFETY: the caller's promise.
    let value = unsafe { Value::from_raw(ctx.clone(), raw) };
    if value.is_exception() { Err(Error::Exception) } else { Ok(value) }
}

/// An engine for a thread that has this much stack.
pub(crate) fn new_runtime(stack_size: usize) -> Result<Runtime> {
    // The rest is for native functions, which the engine does not check.
    Runtime::new().inspect(|runtime| runtime.set_max_stack_size(stack_size.min(STACK_SIZE) / 4 * 3))
}

/// Runs the oldest promise job, if there is one.
pub(crate) fn run_job(ctx: &Ctx<'_>) -> Result<()> {
    // SAFETY: the context is live, and is the only one of its runtime, so the one that is reported needs no care.
    let outcome = unsafe { qjs::JS_ExecutePendingJob(qjs::JS_GetRuntime(ctx.as_raw().as_ptr()), &mut ptr::null_mut()) };
    if outcome < 0 { Err(Error::Exception) } else { Ok(()) }
}

/// Takes the frames that the engine noted at the first throw or `new Error` since the last `catch`.
pub(crate) fn take_trace<'js>(ctx: &Ctx<'js>) -> Value<'js> {
    const TAKE_BACK_TRACE: i32 = 2;
    let mut trace = qjs::JS_UNDEFINED;
    // SAFETY: that command takes a context, and a place to which it moves a value of that context.
    unsafe {
        qjs::js_std_cmd(TAKE_BACK_TRACE, ctx.as_raw().as_ptr(), &raw mut trace);
        Value::from_raw(ctx.clone(), trace)
    }
}

/// Has the engine call `look_up` now and then, which says whether to end the script. It may run script code, so the handler has to be one that can nest.
pub(crate) fn on_interrupt(context: &Context, look_up: LookUp) {
    unsafe extern "C" fn handler(context: *mut qjs::JSContext, look_up: *mut c_void) -> c_int {
        // SAFETY: the engine passes the context in which this thread is running a script, and the pointer from below.
        unsafe {
            transmute::<*mut c_void, LookUp>(look_up)(&Ctx::from_raw(ptr::NonNull::new_unchecked(context))).into()
        }
    }
    // SAFETY: the runtime is live, and a function lasts for ever.
    unsafe { qjs::JS_SetInterruptHandler(context.get_runtime_ptr(), Some(handler), look_up as *mut c_void) };
}

/// Has the engine tell `listener` of promises from now on.
pub(crate) fn follow_promises(ctx: &Ctx<'_>, listener: PromiseListener) {
    unsafe extern "C" fn hook(
        context: *mut qjs::JSContext,
        event: qjs::JSPromiseHookType,
        promise: qjs::JSValue,
        _: qjs::JSValue,
        listener: *mut c_void,
    ) {
        // SAFETY: the engine passes the context in which this thread is running a script, a value of that, and the pointer from below.
        let (ctx, promise, listener) = unsafe {
            let ctx = Ctx::from_raw(ptr::NonNull::new_unchecked(context));
            (
                ctx.clone(),
                Value::from_raw(ctx, qjs::JS_DupValue(context, promise)),
                transmute::<*mut c_void, PromiseListener>(listener),
            )
        };
        // It fails only if the stack has run out or the script is being stopped, and the engine will meet either again.
        if listener(&ctx, event, promise).is_err() {
            ctx.catch();
        }
    }
    // SAFETY: the runtime is live, and a function lasts for ever.
    unsafe { qjs::JS_SetPromiseHook(qjs::JS_GetRuntime(ctx.as_raw().as_ptr()), Some(hook), listener as *mut c_void) };
}

/// Throws what no `catch` or `finally` sees.
pub(crate) fn interrupt(ctx: &Ctx<'_>) -> Error {
    Exception::throw_internal(ctx, "the script has been stopped");
    let error = ctx.catch();
    // SAFETY: both are live, and the value is only borrowed.
    unsafe { qjs::JS_SetUncatchableError(ctx.as_raw().as_ptr(), error.as_raw()) };
    ctx.throw(error)
}

/// The name of an object's class, or an empty string.
pub(crate) fn class_of<'js>(ctx: Ctx<'js>, value: Value<'js>) -> Result<Value<'js>> {
    // The engine calls this one "Object", as it does a proxy.
    const MODULE_NAMESPACE: qjs::JSClassID = 11;
    // SAFETY: the value is live.
    let class = unsafe { qjs::JS_GetClassID(value.as_raw()) };
    let ours = [(!value.is_object(), ""), (value.is_proxy(), "Proxy"), (class == MODULE_NAMESPACE, "Module")];
    if let Some((_, name)) = ours.into_iter().find(|&(applies, _)| applies) {
        return rquickjs::String::from_str(ctx, name).map(Into::into);
    }
    let context = ctx.as_raw().as_ptr();
    // SAFETY: the class of a live object is registered. The atom is ours to free, and the string to keep.
    unsafe {
        let atom = qjs::JS_GetClassName(qjs::JS_GetRuntime(context), class);
        let name = qjs::JS_AtomToString(context, atom);
        qjs::JS_FreeAtom(context, atom);
        returned(&ctx, name)
    }
}

/// A promise's value or reason. Looking does not count as handling it.
pub(crate) fn promise_result<'js>(promise: &Promise<'js>) -> Result<Value<'js>> {
    // SAFETY: the promise is live, and the engine gives a new reference.
    unsafe { returned(promise.ctx(), qjs::JS_PromiseResult(promise.ctx().as_raw().as_ptr(), promise.as_raw())) }
}

/// The units of a string, lone surrogates included.
pub(crate) fn to_utf16(text: &rquickjs::String<'_>) -> Result<Vec<u16>> {
    let (context, mut len) = (text.ctx().as_raw().as_ptr(), 0);
    // SAFETY: the string is live. The engine gives `len` units or null, and they are copied before they are freed.
    unsafe {
        let units = qjs::JS_ToCStringLenUTF16(context, &mut len, text.as_raw());
        if units.is_null() {
            return Err(Error::Exception);
        }
        let copy = slice::from_raw_parts(units, len as usize).to_vec();
        qjs::JS_FreeCStringUTF16(context, units);
        Ok(copy)
    }
}

pub(crate) fn from_utf16<'js>(ctx: &Ctx<'js>, units: &[u16]) -> Result<Value<'js>> {
    // SAFETY: the engine copies that many units.
    unsafe { returned(ctx, qjs::JS_NewStringUTF16(ctx.as_raw().as_ptr(), units.as_ptr(), units.len() as _)) }
}

/// What the engine holds once it has collected its cycles, and how much of that is in buffers.
pub(crate) fn heap_bytes(ctx: Ctx<'_>) -> Vec<f64> {
    ctx.run_gc();
    // SAFETY: the runtime is live, and the report is plain numbers, which it fills in.
    let usage = unsafe {
        let mut usage: qjs::JSMemoryUsage = std::mem::zeroed();
        qjs::JS_ComputeMemoryUsage(qjs::JS_GetRuntime(ctx.as_raw().as_ptr()), &mut usage);
        usage
    };
    // What the allocator has handed out varies from run to run, so this counts what was asked for.
    vec![usage.memory_used_size as f64, usage.binary_object_size as f64]
}
