//! A slab whose keys go stale, so that a late event or an old handle cannot reach a reused slot.

use slab::Slab;
use std::num::NonZeroU64;
use std::ops::{Index, IndexMut};

/// A slot of a [`Table`], and the generation of the value that it was issued for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(NonZeroU64);

impl Key {
    fn new(slot: u32, generation: u32) -> Self {
        Self::from_bits(u64::from(generation) << 32 | u64::from(slot)).expect("generations start at 1")
    }

    /// The inverse of [`to_bits`](Self::to_bits).
    pub fn from_bits(bits: u64) -> Option<Self> {
        NonZeroU64::new(bits).map(Self)
    }

    /// The key as a number, which is never zero.
    pub fn to_bits(self) -> u64 {
        self.0.get()
    }

    /// The position in the table, which a later value may reuse.
    pub fn slot(self) -> u32 {
        self.0.get() as u32
    }

    fn generation(self) -> u32 {
        (self.0.get() >> 32) as u32
    }
}

/// Values with constant-time insertion, lookup and removal. Holds fewer than 2³² of them.
///
/// Unlike a slot map it can also be indexed by bare slot, which halves the links between timers and fits the
/// token of any poller.
#[derive(Debug)]
pub struct Table<T> {
    slots: Slab<(u32, T)>,
    next_generation: u32,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { slots: Slab::new(), next_generation: 1 }
    }
}

impl<T> Table<T> {
    /// The key that the next [`insert`](Self::insert) will return.
    pub fn next_key(&self) -> Key {
        let slot = u32::try_from(self.slots.vacant_key()).ok().filter(|&slot| slot < u32::MAX);
        Key::new(slot.expect("a table holds fewer than 2^32 values"), self.next_generation)
    }

    /// Adds a value.
    pub fn insert(&mut self, value: T) -> Key {
        let key = self.next_key();
        self.slots.insert((key.generation(), value));
        self.next_generation = self.next_generation.wrapping_add(1).max(1);
        key
    }

    /// The value for `key`, unless it has been removed.
    pub fn get(&self, key: Key) -> Option<&T> {
        let (generation, value) = self.slots.get(key.slot() as usize)?;
        (*generation == key.generation()).then_some(value)
    }

    /// The value for `key`, unless it has been removed.
    pub fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        let (generation, value) = self.slots.get_mut(key.slot() as usize)?;
        (*generation == key.generation()).then_some(value)
    }

    /// Takes the value for `key`, unless it has been removed.
    pub fn remove(&mut self, key: Key) -> Option<T> {
        self.get(key)?;
        Some(self.slots.remove(key.slot() as usize).1)
    }

    /// The key of whatever is in `slot` now.
    pub fn key_at(&self, slot: u32) -> Option<Key> {
        self.slots.get(slot as usize).map(|&(generation, _)| Key::new(slot, generation))
    }

    /// All values, in slot order.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().map(|(_, (_, value))| value)
    }

    /// All values with their slots, in slot order.
    pub fn slots(&self) -> impl Iterator<Item = (u32, &T)> {
        self.slots.iter().map(|(slot, (_, value))| (slot as u32, value))
    }

    /// Whether it holds no value.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Takes all values. Their keys stay stale.
    pub fn take_all(&mut self) -> Vec<T> {
        self.slots.drain().map(|(_, value)| value).collect()
    }
}

impl<T> Index<u32> for Table<T> {
    type Output = T;

    fn index(&self, slot: u32) -> &T {
        &self.slots[slot as usize].1
    }
}

impl<T> IndexMut<u32> for Table<T> {
    fn index_mut(&mut self, slot: u32) -> &mut T {
        &mut self.slots[slot as usize].1
    }
}

#[cfg(test)]
mod tests {
    use super::Table;

    #[test]
    fn a_stale_key_does_not_reach_the_slots_next_value() {
        let mut table = Table { next_generation: u32::MAX, ..Table::default() };
        let old = table.insert("old");
        assert_eq!(table.remove(old), Some("old"));
        let new = table.insert("new");
        assert_eq!(new.slot(), old.slot());
        assert_eq!(table.remove(old), None);
        assert_eq!(table.key_at(old.slot()), Some(new));
        assert_eq!(table.take_all(), ["new"]);
        table.insert("newer");
        assert_eq!(table.get(new), None);
    }
}
