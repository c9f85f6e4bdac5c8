//! The writes that a loop has accepted and the kernel has not, and what has gone wrong with earlier ones.

use crate::poller::{Outgoing, Sent};
use crate::socket;
use phaseloop_scheduler::IoId;
use rustix::net::{Shutdown, shutdown, sockopt::set_socket_linger};
use socket2::SockRef;
use std::io::{self, ErrorKind, IoSlice};
use std::ops::Range;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::time::{Duration, Instant};

const MOST_WRITES: usize = 64;
const MOST_BYTES: usize = 128 * 1024;

/// A batch of this age leaves before the next write joins it, so that slow callbacks do not add up.
const LONGEST_HOLD: Duration = Duration::from_micros(250);

/// How long a write that is behind may keep a closed stream's socket open.
const PATIENCE_AFTER_CLOSE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Ledger {
    bytes: Vec<u8>,
    /// One for each stream, since a second could overtake what the kernel has left of the first.
    writes: Vec<Write>,
    began: Option<Instant>,
    behind: Vec<Behind>,
    failures: Vec<(IoId, i32)>,
}

struct Write {
    io: IoId,
    socket: RawFd,
    range: Range<usize>,
}

/// A write for which the kernel had no room after all, as when it is short of memory.
struct Behind {
    io: IoId,
    socket: OwnedFd,
    unsent: Vec<u8>,
    must_shut_down: bool,
    closed_at: Option<Instant>,
}

impl Write {
    #[expect(unsafe_code)]
    fn socket(&self) -> BorrowedFd<'_> {
        // SAFETY: the caller of `push` keeps it open.
        unsafe { BorrowedFd::borrow_raw(self.socket) }
    }
}

impl Ledger {
    pub(super) fn len(&self) -> usize {
        self.writes.len()
    }

    pub(super) fn is_older_than(&self, age: Duration) -> bool {
        self.began.is_some_and(|began| began.elapsed() >= age)
    }

    pub(super) fn has_unsent(&self) -> bool {
        !self.writes.is_empty() || !self.behind.is_empty()
    }

    pub(super) fn has_setbacks(&self) -> bool {
        !self.behind.is_empty() || !self.failures.is_empty()
    }

    #[inline]
    pub(super) fn has_setback(&self, io: IoId) -> bool {
        self.behind.iter().any(|behind| behind.io == io) || self.failures.iter().any(|&(other, _)| other == io)
    }

    #[inline]
    pub(super) fn must_send_before(&self, io: IoId) -> bool {
        let is_full = self.writes.len() == MOST_WRITES || self.bytes.len() >= MOST_BYTES;
        is_full || self.writes.iter().rev().skip(1).any(|write| write.io == io) || self.is_older_than(LONGEST_HOLD)
    }

    /// # Safety
    /// The socket must stay open until the next [`send`](Self::send).
    #[expect(unsafe_code)]
    #[inline]
    pub(super) unsafe fn push(&mut self, io: IoId, socket: BorrowedFd<'_>, data: &[IoSlice<'_>]) {
        let start = self.bytes.len();
        data.iter().for_each(|slice| self.bytes.extend_from_slice(slice));
        self.began.get_or_insert_with(Instant::now);
        match self.writes.last_mut() {
            Some(last) if last.io == io => last.range.end = self.bytes.len(),
            _ => self.writes.push(Write { io, socket: socket.as_raw_fd(), range: start..self.bytes.len() }),
        }
    }

    /// Offers the batch to `send_all`, and sends what that leaves one by one.
    pub(super) fn send(&mut self, send_all: impl FnOnce(&mut dyn Iterator<Item = Outgoing<'_>>, &mut [Sent])) {
        let Self { bytes, writes, began, behind, failures } = self;
        let mut results = [None; MOST_WRITES];
        if writes.len() > 1 {
            let mut outgoing = writes.iter().map(|write| (write.socket(), &bytes[write.range.clone()]));
            send_all(&mut outgoing, &mut results[..writes.len()]);
        }
        for (write, result) in writes.drain(..).zip(results) {
            let (io, socket, data) = (write.io, write.socket(), &bytes[write.range.clone()]);
            let unsent = match result.unwrap_or(Ok(0)) {
                Ok(count) => send_rest(socket, &data[count..]),
                Err(libc::EAGAIN | libc::EINTR | libc::ENOMEM) => send_rest(socket, data),
                Err(code) => Err(io::Error::from_raw_os_error(code)),
            };
            let mut keep = |unsent: &[u8]| {
                let (socket, unsent) = (socket.try_clone_to_owned()?, unsent.into());
                behind.push(Behind { io, socket, unsent, must_shut_down: false, closed_at: None });
                Ok(())
            };
            if let Err(error) = unsent.and_then(|unsent| if unsent.is_empty() { Ok(()) } else { keep(unsent) }) {
                failures.push((io, break_off(socket, &error)));
            }
        }
        bytes.clear();
        *began = None;
    }

    /// Tries once more to send what is behind.
    pub(super) fn retry(&mut self, is_chosen: impl Fn(IoId) -> bool) {
        self.behind.retain_mut(|behind| {
            let outcome = if is_chosen(behind.io) { behind.retry() } else { Ok(false) };
            if let Err(error) = &outcome {
                let failure = (behind.io, break_off(behind.socket.as_fd(), error));
                self.failures.extend(behind.closed_at.is_none().then_some(failure));
            }
            matches!(outcome, Ok(false))
        });
    }

    /// Resets the connections whose writes are behind.
    pub(super) fn give_up(&mut self) {
        self.behind.drain(..).for_each(|behind| _ = break_off(behind.socket.as_fd(), &ErrorKind::TimedOut.into()));
    }

    pub(super) fn failure(&self, io: IoId) -> io::Result<()> {
        let failure = self.failures.iter().find(|&&(other, _)| other == io);
        failure.map_or(Ok(()), |&(_, code)| Err(io::Error::from_raw_os_error(code)))
    }

    pub(super) fn catch_up(&mut self, io: IoId) -> io::Result<()> {
        self.retry(|other| other == io);
        self.failure(io)?;
        if self.has_setback(io) { Err(ErrorKind::WouldBlock.into()) } else { Ok(()) }
    }

    /// Returns `false` if nothing is behind.
    pub(super) fn put_off_shutdown(&mut self, io: IoId) -> bool {
        self.behind.iter_mut().find(|behind| behind.io == io).map(|behind| behind.must_shut_down = true).is_some()
    }

    pub(super) fn close(&mut self, is_chosen: impl Fn(IoId) -> bool) {
        self.failures.retain(|&(io, _)| !is_chosen(io));
        for behind in self.behind.iter_mut().filter(|behind| is_chosen(behind.io)) {
            behind.closed_at.get_or_insert_with(Instant::now);
        }
    }
}

impl Behind {
    /// Whether it has caught up.
    fn retry(&mut self) -> io::Result<bool> {
        let left = send_rest(self.socket.as_fd(), &self.unsent)?.len();
        self.unsent.drain(..self.unsent.len() - left);
        if left == 0 && self.must_shut_down {
            socket::shut_down(SockRef::from(&self.socket))?;
        } else if left > 0 && self.closed_at.is_some_and(|closed_at| closed_at.elapsed() >= PATIENCE_AFTER_CLOSE) {
            return Err(ErrorKind::TimedOut.into());
        }
        Ok(left == 0)
    }
}

/// Gives what the kernel has no room for.
fn send_rest<'a>(socket: BorrowedFd<'_>, mut data: &'a [u8]) -> io::Result<&'a [u8]> {
    let send = |data| socket::write(SockRef::from(&socket), &[IoSlice::new(data)]);
    let would_block =
        |sent: &io::Result<usize>| sent.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
    while !data.is_empty() {
        let sent = Some(send(data)).filter(|sent| !would_block(sent));
        match sent.unwrap_or_else(|| without_limit_on_unsent(socket, || send(data))) {
            sent if would_block(&sent) => break,
            sent => data = &data[sent?..],
        }
    }
    Ok(data)
}

/// Some hosts have a socket refuse data long before its buffer is full.
#[cfg(target_os = "linux")]
fn without_limit_on_unsent(socket: BorrowedFd<'_>, send: impl FnOnce() -> io::Result<usize>) -> io::Result<usize> {
    let socket = SockRef::from(&socket);
    let limit = socket.tcp_notsent_lowat()?;
    socket.set_tcp_notsent_lowat(i32::MAX as u32)?;
    let sent = send();
    socket.set_tcp_notsent_lowat(limit).and(sent)
}

#[cfg(not(target_os = "linux"))]
fn without_limit_on_unsent(_: BorrowedFd<'_>, send: impl FnOnce() -> io::Result<usize>) -> io::Result<usize> {
    send()
}

/// Bytes are missing, so the peer must not see a clean end. The loop's reader is woken, and asks for the error.
fn break_off(socket: BorrowedFd<'_>, error: &io::Error) -> i32 {
    _ = set_socket_linger(socket, Some(Duration::ZERO));
    _ = shutdown(socket, Shutdown::Read);
    error.raw_os_error().unwrap_or(libc::EIO)
}

#[cfg(test)]
#[expect(unsafe_code)]
mod tests {
    use super::{AsFd, ErrorKind, IoId, IoSlice, Ledger, SockRef, io};
    use phaseloop_scheduler::internal::Table;
    use std::io::{Read, Write};
    use std::net::{TcpListener, TcpStream};
    use std::thread;

    /// A ledger whose write has met a full socket, that socket, its peer, and how many zeros come before the write.
    fn behind() -> (Ledger, IoId, TcpStream, TcpStream, usize) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut socket = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        socket.set_nonblocking(true).and(SockRef::from(&socket).set_send_buffer_size(4096)).unwrap();
        let zeros = std::iter::from_fn(|| socket.write(&[0; 4096]).ok()).sum();
        let (mut ledger, io) = (Ledger::default(), IoId(Table::default().insert(())));
        // SAFETY: it is sent at once.
        unsafe { ledger.push(io, socket.as_fd(), &[IoSlice::new(&vec![1; 1 << 20])]) };
        ledger.send(|_, _| ());
        assert_eq!(ledger.catch_up(io).unwrap_err().kind(), ErrorKind::WouldBlock);
        (ledger, io, socket, listener.accept().unwrap().0, zeros)
    }

    #[test]
    fn a_write_that_is_behind_arrives_before_the_shutdown_or_the_close() {
        for is_closed in [false, true] {
            let (mut ledger, io, socket, mut peer, zeros) = behind();
            let _kept = if is_closed { (ledger.close(|_| true), drop(socket), None).2 } else { Some(socket) };
            assert!(is_closed || ledger.put_off_shutdown(io));
            let reader = thread::spawn(move || {
                let mut data = Vec::new();
                peer.read_to_end(&mut data).map(|_| data)
            });
            while ledger.has_unsent() {
                ledger.retry(|_| true);
                thread::yield_now();
            }
            assert!(reader.join().unwrap().unwrap() == [vec![0; zeros], vec![1; 1 << 20]].concat());
            assert!(!ledger.has_setbacks());
        }
    }

    #[test]
    fn its_error_is_kept_until_the_stream_closes() {
        let (mut ledger, io, _socket, peer, _) = behind();
        drop(peer);
        let kind = |caught_up: io::Result<()>| caught_up.unwrap_err().kind();
        while kind(ledger.catch_up(io)) == ErrorKind::WouldBlock {
            thread::yield_now();
        }
        assert!(matches!(kind(ledger.failure(io)), ErrorKind::ConnectionReset | ErrorKind::BrokenPipe));
        ledger.close(|other| other == io);
        assert!(!ledger.has_setbacks());
    }
}
