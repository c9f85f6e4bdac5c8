//! Received bytes that no one has taken yet.

use std::sync::Arc;

/// Holds no memory while it is empty. A clone shares the bytes, so it can be lent out with no borrow held.
#[derive(Clone, Default)]
pub(crate) struct Inbox {
    bytes: Option<Arc<Vec<u8>>>,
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
        if chunk.is_empty() {
            return;
        }
        let bytes = Arc::make_mut(self.bytes.get_or_insert_default());
        // Only once half is spent, so that each byte is moved a bounded number of times.
        if self.taken > bytes.len() / 2 {
            bytes.drain(..std::mem::take(&mut self.taken));
        }
        bytes.extend_from_slice(chunk);
    }

    /// Takes up to `len` bytes, with no copy if that is all there ever was.
    pub(crate) fn take(&mut self, len: usize) -> Vec<u8> {
        if let Some(whole) = self.bytes.take_if(|bytes| self.taken == 0 && bytes.len() <= len) {
            return Arc::unwrap_or_clone(whole);
        }
        let bytes = self.unread()[..len.min(self.unread().len())].to_vec();
        self.consume(bytes.len());
        bytes
    }

    /// Puts bytes back in front.
    pub(crate) fn untake(&mut self, mut bytes: Vec<u8>) {
        bytes.extend_from_slice(self.unread());
        *self = bytes.into();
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
        Self { bytes: (!bytes.is_empty()).then(|| Arc::new(bytes)), taken: 0 }
    }
}
