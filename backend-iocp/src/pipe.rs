//! One end of a named pipe. A child's pipes are named too, since anonymous ones have no overlapped calls.

use crate::operation::Operation;
use crate::port::{Bell, READABLE, WRITABLE};
use crate::win32::{invalid, is_any, own, wide, would_block};
use phaseloop_scheduler::{CHUNK_SIZE, Written};
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, IoSlice, Read, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::ptr;
use windows_sys::Win32::Foundation::{ERROR_BROKEN_PIPE, ERROR_PIPE_NOT_CONNECTED};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, PIPE_ACCESS_INBOUND, PIPE_ACCESS_OUTBOUND, ReadFile,
    SECURITY_IDENTIFICATION, WriteFile,
};
use windows_sys::Win32::System::Pipes::{CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES};

const PREFIX: &str = r"\\.\pipe\";

pub(crate) struct Pipe {
    reading: Option<Operation>,
    writing: Option<Operation>,
    /// `None` once it has been shut down.
    handle: Option<OwnedHandle>,
    unread: VecDeque<u8>,
    pub(crate) name: PathBuf,
    bell: Bell,
}

impl Pipe {
    /// `bell` has attached `handle`, or the bell of its listener has.
    pub(crate) fn new(handle: OwnedHandle, name: PathBuf, bell: Bell) -> Self {
        Self { reading: None, writing: None, handle: Some(handle), unread: VecDeque::new(), name, bell }
    }

    pub(crate) fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            match self.receive() {
                Err(error) if is_any(&error, &[ERROR_BROKEN_PIPE, ERROR_PIPE_NOT_CONNECTED]) => return Ok(0),
                received => self.unread = received?.into(),
            }
        }
        let count = self.unread.read(buffer)?;
        if self.unread.is_empty() {
            self.unread = VecDeque::new();
        }
        Ok(count)
    }

    fn receive(&mut self) -> io::Result<Vec<u8>> {
        let handle = self.handle.as_ref().ok_or_else(broken)?;
        if self.reading.is_none() {
            let pipe = handle.as_raw_handle();
            // SAFETY: it reads into the capacity of the buffer.
            self.reading = Some(unsafe {
                Operation::start(&self.bell, pipe, READABLE, Vec::with_capacity(CHUNK_SIZE), |overlapped, buffer| {
                    ReadFile(pipe, buffer, CHUNK_SIZE as u32, ptr::null_mut(), overlapped) != 0
                })?
            });
        }
        self.reading.take_if(|read| read.has_outcome(handle)).map_or_else(would_block, |read| read.into_data(handle))
    }

    /// A pipe cannot be asked whether it has room, so the bytes are copied for a write that may wait.
    pub(crate) fn write(&mut self, data: &[IoSlice<'_>]) -> io::Result<Written> {
        let (pipe, copy) = (self.handle.as_ref().ok_or_else(broken)?.as_raw_handle(), first_chunk(data));
        let len = copy.len();
        // SAFETY: it writes from the buffer.
        let write = unsafe {
            Operation::start(&self.bell, pipe, WRITABLE, copy, |overlapped, buffer| {
                WriteFile(pipe, buffer, len as u32, ptr::null_mut(), overlapped) != 0
            })?
        };
        Ok(if write.was_immediate { Written::Done(len) } else { (self.writing = Some(write), Written::Begun(len)).1 })
    }

    pub(crate) fn finish_write(&mut self) -> io::Result<()> {
        let handle = self.handle.as_ref().ok_or_else(broken)?;
        self.writing
            .take_if(|write| write.has_ended())
            .map_or_else(would_block, |write| write.outcome(handle).map(drop))
    }

    /// A pipe cannot be half open. The other end still gets all that was written.
    pub(crate) fn shut_down(&mut self) {
        if let Some((read, handle)) = self.reading.take().zip(self.handle.as_ref()) {
            self.unread.extend(read.into_data(handle).unwrap_or_default());
        }
        (self.writing, self.handle) = (None, None);
        self.bell.ring(READABLE);
    }
}

fn broken() -> io::Error {
    io::Error::from_raw_os_error(ERROR_BROKEN_PIPE as i32)
}

/// A copy of as much as one write takes.
pub(crate) fn first_chunk(data: &[IoSlice<'_>]) -> Vec<u8> {
    let mut copy = vec![0; data.iter().map(|slice| slice.len()).sum::<usize>().min(CHUNK_SIZE)];
    _ = (&mut copy[..]).write_vectored(data);
    copy
}

/// Any other path would open a file, or a pipe on another machine.
pub(crate) fn check_name(name: &Path) -> io::Result<()> {
    match name.to_str().and_then(|name| name.split_at_checked(PREFIX.len())) {
        Some((start, rest))
            if start.replace('?', ".").eq_ignore_ascii_case(PREFIX)
                && !rest.is_empty()
                && !rest.split(['/', '\\']).any(|part| part == "..") =>
        {
            Ok(())
        }
        _ => Err(invalid(format!("the name of a pipe has to start with {PREFIX}"))),
    }
}

/// Makes an instance of a pipe, for one client on this machine.
pub(crate) fn create(name: &Path, flags: u32) -> io::Result<OwnedHandle> {
    let (name, size) = (wide(name)?, CHUNK_SIZE as u32);
    // SAFETY: the name ends with a zero, and there are no attributes.
    unsafe {
        own(CreateNamedPipeW(
            name.as_ptr(),
            flags | FILE_FLAG_OVERLAPPED,
            PIPE_REJECT_REMOTE_CLIENTS,
            PIPE_UNLIMITED_INSTANCES,
            size,
            size,
            0,
            ptr::null(),
        ))
    }
}

/// Opens a client's end. The server can find out who we are, but cannot act as us.
pub(crate) fn open(name: &Path) -> io::Result<OwnedHandle> {
    Ok(File::options()
        .read(true)
        .write(true)
        .custom_flags(FILE_FLAG_OVERLAPPED)
        .security_qos_flags(SECURITY_IDENTIFICATION)
        .open(name)?
        .into())
}

/// Our end, and an ordinary one for a child to read from or to write to.
pub(crate) fn for_child(child_reads: bool) -> io::Result<(OwnedHandle, File)> {
    let name = PathBuf::from(format!("{PREFIX}phaseloop-{}-{:032x}", std::process::id(), fastrand::u128(..)));
    let ours = create(
        &name,
        FILE_FLAG_FIRST_PIPE_INSTANCE | if child_reads { PIPE_ACCESS_OUTBOUND } else { PIPE_ACCESS_INBOUND },
    )?;
    Ok((ours, File::options().read(child_reads).write(!child_reads).open(name)?))
}
