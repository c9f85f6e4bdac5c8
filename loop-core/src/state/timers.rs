//! Pending timers, kept as Node keeps them: one first-in first-out list for each delay.
//!
//! Only the lists are sorted, so setting or clearing a timer costs the same however many share its delay.

use crate::instant::{Instant, round_up_to_millis};
use phaseloop_inline_fn::InlineFn;
use phaseloop_scheduler::Site;
use phaseloop_scheduler::internal::{Key, Table};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::task::Waker;
use std::time::Duration;

/// The slot of a neighbour that does not exist.
const NONE: u32 = u32::MAX;

/// Set in the delay of a timer that has a fixed deadline, which the other bits are. Such timers have a list for each deadline.
const EXACT: u64 = 1 << 63;

#[derive(Default)]
pub(crate) struct TimerLists {
    timers: Table<Entry>,
    lists: Table<List>,
    by_delay: FxHashMap<u64, ListKey>,
    by_rank: BTreeMap<Rank, ListKey>,
    ranks_issued: u64,
    referenced: usize,
    /// When Node's one system timer would fire. Clearing does not move it, and a drain follows it even if no timer is
    /// left. That shows only after a script has thrown.
    armed: Option<Instant>,
    /// The timeout whose callback is running. Clearing it can still drop its list.
    pub(crate) firing: Option<Removed>,
}

#[derive(Clone, Copy)]
pub(crate) struct ListKey(Key);

/// A list's place in line. Clearing or refreshing its first timer leaves this alone, as in Node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    deadline: Instant,
    tie_break: u64,
}

struct List {
    delay_ms: u64,
    rank: Rank,
    first: u32,
    last: u32,
}

pub(crate) struct Entry {
    /// `None` while an interval's callback runs.
    pub(crate) action: Option<Action>,
    pub(crate) site: Site,
    pub(crate) referenced: bool,
    pub(crate) delay_ms: u64,
    deadline: Instant,
    /// These three are slots. A running interval is in no list.
    list: u32,
    previous: u32,
    next: u32,
}

/// What a timer does when it fires.
pub(crate) enum Action {
    Once(InlineFn),
    Repeat(Box<dyn FnMut(Key)>),
    Wake(Waker),
}

impl Entry {
    /// For when the loop is dropped, since a task of another may be waiting.
    pub(crate) fn wake_sleeper(&self) {
        if let Some(Action::Wake(waker)) = &self.action {
            waker.wake_by_ref();
        }
    }
}

/// What decides whether clearing a timer drops its list.
pub(crate) struct Removed {
    timer: Key,
    delay_ms: u64,
    referenced: bool,
    had_company: bool,
}

impl TimerLists {
    pub(crate) fn holds_loop(&self) -> bool {
        self.referenced > 0
    }

    /// When the next pass has something to do.
    #[inline]
    pub(crate) fn earliest(&self) -> Option<Instant> {
        self.by_rank.first_key_value().map(|(rank, _)| rank.deadline).filter(|&deadline| deadline != Instant::NEVER)
    }

    pub(crate) fn is_armed(&self) -> bool {
        self.armed.is_some()
    }

    /// Ends a pass, and says whether the system timer would have fired.
    pub(crate) fn rearm(&mut self, now: Instant) -> bool {
        let was_due = self.armed.is_some_and(|armed| armed <= now);
        if was_due {
            self.armed = self.earliest();
        }
        was_due
    }

    /// How long the loop may sleep. That is whole milliseconds, so that timers set together wake it once, unless an exact
    /// timer is due before then.
    #[inline]
    pub(crate) fn time_left(&self, now: impl FnOnce() -> Instant) -> Option<Duration> {
        let (earliest, now) = (self.earliest()?, now());
        let rounded = now.plus_millis(round_up_to_millis(earliest.duration_since(now)));
        let mut sooner = self.by_rank.iter().take_while(|(rank, _)| rank.deadline < rounded);
        let exact = sooner.find(|(_, list)| self.lists[list.0.slot()].delay_ms >= EXACT);
        Some(exact.map_or(rounded, |(rank, _)| rank.deadline).duration_since(now))
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, now: Instant, delay: Duration, site: Site, action: Action) -> Key {
        let delay_ms = round_up_to_millis(delay).clamp(1, EXACT - 1);
        self.insert_at(now.plus_millis(delay_ms), delay_ms, site, action)
    }

    pub(crate) fn insert_exact(&mut self, deadline: Instant, site: Site, action: Action) -> Key {
        self.insert_at(deadline, EXACT | deadline.duration_since(Instant::ORIGIN).as_nanos() as u64, site, action)
    }

    #[inline(always)]
    fn insert_at(&mut self, deadline: Instant, delay_ms: u64, site: Site, action: Action) -> Key {
        let (list, previous) = self.append(self.timers.next_key(), delay_ms, deadline);
        self.referenced += 1;
        self.timers.insert_with(|| Entry {
            action: Some(action),
            site,
            referenced: true,
            delay_ms,
            deadline,
            list,
            previous,
            next: NONE,
        })
    }

    pub(crate) fn get(&mut self, timer: Key) -> Option<&mut Entry> {
        self.timers.get_mut(timer)
    }

    /// Moves a timer to the back of its list, to count from `start`.
    pub(crate) fn restart(&mut self, timer: Key, start: Instant) -> Option<&mut Entry> {
        let &Entry { delay_ms, deadline, .. } = self.timers.get(timer)?;
        let deadline = if delay_ms < EXACT { start.plus_millis(delay_ms) } else { deadline };
        self.unlink(timer);
        let (list, previous) = self.append(timer, delay_ms, deadline);
        let entry = &mut self.timers[timer.slot()];
        (entry.deadline, entry.list, entry.previous, entry.next) = (deadline, list, previous, NONE);
        Some(entry)
    }

    pub(crate) fn set_ref(&mut self, timer: Key, referenced: bool) {
        if let Some(entry) = self.timers.get_mut(timer) {
            let was_referenced = std::mem::replace(&mut entry.referenced, referenced);
            self.referenced = self.referenced + usize::from(referenced) - usize::from(was_referenced);
        } else if let Some(firing) = self.firing.as_mut().filter(|firing| firing.timer == timer) {
            firing.referenced = referenced;
        }
    }

    /// Takes a timer out. Its list stays, even if it is now empty.
    #[inline]
    pub(crate) fn remove(&mut self, timer: Key) -> Option<(Option<Action>, Removed)> {
        let entry = self.timers.get_mut(timer)?;
        let Entry { delay_ms, referenced, list, previous, next, .. } = *entry;
        let action = entry.action.take();
        self.timers.discard(timer);
        self.close_gap(list, previous, next);
        self.referenced -= usize::from(referenced);
        let had_company = list != NONE && (previous, next) != (NONE, NONE);
        Some((action, Removed { timer, delay_ms, referenced, had_company }))
    }

    /// Like [`remove`](Self::remove), but a list that a referenced timer leaves empty goes with it.
    #[inline]
    pub(crate) fn clear(&mut self, timer: Key) -> Option<Action> {
        let Some((action, removed)) = self.remove(timer) else {
            let firing = self.firing.take_if(|firing| firing.timer == timer)?;
            self.remove_list_if_empty(firing);
            return None;
        };
        if !removed.had_company {
            self.remove_list_if_empty(removed);
        }
        action
    }

    fn remove_list_if_empty(&mut self, Removed { delay_ms, referenced, .. }: Removed) {
        if (referenced || delay_ms >= EXACT)
            && let Some(&list) = self.by_delay.get(&delay_ms)
            && self.lists[list.0.slot()].first == NONE
        {
            self.remove_list(list);
        }
    }

    /// The list that a pass at `now` serves next.
    pub(crate) fn due_list(&self, now: Instant) -> Option<ListKey> {
        let (rank, &list) = self.by_rank.first_key_value()?;
        is_due(rank.deadline, now).then_some(list)
    }

    /// The first timer of `list`, if it is due. If not, the list takes a new place in line, or goes if it is empty.
    pub(crate) fn next_due(&mut self, list: ListKey, now: Instant) -> Option<Key> {
        let Some(first) = self.timers.key_at(self.lists.get(list.0)?.first) else {
            self.remove_list(list);
            return None;
        };
        let deadline = self.timers[first.slot()].deadline;
        if is_due(deadline, now) {
            return Some(first);
        }
        let rank = self.issue_rank(deadline, list);
        let old_rank = std::mem::replace(&mut self.lists[list.0.slot()].rank, rank);
        self.by_rank.remove(&old_rank);
        None
    }

    /// The slot, the site and a description of each timer that holds the loop.
    pub(crate) fn holders(&self, now: Instant) -> impl Iterator<Item = (u32, Site, String)> {
        self.timers.slots().filter(|(_, entry)| entry.referenced).map(move |(slot, entry)| {
            let name = match entry.action {
                Some(Action::Once(_)) => "a timeout",
                Some(Action::Wake(_)) => "a sleep",
                Some(Action::Repeat(_)) | None => "an interval",
            };
            let state = match entry.deadline {
                _ if entry.list == NONE => "running".into(),
                deadline if deadline <= now => format!("overdue by {:.1?}", now - deadline),
                deadline => format!("due in {:.1?}", deadline - now),
            };
            let delay = if entry.delay_ms < EXACT { format!(" of {} ms", entry.delay_ms) } else { String::new() };
            (slot, entry.site, format!("{name}{delay}, {state}"))
        })
    }

    pub(crate) fn take_all(&mut self) -> Vec<Entry> {
        self.lists.take_all();
        self.by_delay.clear();
        self.by_rank.clear();
        self.referenced = 0;
        self.timers.take_all()
    }

    /// Points the end of a list at `timer`. Gives that list, and the timer before.
    #[inline]
    fn append(&mut self, timer: Key, delay_ms: u64, deadline: Instant) -> (u32, u32) {
        let list = self.by_delay.get(&delay_ms).copied().unwrap_or_else(|| self.add_list(delay_ms, deadline)).0.slot();
        let previous = std::mem::replace(&mut self.lists[list].last, timer.slot());
        match previous {
            NONE => self.lists[list].first = timer.slot(),
            _ => self.timers[previous].next = timer.slot(),
        }
        (list, previous)
    }

    pub(crate) fn unlink(&mut self, timer: Key) {
        let entry = &mut self.timers[timer.slot()];
        let (list, previous, next) = (std::mem::replace(&mut entry.list, NONE), entry.previous, entry.next);
        self.close_gap(list, previous, next);
    }

    #[inline]
    fn close_gap(&mut self, list: u32, previous: u32, next: u32) {
        if list == NONE {
            return;
        }
        match previous {
            NONE => self.lists[list].first = next,
            _ => self.timers[previous].next = next,
        }
        match next {
            NONE => self.lists[list].last = previous,
            _ => self.timers[next].previous = previous,
        }
    }

    fn add_list(&mut self, delay_ms: u64, deadline: Instant) -> ListKey {
        let list = ListKey(self.lists.next_key());
        let rank = self.issue_rank(deadline, list);
        self.lists.insert(List { delay_ms, rank, first: NONE, last: NONE });
        self.by_delay.insert(delay_ms, list);
        self.armed = Some(self.armed.map_or(deadline, |armed| armed.min(deadline)));
        list
    }

    fn issue_rank(&mut self, deadline: Instant, list: ListKey) -> Rank {
        self.ranks_issued += 1;
        let rank = Rank { deadline, tie_break: self.ranks_issued };
        self.by_rank.insert(rank, list);
        rank
    }

    fn remove_list(&mut self, list: ListKey) {
        if let Some(list) = self.lists.remove(list.0) {
            self.by_delay.remove(&list.delay_ms);
            self.by_rank.remove(&list.rank);
        }
    }
}

fn is_due(deadline: Instant, now: Instant) -> bool {
    deadline <= now && deadline != Instant::NEVER
}
