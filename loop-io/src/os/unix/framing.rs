//! Whole messages as the bytes of a Unix socket.

use super::UnixStream;
use crate::relay::{Origin, Relay};
use phaseloop_core::internal::{Core, during, invalid};
use std::cell::RefCell;
use std::io;
use std::os::fd::OwnedFd;
use std::rc::{Rc, Weak};

const LARGEST_MESSAGE: usize = 64 << 20;

/// The length of the data in four bytes, the most significant first, and the count of descriptors in one.
const HEAD: usize = 5;

type Messages = Relay<io::Result<Message>>;

/// What a [`Channel`](super::Channel) carries.
#[derive(Debug)]
#[non_exhaustive]
pub struct Message {
    /// Its bytes.
    pub data: Vec<u8>,
    /// The descriptors that came with it. [`from_fd`](super::Descriptor::from_fd) makes one a handle.
    pub descriptors: Vec<OwnedFd>,
}

pub(super) fn encode(data: &[u8], descriptors: usize) -> io::Result<Vec<u8>> {
    if data.len() > LARGEST_MESSAGE {
        return Err(invalid(format!("cannot send a message of {} bytes: the limit is 64 MiB", data.len())));
    }
    Ok([&(data.len() as u32).to_be_bytes()[..], &[descriptors as u8], data].concat())
}

/// Cuts the bytes of a stream into messages. It pauses the stream until those have been taken.
pub(super) struct Decoder {
    messages: Weak<Messages>,
    stream: UnixStream,
    unfinished: RefCell<Vec<u8>>,
}

impl Decoder {
    #[track_caller]
    pub(super) fn start(stream: &UnixStream, messages: &Rc<Messages>) {
        let decoder =
            Rc::new(Self { messages: Rc::downgrade(messages), stream: stream.clone(), unfinished: RefCell::default() });
        let at_close = decoder.clone();
        messages.set_origin(decoder.clone());
        stream.set_ref(false);
        stream.on_data(move |_, data| decoder.decode(data));
        stream.on_close(move |_, outcome| at_close.end(outcome));
    }

    fn decode(&self, data: &[u8]) {
        let Some((core, messages)) = self.messages.upgrade().and_then(|it| Some((it.core()?, it))) else {
            return drop(self.stream.take_descriptors(usize::MAX));
        };
        let mut bytes = self.unfinished.take();
        bytes.extend_from_slice(data);
        let mut rest = &bytes[..];
        while let Some((&[a, b, c, d, count], body)) = rest.split_first_chunk::<HEAD>() {
            let len = u32::from_be_bytes([a, b, c, d]) as usize;
            if len <= LARGEST_MESSAGE && body.len() < len {
                break;
            }
            let descriptors = self.stream.take_descriptors(count.into());
            if len > LARGEST_MESSAGE || descriptors.len() < count.into() {
                self.stream.destroy();
                return self.end(Err(io::Error::new(io::ErrorKind::InvalidData, "the other end is not a channel")));
            }
            messages.push(&core, Ok(Message { data: body[..len].into(), descriptors }));
            self.stream.pause();
            rest = &body[len..];
        }
        let used = bytes.len() - rest.len();
        self.unfinished.replace(if used == 0 { bytes } else { bytes.split_off(used) });
    }

    fn end(&self, outcome: io::Result<()>) {
        let Some((core, messages)) = self.messages.upgrade().and_then(|it| Some((it.core()?, it))) else { return };
        let error = match outcome {
            // These two only say that the other end has gone before it had read everything.
            Err(error) if !matches!(error.kind(), io::ErrorKind::ConnectionReset | io::ErrorKind::BrokenPipe) => {
                Some(error)
            }
            _ if self.unfinished.take().is_empty() => None,
            _ => Some(io::Error::new(io::ErrorKind::UnexpectedEof, "the other end has closed in the middle of one")),
        };
        error.into_iter().for_each(|error| messages.push(&core, Err(during(format_args!("receive a message"), error))));
        messages.end();
    }
}

impl Origin for Decoder {
    fn stop(&self, _: &Core) {
        let stream = self.stream.clone();
        // The other end may be unable to read on until we do.
        stream.resume();
        self.stream.flushed().on_done(move |_| stream.destroy());
    }

    fn want_more(&self) {
        self.stream.resume();
    }
}
