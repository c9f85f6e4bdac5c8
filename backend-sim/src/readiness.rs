//! The events that a loop is owed for its handles.

use crate::lock;
use crate::schedule::{Kind, Subject};
use crate::world::{Body, World};
use phaseloop_scheduler::internal::Key;
use phaseloop_scheduler::{IoId, Readiness};
use std::io;

pub(crate) const READABLE: Readiness = Readiness { readable: true, writable: false };
pub(crate) const WRITABLE: Readiness = Readiness { readable: false, writable: true };

impl World {
    /// Those of the wanted directions in which a handle is ready, if any.
    pub(crate) fn readiness(&self, key: Key, wanted: Readiness) -> Option<Readiness> {
        let (readable, writable) = match &self.objects.get(key)?.body {
            Body::Listener(listener) => (!listener.waiting.is_empty(), false),
            Body::Udp(udp) => (udp.is_readable(), true),
            Body::Stream(stream) => (stream.is_readable(), self.is_writable(stream)),
            Body::Signals(queue) => (!queue.is_empty(), false),
            Body::Notices(watched, _) => (!lock(watched).notices.is_empty(), false),
            Body::Standard(number) => (*number == 0, true),
        };
        let ready = Readiness { readable: readable && wanted.readable, writable: writable && wanted.writable };
        (ready != Readiness::default()).then_some(ready)
    }

    fn subject_of(&self, socket: Key) -> Subject {
        match self.objects.get(socket).map(|object| &object.body) {
            Some(Body::Listener(listener)) => listener.subject.clone(),
            Some(Body::Udp(udp)) => udp.subject.clone(),
            Some(Body::Stream(stream)) => stream.subject.clone(),
            Some(Body::Notices(_, subject)) => subject.clone(),
            _ => Subject::default(),
        }
    }

    /// Takes the events that are due. Sockets come in any order.
    pub(crate) fn gather(&mut self, owner: Key) -> Vec<(Key, Readiness)> {
        let armed = self.loops[owner.slot()].armed.iter();
        let mut ready = Vec::from_iter(armed.filter_map(|(&key, &wanted)| Some((key, self.readiness(key, wanted)?))));
        ready.sort_unstable_by_key(|(key, _)| (self.objects[key.slot()].news, key.to_bits()));
        for place in 0..ready.len() {
            let subject = self.subject_of(ready[place].0);
            let served = place + self.chooser.number(Kind::Order, &subject, ready.len() - place);
            ready.swap(place, served);
            let (key, Readiness { readable, writable }) = ready[place];
            let wanted = self.loops[owner.slot()].armed.entry(key).or_default();
            *wanted = Readiness { readable: wanted.readable && !readable, writable: wanted.writable && !writable };
        }
        ready
    }

    /// Promises an event once the handle is ready.
    pub(crate) fn arm(&mut self, key: Key, more: Readiness) -> IoId {
        if let Some(object) = self.objects.get(key) {
            let wanted = self.loops[object.owner.slot()].armed.entry(key).or_default();
            *wanted =
                Readiness { readable: wanted.readable || more.readable, writable: wanted.writable || more.writable };
        }
        IoId(key)
    }

    /// Makes a call for input. The program is about to hear of the result, unless there is none yet.
    pub(crate) fn take_input<T>(
        &mut self,
        IoId(key): IoId,
        verb: &'static str,
        take: impl FnOnce(&mut Self, Key) -> io::Result<T>,
    ) -> io::Result<T> {
        let taken = take(self, key);
        match &taken {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => _ = self.arm(key, READABLE),
            _ => self.chooser.deliver(&self.subject_of(key), verb),
        }
        taken
    }
}
