//! The descriptors that a child starts with.

use crate::{channel, invalid, pty};
use phaseloop_scheduler::{Program, Stdio};
use rustix::io::{Errno, fcntl_dupfd_cloexec};
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;

/// Our ends of its standard input, output and error, and of its channel.
pub(crate) type OurEnds = [Option<OwnedFd>; 4];

pub(crate) struct Inheritance {
    /// The child's descriptors, each with the number that it is to have.
    pub(crate) moves: Vec<(OwnedFd, RawFd)>,
    pub(crate) terminal: Option<OwnedFd>,
    /// The value of the variable that tells the child of its channel.
    pub(crate) channel: Option<OsString>,
    /// The child moves descriptors to their numbers, so all that it needs has to wait here or higher.
    above: RawFd,
}

impl Inheritance {
    pub(crate) fn of(program: &Program, input: Option<BorrowedFd<'_>>) -> io::Result<(Self, OurEnds)> {
        let first_free = program.descriptors.keys().last().map_or(0, |&last| RawFd::from(last)).max(2) + 1;
        let above = first_free + RawFd::from(program.has_channel);
        let (mut this, mut ours) =
            (Self { moves: Vec::new(), terminal: None, channel: None, above }, OurEnds::default());
        if let Some(size) = program.terminal {
            let [emulator, theirs] = pty::open()?;
            pty::set_size(emulator.as_fd(), size)?;
            (ours[0], ours[1], this.terminal) = (Some(emulator.try_clone()?), Some(emulator), Some(theirs));
        }
        if program.has_channel {
            let (own, theirs) = UnixStream::pair()?;
            (ours[3], this.channel) = (Some(own.into()), Some(channel::describe(theirs.as_fd(), first_free)?));
            this.moves.push((this.raise(theirs.into())?, first_free));
        }
        for (number, (stdio, own)) in (0..).zip(program.stdio.iter().zip(&mut ours)) {
            let theirs = match (input.filter(|_| number == 0).or(this.terminal.as_ref().map(AsFd::as_fd)), stdio) {
                _ if program.descriptors.contains_key(&number) => continue,
                (Some(given), _) => this.duplicate(given)?,
                (None, Some(Stdio::Null)) => {
                    File::options().read(number == 0).write(number != 0).open("/dev/null")?.into()
                }
                (None, Some(Stdio::Piped)) => {
                    let (reader, writer) = io::pipe().map(|(reader, writer)| (reader.into(), writer.into()))?;
                    if number == 0 { (*own = Some(writer), reader).1 } else { (*own = Some(reader), writer).1 }
                }
                _ => continue,
            };
            this.moves.push((this.raise(theirs)?, number.into()));
        }
        for (&number, fd) in &program.descriptors {
            this.moves.push((this.duplicate(fd.as_fd())?, number.into()));
        }
        Ok((this, ours))
    }

    /// Gets a descriptor out of the way of the moves.
    pub(crate) fn raise(&self, fd: OwnedFd) -> io::Result<OwnedFd> {
        if fd.as_raw_fd() >= self.above { Ok(fd) } else { self.duplicate(fd.as_fd()) }
    }

    fn duplicate(&self, fd: BorrowedFd<'_>) -> io::Result<OwnedFd> {
        fcntl_dupfd_cloexec(fd, self.above).map_err(|error| match error {
            Errno::INVAL => invalid(format!("descriptor {} is too near the limit on open files", self.above - 1)),
            error => error.into(),
        })
    }
}
