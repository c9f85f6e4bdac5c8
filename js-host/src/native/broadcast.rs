//! `BroadcastChannel`.

use super::{Exports, Family, Handle, Message, Text};
use crate::engine::Serialized;
use crate::lock;
use phaseloop::worker::{self, Port};
use rquickjs::convert::List;
use rquickjs::{Result, Value};
use std::sync::{Arc, Mutex, MutexGuard};

#[derive(Default)]
pub(super) struct Members(Mutex<Vec<Arc<Member>>>);

struct Member {
    name: String,
    /// The other end of the port on which it receives.
    port: Port<Message>,
}

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("joinBroadcast", |Text(name)| {
        let (port, receiving): (_, Port<Message>) = worker::channel();
        let member = Arc::new(Member { name, port });
        Family::current().broadcasts.open().push(member.clone());
        List((Handle::new(member), Handle::new(receiving)))
    })?;
    exports.add("broadcast", broadcast)
}

impl Members {
    fn open(&self) -> MutexGuard<'_, Vec<Arc<Member>>> {
        let mut members = lock(&self.0);
        members.retain(|member| !member.port.is_closed());
        members
    }
}

fn broadcast(from: Handle<Arc<Member>>, plain: Value<'_>) -> Result<()> {
    // Not under the lock, since a simulation may run another thread inside a post.
    let members = Family::current().broadcasts.open().clone();
    for member in members.iter().filter(|member| member.name == from.name && !Arc::ptr_eq(member, &from)) {
        _ = member.port.post(Message { value: Serialized::new(&plain)?, ports: Vec::new() });
    }
    Ok(())
}
