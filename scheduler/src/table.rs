//! A table whose keys go stale, so that a late event or an old handle cannot reach a reused slot.

use std::mem;
use std::num::NonZeroU64;
use std::ops::{Index, IndexMut};

/// A slot of a [`Table`], and the generation of the value that it was issued for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(NonZeroU64);

impl Key {
    #[inline]
    pub(crate) fn new(slot: u32, generation: u32) -> Self {
        Self::from_bits(u64::from(generation) << 32 | u64::from(slot)).expect("generations start at 1")
    }

    /// The inverse of [`to_bits`](Self::to_bits).
    #[inline]
    pub fn from_bits(bits: u64) -> Option<Self> {
        NonZeroU64::new(bits).map(Self)
    }

    /// The key as a number, which is never zero.
    #[inline]
    pub fn to_bits(self) -> u64 {
        self.0.get()
    }

    /// The position in the table, which a later value may reuse.
    #[inline]
    pub fn slot(self) -> u32 {
        self.0.get() as u32
    }

    #[inline]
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
    slots: Vec<Slot<T>>,
    /// The head of the list of vacant slots, which ends one past the last slot.
    vacant: u32,
    len: usize,
    next_generation: u32,
}

#[derive(Debug)]
enum Slot<T> {
    Vacant { next: u32 },
    Taken { generation: u32, value: T },
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), vacant: 0, len: 0, next_generation: 1 }
    }
}

impl<T> Table<T> {
    /// The key that the next [`insert`](Self::insert) will return.
    #[inline]
    pub fn next_key(&self) -> Key {
        Key::new(self.vacant, self.next_generation)
    }

    /// Adds a value.
    #[inline]
    pub fn insert(&mut self, value: T) -> Key {
        self.insert_with(|| value)
    }

    /// Makes the value in its slot. `slab` cannot, and copying a fresh value costs more than making it.
    #[inline(always)]
    pub fn insert_with(&mut self, make: impl FnOnce() -> T) -> Key {
        let key = self.next_key();
        if key.slot() as usize == self.slots.len() {
            self.grow();
        }
        let slot = &mut self.slots[key.slot() as usize];
        let Slot::Vacant { next } = *slot else { unreachable!("a slot that is taken is listed as vacant") };
        *slot = Slot::Taken { generation: key.generation(), value: make() };
        (self.vacant, self.len) = (next, self.len + 1);
        self.next_generation = self.next_generation.wrapping_add(1).max(1);
        key
    }

    fn grow(&mut self) {
        let next = self.vacant.checked_add(1).expect("a table holds fewer than 2^32 values");
        self.slots.push(Slot::Vacant { next });
    }

    /// The value for `key`, unless it has been removed.
    #[inline]
    pub fn get(&self, key: Key) -> Option<&T> {
        match self.slots.get(key.slot() as usize)? {
            Slot::Taken { generation, value } if *generation == key.generation() => Some(value),
            _ => None,
        }
    }

    /// The value for `key`, unless it has been removed.
    #[inline]
    pub fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        match self.slots.get_mut(key.slot() as usize)? {
            Slot::Taken { generation, value } if *generation == key.generation() => Some(value),
            _ => None,
        }
    }

    /// Takes the value for `key`, unless it has been removed.
    #[inline(always)]
    pub fn remove(&mut self, key: Key) -> Option<T> {
        self.get(key)?;
        let vacancy = Slot::Vacant { next: mem::replace(&mut self.vacant, key.slot()) };
        self.len -= 1;
        mem::replace(&mut self.slots[key.slot() as usize], vacancy).into_value()
    }

    /// Drops a value where it is. All of the user's has to have been taken out of it.
    #[inline]
    pub fn discard(&mut self, key: Key) {
        if self.get(key).is_some() {
            self.slots[key.slot() as usize] = Slot::Vacant { next: mem::replace(&mut self.vacant, key.slot()) };
            self.len -= 1;
        }
    }

    /// The key of whatever is in `slot` now.
    #[inline]
    pub fn key_at(&self, slot: u32) -> Option<Key> {
        let Slot::Taken { generation, .. } = self.slots.get(slot as usize)? else { return None };
        Some(Key::new(slot, *generation))
    }

    /// All values, in slot order.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.slots().map(|(_, value)| value)
    }

    /// All values with their slots, in slot order.
    pub fn slots(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..self.slots.len() as u32).filter_map(|slot| Some((slot, self.get(self.key_at(slot)?)?)))
    }

    /// Whether it holds no value.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Takes all values. Their keys stay stale.
    pub fn take_all(&mut self) -> Vec<T> {
        (self.vacant, self.len) = (0, 0);
        self.slots.drain(..).filter_map(Slot::into_value).collect()
    }
}

impl<T> Slot<T> {
    #[inline]
    fn into_value(self) -> Option<T> {
        if let Self::Taken { value, .. } = self { Some(value) } else { None }
    }
}

impl<T> Index<u32> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: u32) -> &T {
        let Slot::Taken { value, .. } = &self.slots[slot as usize] else { panic!("the slot is vacant") };
        value
    }
}

impl<T> IndexMut<u32> for Table<T> {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut T {
        let Slot::Taken { value, .. } = &mut self.slots[slot as usize] else { panic!("the slot is vacant") };
        value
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
