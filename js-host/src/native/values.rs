//! What only the engine knows about a value.

use super::Exports;
use crate::engine;
use rquickjs::convert::List;
use rquickjs::promise::PromiseState;
use rquickjs::{Ctx, Object, Promise, Proxy, Result, Value};

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("classOf", engine::class_of)?;
    exports.add("takeTrace", take_trace)?;
    exports.add("promiseState", promise_state)?;
    exports.add("proxyParts", proxy_parts)
}

fn take_trace(ctx: Ctx<'_>) -> Value<'_> {
    engine::take_trace(&ctx)
}

fn promise_state<'js>(promise: Promise<'js>) -> Result<List<(&'static str, Value<'js>)>> {
    let state = match promise.state() {
        PromiseState::Pending => "pending",
        PromiseState::Resolved => "fulfilled",
        PromiseState::Rejected => "rejected",
    };
    Ok(List((state, engine::promise_result(&promise)?)))
}

fn proxy_parts<'js>(ctx: Ctx<'js>, proxy: Proxy<'js>) -> Vec<Value<'js>> {
    let null_if_revoked = |part: Result<Object<'js>>| {
        part.map(Into::into).unwrap_or_else(|_| {
            ctx.catch();
            Value::new_null(ctx.clone())
        })
    };
    vec![null_if_revoked(proxy.target()), null_if_revoked(proxy.handler())]
}
