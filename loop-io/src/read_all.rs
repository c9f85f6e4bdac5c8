//! Reading to the end, and by lines, for streams and files alike.

use futures_io::AsyncBufRead;
use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::task::{Poll, ready};

/// The longest line, so that a peer that never ends one cannot use up memory.
pub(crate) const LONGEST_LINE: usize = 16 << 20;

/// Appends to `all` up to and including the first byte that `find` points to, or else to the end.
pub(crate) async fn read_until(
    reader: &mut (impl AsyncBufRead + Unpin),
    all: &mut Vec<u8>,
    find: impl Fn(&[u8], usize) -> io::Result<Option<usize>>,
) -> io::Result<()> {
    poll_fn(|cx| {
        loop {
            let unread = ready!(Pin::new(&mut *reader).poll_fill_buf(cx))?;
            let last = find(unread, all.len())?;
            let count = last.map_or(unread.len(), |last| last + 1);
            all.extend_from_slice(&unread[..count]);
            Pin::new(&mut *reader).consume(count);
            if last.is_some() || count == 0 {
                return Poll::Ready(Ok(()));
            }
        }
    })
    .await
}

pub(crate) fn end_of_line(unread: &[u8], len_so_far: usize) -> io::Result<Option<usize>> {
    let last = unread.iter().position(|&byte| byte == b'\n');
    if len_so_far + last.unwrap_or(unread.len()) > LONGEST_LINE {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "the line is longer than the limit of 16 MiB"));
    }
    Ok(last)
}

pub(crate) fn to_text(bytes: Vec<u8>) -> io::Result<String> {
    String::from_utf8(bytes).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}

/// Gives a type the methods. The first two take the place of those of `futures`, whose time grows with the square of the size.
macro_rules! read_all_methods {
    () => {
        /// Appends all that is left to `all`, and says how many bytes that was. Cancelling this leaves what has been read
        /// in `all`.
        pub async fn read_to_end(&mut self, all: &mut Vec<u8>) -> std::io::Result<usize> {
            let before = all.len();
            crate::read_all::read_until(self, all, |_, _| Ok(None)).await.map(|()| all.len() - before)
        }

        /// Like [`read_to_end`](Self::read_to_end), for UTF-8. Cancelling this loses nothing.
        pub async fn read_to_string(&mut self, text: &mut String) -> std::io::Result<usize> {
            let rest = crate::read_all::to_text(self.read_undoably(|_, _| Ok(None)).await?)?;
            text.push_str(&rest);
            Ok(rest.len())
        }

        /// The next line, without its `\n` or `\r\n`, or `None` at the end. Cancelling this loses nothing.
        ///
        /// Fails with `InvalidData` if the line is not UTF-8, or is longer than 16 MiB.
        #[doc(alias = "lines", alias = "read_line")]
        pub async fn next_line(&mut self) -> std::io::Result<Option<String>> {
            let mut line = self.read_undoably(crate::read_all::end_of_line).await?;
            if line.is_empty() {
                return Ok(None);
            }
            line.pop_if(|last| *last == b'\n').and_then(|_| line.pop_if(|last| *last == b'\r'));
            crate::read_all::to_text(line).map(Some)
        }

        /// Puts back what it has read unless it succeeds.
        async fn read_undoably(
            &mut self,
            find: fn(&[u8], usize) -> std::io::Result<Option<usize>>,
        ) -> std::io::Result<Vec<u8>> {
            let mut partial = crate::read_all::Partial { reader: self, bytes: Vec::new() };
            crate::read_all::read_until(partial.reader, &mut partial.bytes, find).await?;
            Ok(std::mem::take(&mut partial.bytes))
        }
    };
}

pub(crate) use read_all_methods;

pub(crate) trait Unread {
    /// Makes `bytes` the next to be read.
    fn unread(&self, bytes: Vec<u8>);
}

/// Bytes that go back to their reader when this is dropped.
pub(crate) struct Partial<'a, R: Unread> {
    pub(crate) reader: &'a mut R,
    pub(crate) bytes: Vec<u8>,
}

impl<R: Unread> Drop for Partial<'_, R> {
    fn drop(&mut self) {
        if !self.bytes.is_empty() {
            self.reader.unread(std::mem::take(&mut self.bytes));
        }
    }
}
