//! Received bytes that no one has taken yet.

use std::rc::Rc;

/// Holds no memory while it is empty. A clone shares the bytes, so it can be lent out with no borrow held.
#[derive(Clone, Default)]
pub(super) struct Inbox {
    bytes: Option<Rc<Vec<u8>>>,
    taken: usize,
}

impl Inbox {
    pub(super) fn unread(&self) -> &[u8] {
        self.bytes.as_ref().map_or(&[], |bytes| &bytes[self.taken..])
    }

    pub(super) fn is_empty(&self) -> bool {
        self.bytes.is_none()
    }

    pub(super) fn push(&mut self, chunk: &[u8]) {
        let bytes = Rc::make_mut(self.bytes.get_or_insert_default());
        // Only once half is spent, so that each byte is moved a bounded number of times.
        if self.taken > bytes.len() / 2 {
            bytes.drain(..std::mem::take(&mut self.taken));
        }
        bytes.extend_from_slice(chunk);
    }

    pub(super) fn consume(&mut self, count: usize) {
        if count < self.unread().len() {
            self.taken += count;
        } else {
            *self = Self::default();
        }
    }
}
