//! Standard input, which has no overlapped calls. It belongs to the process, so what comes goes to whichever stream asks next.

use crate::console;
use crate::port::{Bell, READABLE};
use crate::win32::{check, is_any, is_pipe, lock, would_block};
use phaseloop_scheduler::CHUNK_SIZE;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::os::windows::io::AsRawHandle;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{ptr, thread};
use windows_sys::Win32::Foundation::ERROR_BROKEN_PIPE;
use windows_sys::Win32::System::Pipes::PeekNamedPipe;

const LONGEST_PAUSE: Duration = Duration::from_millis(10);
const CTRL_Z: u8 = 0x1a;

static INPUT: Mutex<Input> = Mutex::new(Input { found: None, has_thread: false, waiting: Vec::new() });

struct Input {
    found: Option<io::Result<Found>>,
    has_thread: bool,
    waiting: Vec<Bell>,
}

enum Found {
    /// So many bytes can be read without waiting.
    InPipe(usize),
    Read(VecDeque<u8>),
}

pub(crate) fn read(mut file: &File, buffer: &mut [u8], bell: &Bell) -> io::Result<usize> {
    let mut input = lock(&INPUT);
    match input.found.take().transpose()? {
        Some(Found::InPipe(len)) => {
            let wanted = len.min(buffer.len());
            let count = file.read(&mut buffer[..wanted])?;
            input.found = (1..len).contains(&count).then(|| Ok(Found::InPipe(len - count)));
            Ok(count)
        }
        Some(Found::Read(mut data)) => {
            let count = data.read(buffer)?;
            input.found = (!data.is_empty()).then_some(Ok(Found::Read(data)));
            Ok(count)
        }
        None => {
            if !input.has_thread {
                thread::Builder::new().name("phaseloop-stdin".into()).spawn(wait_for_input)?;
                input.has_thread = true;
            }
            input.forget(bell);
            input.waiting.push(bell.clone());
            would_block()
        }
    }
}

/// What a pipe still holds is left for others, such as a child.
pub(crate) fn close(bell: &Bell) {
    let mut input = lock(&INPUT);
    input.forget(bell);
    input.found.take_if(|found| matches!(found, Ok(Found::InPipe(_))));
}

impl Input {
    fn forget(&mut self, bell: &Bell) {
        self.waiting.retain(|other| other.slot != bell.slot || !Arc::ptr_eq(&other.port, &bell.port));
    }
}

/// A read that waits on a pipe could not be taken back, and would hold up every other call on it, in children too.
fn wait_for_input() {
    let mut pause = Duration::from_micros(50);
    loop {
        let found = if is_pipe(&io::stdin()) { peek().transpose() } else { Some(read_console()) };
        let mut input = lock(&INPUT);
        if found.is_some() || input.waiting.is_empty() {
            let is_kept = !input.waiting.is_empty() || matches!(found, Some(Ok(Found::Read(_))));
            (input.found, input.has_thread) = (found.filter(|_| is_kept), false);
            return input.waiting.drain(..).for_each(|bell| bell.ring(READABLE));
        }
        drop(input);
        thread::sleep(pause);
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

fn peek() -> io::Result<Option<Found>> {
    let (pipe, mut len) = (io::stdin().as_raw_handle(), 0);
    // SAFETY: it is given no buffer, and writes only the count.
    match check(unsafe { PeekNamedPipe(pipe, ptr::null_mut(), 0, ptr::null_mut(), &mut len, ptr::null_mut()) }) {
        Err(error) if is_any(&error, &[ERROR_BROKEN_PIPE]) => Ok(Some(Found::Read(VecDeque::new()))),
        peeked => peeked.map(|()| (len > 0).then_some(Found::InPipe(len as usize))),
    }
}

/// std turns what a console gives into UTF-8. It takes Ctrl-Z for the end even in raw mode, where that is a key.
fn read_console() -> io::Result<Found> {
    let mut chunk = vec![0; CHUNK_SIZE];
    Ok(Found::Read(match io::stdin().read(&mut chunk)? {
        0 if console::is_raw() => [CTRL_Z].into(),
        count => chunk[..count].to_vec().into(),
    }))
}
