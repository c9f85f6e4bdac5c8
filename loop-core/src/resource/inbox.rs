//! Received bytes that no one has taken yet.

use std::rc::Rc;

/// Holds no memory while it is empty. A clone shares the bytes, so it can be lent out with no borrow held.
#[derive(Clone, Default)]
pub(crate) struct Inbox {
    bytes: Option<Rc<Vec<u8>>>,
    taken: usize,
}

impl Inbox {
    pub(crate) fn unread(&self) -> &[u8] {
        self.bytes.as_ref().map_or(&[], |bytes| &bytes[self.taken..])
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.bytes.is_none()
    }

    pub(crate) fn push(&mut self, chunk: &[u8]) {
        let bytes = Rc::make_mut(self.bytes.get_or_insert_default());
        // Only once half is spent, so that each byte is moved a bounded number of times.
        if self.taken > bytes.len() / 2 {
            bytes.drain(..std::mem::take(&mut self.taken));
        }
        bytes.extend_from_slice(chunk);
    }

    pub(crate) fn consume(&mut self, count: usize) {
        if count < self.unread().len() {
            self.taken += count;
        } else {
            *self = Self::default();
        }
    }
}

impl From<Vec<u8>> for Inbox {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes: (!bytes.is_empty()).then(|| Rc::new(bytes)), taken: 0 }
    }
}
