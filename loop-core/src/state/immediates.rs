//! The queue of the check phase.

use crate::callback::Callback;
use phaseloop_scheduler::Site;
use std::collections::VecDeque;

/// Immediates are numbered as they are set, so a handle finds its own by subtraction.
#[derive(Default)]
pub(crate) struct Immediates {
    queue: VecDeque<Entry>,
    number_of_first: u64,
    referenced: usize,
}

pub(crate) struct Entry {
    /// `None` once cleared.
    pub(crate) callback: Option<Callback>,
    pub(crate) referenced: bool,
}

impl Immediates {
    pub(crate) fn holds_loop(&self) -> bool {
        self.referenced > 0
    }

    pub(crate) fn holders(&self) -> impl Iterator<Item = Site> {
        self.queue.iter().filter(|entry| entry.referenced).filter_map(|entry| Some(entry.callback.as_ref()?.site))
    }

    /// Counts cleared immediates too.
    pub(crate) fn len(&self) -> usize {
        self.queue.len()
    }

    #[inline(always)]
    pub(super) fn push(&mut self, callback: Callback) -> u64 {
        let number = self.number_of_first + self.queue.len() as u64;
        self.queue.push_back(Entry { callback: Some(callback), referenced: true });
        self.referenced += 1;
        number
    }

    /// Removes the first immediate, and gives its callback unless it was cleared.
    #[inline]
    pub(crate) fn pop(&mut self) -> Option<Callback> {
        let entry = self.queue.pop_front()?;
        self.number_of_first += 1;
        self.referenced -= usize::from(entry.referenced);
        entry.callback
    }

    pub(crate) fn get(&mut self, number: u64) -> Option<&mut Entry> {
        let position = usize::try_from(number.checked_sub(self.number_of_first)?).ok()?;
        self.queue.get_mut(position).filter(|entry| entry.callback.is_some())
    }

    pub(crate) fn clear(&mut self, number: u64) -> Option<Callback> {
        self.set_ref(number, false);
        self.get(number)?.callback.take()
    }

    pub(crate) fn set_ref(&mut self, number: u64, referenced: bool) {
        if let Some(entry) = self.get(number) {
            let was_referenced = std::mem::replace(&mut entry.referenced, referenced);
            self.referenced = self.referenced + usize::from(referenced) - usize::from(was_referenced);
        }
    }

    pub(crate) fn take_all(&mut self) -> VecDeque<Entry> {
        self.number_of_first += self.queue.len() as u64;
        self.referenced = 0;
        std::mem::take(&mut self.queue)
    }
}
