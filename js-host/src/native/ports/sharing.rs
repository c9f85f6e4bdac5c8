//! What threads have in common: broadcast channels, environments and memory.

use super::Message;
use crate::engine::Serialized;
use crate::lock;
use crate::native::{Exports, Handle, Text};
use phaseloop::worker::{self, Port};
use rquickjs::convert::List;
use rquickjs::{Result, Value};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

static MEMBERS: Mutex<Vec<Arc<Member>>> = Mutex::new(Vec::new());
/// By the thread that first shared each.
static ENVIRONMENTS: Mutex<BTreeMap<u32, Vec<(String, String)>>> = Mutex::new(BTreeMap::new());

/// A `BroadcastChannel`.
struct Member {
    name: String,
    /// The other end of the port on which it receives.
    port: Port<Message>,
}

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("joinBroadcast", |Text(name)| {
        let (port, receiving): (_, Port<Message>) = worker::channel();
        let member = Arc::new(Member { name, port });
        open_members().push(member.clone());
        List((Handle::new(member), Handle::new(receiving)))
    })?;
    exports.add("broadcast", broadcast)?;
    exports.add("sharedVariables", |environment: u32| {
        Vec::from_iter(lock(&ENVIRONMENTS).entry(environment).or_default().iter().cloned().map(List))
    })?;
    exports.add("setSharedVariable", set_variable)?;
    exports.add("shareAgain", share_again)
}

pub(super) fn forget() {
    lock(&MEMBERS).clear();
    lock(&ENVIRONMENTS).clear();
}

fn open_members() -> MutexGuard<'static, Vec<Arc<Member>>> {
    let mut members = lock(&MEMBERS);
    members.retain(|member| !member.port.is_closed());
    members
}

fn broadcast(from: Handle<Arc<Member>>, plain: Value<'_>) -> Result<()> {
    // Not under the lock, since a simulation may run another thread inside a post.
    let members = open_members().clone();
    for member in members.iter().filter(|member| member.name == from.name && !Arc::ptr_eq(member, &from)) {
        _ = member.port.post(Message { value: Serialized::new(&plain)?, ports: Vec::new() });
    }
    Ok(())
}

fn set_variable(environment: u32, Text(name): Text, value: Option<Text>) {
    let mut environments = lock(&ENVIRONMENTS);
    let variables = environments.entry(environment).or_default();
    let place = variables.iter().position(|(known, _)| *known == name);
    let old = place.map_or(variables.len()..variables.len(), |place| place..place + 1);
    variables.splice(old, value.map(|Text(value)| (name, value)));
}

fn share_again(buffer: Value<'_>) -> Result<Value<'_>> {
    Serialized::new(&buffer)?.to_value(buffer.ctx())
}
