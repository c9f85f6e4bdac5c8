//! A TCP connection on the ring.
//!
//! While its messages are small and are taken at once, the ring receives them, which saves a system call for each. Otherwise
//! it is in the epoll set, and its data stays with the kernel until the loop reads. The ring's own poll would not do: it calls
//! all data urgent, so a short read would prove nothing.

use crate::buffers::{BUFFER_SIZE, Filled};
use crate::epoll_set::EpollSet;
use crate::ring::{Completion, Ring};
use phaseloop_scheduler::Left;
use phaseloop_unix::{Buffer, Ready};
use rustix::event::epoll::EventFlags;
use std::collections::VecDeque;
use std::io;
use std::os::fd::{BorrowedFd, RawFd};

/// After so many small messages in a row, the ring receives again.
const SMALL_READS_TO_RETURN: u8 = 16;

const RECEIVE: u64 = 1;
const WATCH_ROOM: u64 = 2;

pub(crate) struct Connection {
    fd: RawFd,
    /// A generation, the token, and two bits for the kind of request.
    id: u64,
    input: Input,
    /// What has been received and not read: in a buffer of the ring, or else copied out of several.
    held: Option<Filled>,
    #[expect(clippy::box_collection, reason = "it keeps an idle connection small")]
    spilled: Option<Box<VecDeque<u8>>>,
    /// What has ended the receive, after that data: 0, or an error's number.
    end: Option<i32>,
    awaits_room: bool,
    is_shared: bool,
    small_reads: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Input {
    NotYet,
    Receiving,
    /// The receive has been cancelled, and may still have data to report.
    Stopping,
    Watching,
    Ended,
}

#[inline]
pub(crate) fn token_of(user_data: u64) -> usize {
    (user_data as u32 >> 2) as usize
}

impl Connection {
    pub(crate) fn new(fd: RawFd, token: u32, generation: u32) -> Self {
        let (id, (held, spilled, end, awaits_room, is_shared, small_reads)) =
            (u64::from(generation) << 32 | u64::from(token << 2), Default::default());
        Self { fd, id, input: Input::NotYet, held, spilled, end, awaits_room, is_shared, small_reads }
    }

    #[inline]
    pub(crate) fn has_made(&self, user_data: u64) -> bool {
        user_data & !3 == self.id
    }

    pub(crate) fn start_input(&mut self, ring: &mut Ring, set: &EpollSet) -> Option<Ready> {
        match (self.input, self.is_shared) {
            (Input::NotYet, true) => self.watch_input(set),
            (Input::NotYet, false) => {
                self.input = Input::Receiving;
                ring.receive(self.fd, self.id | RECEIVE);
            }
            _ => {}
        }
        self.has_input().then(|| Ready::new(token_of(self.id) as u32).readable(true))
    }

    fn fd(&self) -> BorrowedFd<'_> {
        // SAFETY: the backend keeps it open until the connection has been closed.
        unsafe { BorrowedFd::borrow_raw(self.fd) }
    }

    fn watch_input(&mut self, set: &EpollSet) {
        (self.input, self.small_reads) = (Input::Watching, 0);
        if let Err(error) = set.add_for_input(self.fd(), token_of(self.id) as u32) {
            (self.input, self.end) = (Input::Ended, error.raw_os_error());
        }
    }

    /// The poll is multishot because the ring takes a peer's half-close for readiness in every direction. It reports that
    /// once, and goes on waiting.
    pub(crate) fn await_room(&mut self, ring: &mut Ring) {
        if !std::mem::replace(&mut self.awaits_room, true) {
            ring.watch(self.fd, libc::POLLOUT, self.id | WATCH_ROOM);
        }
    }

    fn stop_receiving(&mut self, ring: &mut Ring) {
        if self.input == Input::Receiving {
            self.input = Input::Stopping;
            ring.cancel(self.id | RECEIVE);
        }
    }

    pub(crate) fn share(&mut self, ring: &mut Ring) {
        self.is_shared = true;
        self.stop_receiving(ring);
    }

    /// Ends its requests, and says whether closing has to reset it, as it does with data unread and no other owner.
    pub(crate) fn close(mut self, ring: &mut Ring, set: &EpollSet) -> bool {
        self.stop_receiving(ring);
        if self.input == Input::Watching {
            set.remove(self.fd());
        }
        if self.awaits_room {
            ring.cancel(self.id | WATCH_ROOM);
        }
        let has_unread = self.held.map(|held| ring.buffers.give_back(held)).is_some() || self.spilled.is_some();
        has_unread && !self.is_shared
    }

    #[inline]
    pub(crate) fn complete(&mut self, ring: &mut Ring, set: &EpollSet, completion: Completion) -> Option<Ready> {
        let (token, kind) = (token_of(self.id) as u32, completion.user_data & 3);
        if kind == RECEIVE {
            let is_news = self.on_received(ring, set, completion);
            return is_news.then(|| Ready::new(token).readable(true).only_data(self.end.is_none()));
        } else if completion.result == -libc::ECANCELED {
            return None;
        }
        // A poll that has failed is started again, and the loop finds out for itself how things are.
        let flags = u32::try_from(completion.result).map_or(EventFlags::ERR, EventFlags::from_bits_retain);
        let has_room = flags.intersects(EventFlags::OUT | EventFlags::ERR | EventFlags::HUP);
        match (std::mem::take(&mut self.awaits_room), has_room, completion.has_more) {
            (true, true, true) => ring.cancel(self.id | WATCH_ROOM),
            (true, false, true) => self.awaits_room = true,
            (true, false, false) => self.await_room(ring),
            _ => {}
        }
        has_room.then(|| Ready::new(token).writable(true).only_data(true))
    }

    /// Returns whether the loop has to be told.
    #[inline]
    fn on_received(
        &mut self,
        ring: &mut Ring,
        set: &EpollSet,
        Completion { result, has_more, data, .. }: Completion,
    ) -> bool {
        let had_input = self.has_input();
        match data {
            Some(data) if result > 0 && !had_input => self.held = Some(data),
            Some(data) => self.spill(ring, data),
            None => {}
        }
        if result >= BUFFER_SIZE as i32 || self.spilled.as_ref().is_some_and(|spilled| spilled.len() >= BUFFER_SIZE) {
            self.stop_receiving(ring);
        }
        if !has_more {
            match -result {
                libc::ENOBUFS if self.input == Input::Receiving && ring.buffers.issue_more(2) => {
                    ring.receive(self.fd, self.id | RECEIVE);
                }
                ..0 | libc::ENOBUFS | libc::ECANCELED | libc::EINTR => self.watch_input(set),
                code => (self.input, self.end) = (Input::Ended, Some(code)),
            }
        }
        (!had_input && self.has_input()) || self.end.is_some()
    }

    #[inline]
    fn has_input(&self) -> bool {
        self.held.is_some() || self.spilled.is_some() || self.end.is_some()
    }

    fn spill(&mut self, ring: &mut Ring, data: Filled) {
        for filled in self.held.take().into_iter().chain([data]) {
            if let bytes @ [_, ..] = ring.buffers.bytes(&filled) {
                self.spilled.get_or_insert_default().extend(bytes);
            }
            ring.buffers.give_back(filled);
        }
    }

    #[inline]
    pub(crate) fn read(
        &mut self,
        ring: &mut Ring,
        set: &EpollSet,
        mut buffer: Buffer<'_>,
        read_directly: impl FnOnce(Buffer<'_>) -> io::Result<(usize, Left)>,
    ) -> io::Result<(usize, Left)> {
        let count = if let Some(mut held) = self.held.take() {
            let count = buffer.put(ring.buffers.bytes(&held));
            if held.consume(count) {
                self.held = Some(held)
            } else {
                ring.buffers.give_back(held)
            }
            count
        } else if let Some(spilled) = &mut self.spilled {
            let count = buffer.put(spilled.make_contiguous());
            spilled.drain(..count);
            self.spilled.take_if(|spilled| spilled.is_empty());
            count
        } else if let Some(code) = self.end.take() {
            return if code == 0 { Ok((0, Left::MaybeMore)) } else { Err(io::Error::from_raw_os_error(code)) };
        } else {
            return self.read_from_kernel(ring, set, buffer, read_directly);
        };
        let is_on_its_way = matches!(self.input, Input::Receiving | Input::Stopping);
        Ok((count, if is_on_its_way && !self.has_input() { Left::Nothing } else { Left::MaybeMore }))
    }

    fn read_from_kernel(
        &mut self,
        ring: &mut Ring,
        set: &EpollSet,
        buffer: Buffer<'_>,
        read_directly: impl FnOnce(Buffer<'_>) -> io::Result<(usize, Left)>,
    ) -> io::Result<(usize, Left)> {
        let (count, left) = read_directly(buffer)?;
        let is_small = count < BUFFER_SIZE && left == Left::Nothing && self.input == Input::Watching && !self.is_shared;
        self.small_reads = if is_small { self.small_reads + 1 } else { 0 };
        if self.small_reads == SMALL_READS_TO_RETURN {
            set.remove(self.fd());
            self.input = Input::NotYet;
            _ = self.start_input(ring, set);
        }
        Ok((count, left))
    }

    /// Whether a read would go to the kernel, although the ring may have older data that has not been reaped. The loop
    /// makes such a read when a write has failed, to get all that has arrived.
    #[inline]
    pub(crate) fn could_overtake(&self) -> bool {
        matches!(self.input, Input::Receiving | Input::Stopping) && !self.has_input()
    }
}
