//! Finding what holds the loop. It reads the same tables that decide whether the loop is alive.

use super::Core;
use crate::holders::{Holder, HolderKind, Holders, Sort};
use crate::instant::Instant;
use phaseloop_scheduler::Site;

/// A slot of one of the loop's tables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Born {
    Timer(u32),
    Operation(u32),
    Resource(u32),
}

impl Core {
    /// Answers the threads that have asked. No table may be borrowed.
    #[cold]
    pub(super) fn answer_questions(&self) {
        let askers = self.mailbox.take_questions();
        if !askers.is_empty() {
            let holders = self.holders();
            askers.into_iter().for_each(|asker| _ = asker.send(holders.clone()));
        }
    }

    pub(crate) fn holders(&self) -> Holders {
        let (now, mut holders) = (self.birth_time(), Vec::new());
        let mut add = |kind, details, born: Option<Instant>, site: Site| {
            holders.push(Holder { kind, details, age: now.zip(born).map(|(now, born)| now - born), site });
        };
        let birth = |born| self.observation.as_ref().and_then(|it| it.births.borrow().get(&born).cloned()).unzip();

        // Reading a simulator's own clock would move it.
        let clock = self.scheduler().simulation().map(|simulation| simulation.clock());
        let clock = clock.map_or_else(|| self.now(), |clock| Instant::ORIGIN + clock());
        for (slot, site, details) in self.timers.borrow().holders(clock) {
            add(HolderKind::Timer, details, birth(Born::Timer(slot)).0, site);
        }
        for site in self.queues.immediates.borrow().holders() {
            add(HolderKind::Immediate, "an immediate".into(), None, site);
        }
        for (site, born) in self.mailbox.remotes() {
            add(HolderKind::Remote, "a Remote".into(), born, site);
        }
        for (slot, site, resource) in self.resources.holders() {
            let (kind, details) = resource.describe();
            add(kind, details, birth(Born::Resource(slot)).0, site);
        }
        for (slot, &Sort(kind, name), site) in self.operations.borrow().holders() {
            let (born, details) = birth(Born::Operation(slot));
            add(kind, details.unwrap_or(name.into()), born, site);
        }
        for hold in self.holds.borrow().values() {
            add(hold.sort.0, hold.sort.1.into(), hold.born, hold.site);
        }
        Holders::new(holders)
    }
}
