//! Workers and their ports.

use super::convert::or_throw;
use super::{Exports, Family, Handle, scheduling};
use crate::callback::Callback;
use crate::engine::{STACK_SIZE, Serialized};
use crate::host::{Host, Role};
use phaseloop::Worker;
use phaseloop::diagnostics::Site;
use phaseloop::embed;
use phaseloop::worker::{self, Port};
use rquickjs::convert::List;
use rquickjs::{Ctx, FromJs, IntoJs, Result, Value};
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

/// A worker, and its loop's meter once it has started.
struct Thread(Worker<Message>, Arc<OnceLock<embed::IdleMeter>>);

type PortHandle = Handle<Port<Message>>;

/// To a script, a pair of a plain value and the ports that travel with it.
pub(crate) struct Message {
    pub(super) value: Serialized,
    pub(super) ports: Vec<Port<Message>>,
}

impl<'js> FromJs<'js> for Message {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let List((value, ports)): List<(Value<'js>, Vec<PortHandle>)> = List::from_js(ctx, value)?;
        Ok(Self { value: Serialized::new(&value)?, ports: ports.iter().map(|port| Port::clone(port)).collect() })
    }
}

impl<'js> IntoJs<'js> for Message {
    fn into_js(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        List((self.value.to_value(ctx)?, Vec::from_iter(self.ports.into_iter().map(Handle::new)))).into_js(ctx)
    }
}

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("shareAgain", share_again)?;
    exports.add("newChannel", || Vec::from(<[Port<Message>; 2]>::from(worker::channel()).map(Handle::new)))?;
    // As in Node, a message to a closed port is dropped.
    exports.add("post", |port: PortHandle, message: Message| drop(port.post(message)))?;
    exports.add("takeMessage", |port: PortHandle| port.try_recv())?;
    exports.add("watchPort", |port: PortHandle, on_message: Option<Callback>, on_close: Option<Callback>| {
        match on_message {
            Some(on_message) => port.on_message(move |_, message| on_message.call((message,))),
            None => port.stop_listening(),
        }
        on_close.into_iter().for_each(|on_close| port.on_close(move || on_close.call(())));
    })?;
    exports.add("refPort", |port: PortHandle, referenced| port.set_ref(referenced))?;
    exports.add("closePort", |port: PortHandle| port.close())?;

    exports.add("nextThreadId", || Family::current().last_thread_id.fetch_add(1, Ordering::Relaxed) + 1)?;
    exports.add("startWorker", |settings: Message, exited: Callback| or_throw(|| start_worker(settings, exited)))?;
    exports.add("workerPort", |worker: Handle<Thread>| Handle::new(worker.0.0.port().clone()))?;
    exports.add("refWorker", |worker: Handle<Thread>, referenced| worker.0.0.set_ref(referenced))?;
    exports.add("workerTimes", |worker: Handle<Thread>| worker.1.get().map(scheduling::idle_and_active))?;
    exports.add("terminate", |worker: Handle<Thread>| worker.0.0.terminate())
}

fn share_again(buffer: Value<'_>) -> Result<Value<'_>> {
    Serialized::new(&buffer)?.to_value(buffer.ctx())
}

fn start_worker(settings: Message, exited: Callback) -> std::io::Result<Handle<Thread>> {
    let (site, family, meter) = (Site::caller(), Family::current(), Arc::new(OnceLock::new()));
    let its_meter = meter.clone();
    let worker = worker::Builder::new().stack_size(STACK_SIZE).spawn(move |parent| {
        its_meter.get_or_init(embed::idle_meter);
        let start = || Host::start(Role::Worker { settings, parent }, family, STACK_SIZE);
        if let Err(error) = embed::with_site(site, start) {
            // The parent gets it as the worker's error.
            std::panic::resume_unwind(Box::new(error.to_string()));
        }
    })?;
    worker.join().on_done(move |code| exited.finish(code));
    Ok(Handle::new(Thread(worker, meter)))
}
