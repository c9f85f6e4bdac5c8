//! Values that belong to the keys of someone else's table.

use crate::table::Key;

/// A map that needs no hashing, since a [`Table`](crate::internal::Table) has one value in a slot at a time.
#[derive(Debug)]
pub struct KeyMap<T> {
    slots: Vec<Option<(Key, T)>>,
    len: usize,
}

impl<T> Default for KeyMap<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), len: 0 }
    }
}

impl<T> KeyMap<T> {
    /// Adds a value, and gives back whatever was in its slot.
    #[inline]
    pub fn insert(&mut self, key: Key, value: T) -> Option<T> {
        let slot = key.slot() as usize;
        if self.slots.len() <= slot {
            self.slots.resize_with(slot + 1, || None);
        }
        let replaced = self.slots[slot].replace((key, value));
        self.len += usize::from(replaced.is_none());
        replaced.map(|(_, value)| value)
    }

    /// The value of that key, and not of an earlier one in its slot.
    #[inline]
    pub fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        self.slots.get_mut(key.slot() as usize)?.as_mut().filter(|(own, _)| *own == key).map(|(_, value)| value)
    }

    /// Takes the value.
    #[inline]
    pub fn remove(&mut self, key: Key) -> Option<T> {
        let (_, value) = self.slots.get_mut(key.slot() as usize)?.take_if(|(own, _)| *own == key)?;
        self.len -= 1;
        Some(value)
    }

    /// Whether it holds no value.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// All keys and values, in slot order.
    pub fn iter(&self) -> impl Iterator<Item = (Key, &T)> {
        self.slots.iter().flatten().map(|(key, value)| (*key, value))
    }

    /// Takes all values.
    pub fn take_all(&mut self) -> Vec<T> {
        self.len = 0;
        self.slots.drain(..).flatten().map(|(_, value)| value).collect()
    }
}
