//! What a backend keeps for each operation.

use phaseloop_core::scheduler::{Key, OpId};

/// A map that needs no hashing: the loop's ids are slots of a table, and it reuses one only after its last event.
#[derive(Debug)]
pub struct OpMap<T> {
    slots: Vec<Option<(OpId, T)>>,
    len: usize,
}

impl<T> Default for OpMap<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), len: 0 }
    }
}

impl<T> OpMap<T> {
    /// Adds or replaces a value.
    #[inline]
    pub fn insert(&mut self, id: OpId, value: T) {
        if self.slots.len() <= slot(id) {
            self.slots.resize_with(slot(id) + 1, || None);
        }
        self.len += usize::from(self.slots[slot(id)].replace((id, value)).is_none());
    }

    /// The value of that operation, and not of an earlier one in its slot.
    #[inline]
    pub fn get_mut(&mut self, id: OpId) -> Option<&mut T> {
        self.slots.get_mut(slot(id))?.as_mut().filter(|(own, _)| *own == id).map(|(_, value)| value)
    }

    /// Takes the value.
    #[inline]
    pub fn remove(&mut self, id: OpId) -> Option<T> {
        let (_, value) = self.slots.get_mut(slot(id))?.take_if(|(own, _)| *own == id)?;
        self.len -= 1;
        Some(value)
    }

    /// Whether it holds no value.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The operations that have a value.
    pub fn ids(&self) -> Vec<OpId> {
        self.slots.iter().flatten().map(|&(id, _)| id).collect()
    }
}

#[inline]
fn slot(id: OpId) -> usize {
    Key::from(id).slot() as usize
}
