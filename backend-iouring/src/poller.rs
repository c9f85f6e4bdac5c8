//! The ring and the epoll set, as one poller.

use crate::connection::{Connection, token_of};
use crate::epoll_set::{EpollSet, new_eventfd};
use crate::ring::{Ring, RingSizes};
use phaseloop_scheduler::Left;
use phaseloop_unix::{Buffer, Outgoing, Poller, Ready, Sent};
use std::io;
use std::mem::ManuallyDrop;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::task::Waker;
use std::time::Duration;

/// The user data of the poll on the epoll set. No request of a connection ends in two zero bits.
const SET: u64 = 4;

pub(crate) struct RingPoller {
    ring: ManuallyDrop<Ring>,
    set: EpollSet,
    /// By token.
    connections: Vec<Option<Connection>>,
    generation: u32,
    /// Those that receive from the next wait on. Until then, their input may still be handed to someone else.
    starting: Vec<u32>,
    /// What has been reaped between two waits.
    unreported: Vec<Ready>,
    /// An entry that the kernel has not seen yet may name one of these.
    closing: Vec<OwnedFd>,
}

impl RingPoller {
    pub(crate) fn new(sizes: RingSizes, must_be_faultless: bool) -> io::Result<Self> {
        let (set, ring) = (EpollSet::new()?, ManuallyDrop::new(Ring::new(sizes)?));
        let (connections, starting, unreported, closing) = Default::default();
        let mut poller = Self { ring, set, connections, generation: 0, starting, unreported, closing };
        if let Some(flaw) = poller.ring.flaw().filter(|_| must_be_faultless) {
            return Err(io::Error::new(io::ErrorKind::Unsupported, flaw));
        }
        poller.watch_set();
        Ok(poller)
    }

    fn watch_set(&mut self) {
        self.ring.watch(self.set.fd.as_raw_fd(), libc::POLLIN, SET);
    }

    #[inline]
    fn with_connection<T>(&mut self, token: u32, f: impl FnOnce(&mut Connection, &mut Ring) -> T) -> Option<T> {
        Some(f(self.connections.get_mut(token as usize)?.as_mut()?, &mut self.ring))
    }

    #[inline]
    fn enter(&mut self, timeout: Option<Duration>) -> io::Result<()> {
        let entered = self.ring.enter(timeout);
        if !self.closing.is_empty() && !self.ring.has_unsubmitted() {
            self.closing.clear();
        }
        entered
    }

    /// Has the kernel act on what is queued. The next wait meets the same error, and reports it.
    fn flush(&mut self) {
        if self.ring.has_unsubmitted() {
            _ = self.enter(Some(Duration::ZERO));
        }
    }

    #[inline]
    fn reap(&mut self, mut report: impl FnMut(Ready)) {
        while let Some(completion) = self.ring.next_completion() {
            match self.connections.get_mut(token_of(completion.user_data)) {
                _ if completion.user_data == SET => {
                    self.set.is_ready = true;
                    _ = (!completion.has_more).then(|| self.watch_set());
                }
                Some(Some(connection)) if connection.has_made(completion.user_data) => {
                    connection.complete(&mut self.ring, &self.set, completion).into_iter().for_each(&mut report);
                }
                _ => completion.data.into_iter().for_each(|data| self.ring.buffers.give_back(data)),
            }
        }
    }

    #[inline(never)]
    fn reap_for_later(&mut self) {
        let mut unreported = std::mem::take(&mut self.unreported);
        self.reap(|ready| unreported.push(ready));
        self.unreported = unreported;
    }
}

impl Poller for RingPoller {
    const SENDS_BATCHES: bool = true;

    fn name(&self) -> &'static str {
        "io_uring"
    }

    fn doorbell(&self) -> Waker {
        self.set.doorbell.clone().into()
    }

    fn register(&mut self, fd: BorrowedFd<'_>, token: u32) -> io::Result<()> {
        self.set.add(fd, token)
    }

    fn register_connection(&mut self, fd: BorrowedFd<'_>, token: u32) -> io::Result<()> {
        self.generation = self.generation.wrapping_add(1);
        self.connections.resize_with(self.connections.len().max(token as usize + 1), || None);
        self.connections[token as usize] = Some(Connection::new(fd.as_raw_fd(), token, self.generation));
        Ok(())
    }

    fn deregister(&mut self, fd: OwnedFd, token: u32) {
        let Some(connection) = self.connections.get_mut(token as usize).and_then(Option::take) else {
            return self.set.remove(fd.as_fd());
        };
        self.starting.retain(|&other| other != token);
        if connection.close(&mut self.ring, &self.set) {
            // As the kernel does when a socket is closed with input unread.
            _ = rustix::net::sockopt::set_socket_linger(&fd, Some(Duration::ZERO));
        }
        // A request holds its socket open. The peer is to see the close now, even if the loop goes on to block.
        if self.ring.has_unsubmitted() {
            self.closing.push(fd);
            self.flush();
        }
    }

    #[inline]
    fn wait(&mut self, mut timeout: Option<Duration>, mut report: impl FnMut(Ready)) -> io::Result<()> {
        if !self.starting.is_empty() {
            for token in self.starting.drain(..) {
                let connection = self.connections[token as usize].as_mut();
                self.unreported.extend(connection.and_then(|it| it.start_input(&mut self.ring, &self.set)));
            }
        }
        if !self.unreported.is_empty() || self.set.is_ready {
            self.unreported.drain(..).for_each(&mut report);
            timeout = Some(Duration::ZERO);
        }
        // With only the set to wait for, the ring would only add a system call.
        if self.ring.has_only_one_request() && timeout != Some(Duration::ZERO) && self.closing.is_empty() {
            return self.set.wait(timeout, report);
        }
        let entered = self.enter(timeout);
        self.reap(&mut report);
        if self.set.is_ready {
            self.set.wait(Some(Duration::ZERO), report)?;
        }
        entered
    }

    /// Deferred work does not make the ring itself readable, so this is an eventfd. It costs a little, and is made on demand.
    fn wait_fd(&mut self) -> io::Result<OwnedFd> {
        if let Some(signal) = self.set.doorbell.foreign.get() {
            return signal.try_clone();
        }
        let signal = new_eventfd()?;
        self.ring.signal_to(signal.as_fd())?;
        self.set.doorbell.foreign.get_or_init(|| signal).try_clone()
    }

    fn prepare_wait(&mut self, mut report: impl FnMut(Ready)) -> io::Result<bool> {
        self.wait(Some(Duration::ZERO), &mut report)?;
        // This fails if it is clear already.
        _ = self.set.doorbell.foreign.get().map(|signal| rustix::io::read(signal, &mut [0; 8]));
        // A completion that came before that has left no signal.
        self.reap(report);
        Ok(!self.ring.has_work() && !self.set.is_ready)
    }

    fn await_data(&mut self, token: u32) {
        if self.with_connection(token, |_, _| ()).is_some() {
            self.starting.push(token);
        }
    }

    fn await_room(&mut self, _: BorrowedFd<'_>, token: u32) {
        self.with_connection(token, Connection::await_room);
    }

    fn share(&mut self, token: u32) {
        self.with_connection(token, Connection::share);
        self.flush();
    }

    #[inline]
    fn receive(
        &mut self,
        token: u32,
        buffer: Buffer<'_>,
        read: impl FnOnce(Buffer<'_>) -> io::Result<(usize, Left)>,
    ) -> io::Result<(usize, Left)> {
        if self.with_connection(token, |connection, _| connection.could_overtake()) == Some(true) {
            self.reap_for_later();
            if self.ring.has_overflowed() {
                return Err(io::ErrorKind::WouldBlock.into());
            }
        }
        match self.connections.get_mut(token as usize) {
            Some(Some(connection)) => connection.read(&mut self.ring, &self.set, buffer, read),
            _ => read(buffer),
        }
    }

    fn send_all(&mut self, writes: &mut dyn Iterator<Item = Outgoing<'_>>, results: &mut [Sent]) {
        self.reap_for_later();
        self.ring.send_all(writes, results);
    }
}

impl Drop for RingPoller {
    fn drop(&mut self) {
        // SAFETY: it is not used again.
        let mut ring = unsafe { ManuallyDrop::take(&mut self.ring) };
        // After a fork, the set is still the parent's.
        if ring.is_ours() {
            self.connections.drain(..).flatten().for_each(|connection| _ = connection.close(&mut ring, &self.set));
        }
        ring.retire();
    }
}
