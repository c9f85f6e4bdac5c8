//! What a backend keeps for each operation.

use phaseloop_core::scheduler::OpId;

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
        if self.slots.len() <= id.slot() {
            self.slots.resize_with(id.slot() + 1, || None);
        }
        self.len += usize::from(self.slots[id.slot()].replace((id, value)).is_none());
    }

    /// The value of that operation, and not of an earlier one in its slot.
    #[inline]
    pub fn get_mut(&mut self, id: OpId) -> Option<&mut T> {
        self.slots.get_mut(id.slot())?.as_mut().filter(|(own, _)| *own == id).map(|(_, value)| value)
    }

    /// Takes the value.
    #[inline]
    pub fn remove(&mut self, id: OpId) -> Option<T> {
        let (_, value) = self.slots.get_mut(id.slot())?.take_if(|(own, _)| *own == id)?;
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
