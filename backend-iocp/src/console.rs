//! The console: raw mode, and the size of its window. A process has only one.

use crate::win32::{check, lock};
use phaseloop_scheduler::WindowSize;
use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::os::windows::io::AsRawHandle;
use std::sync::Mutex;
use windows_sys::Win32::System::Console::{
    CONSOLE_SCREEN_BUFFER_INFO, ENABLE_ECHO_INPUT, ENABLE_LINE_INPUT, ENABLE_PROCESSED_INPUT,
    ENABLE_VIRTUAL_TERMINAL_INPUT, GetConsoleMode, GetConsoleScreenBufferInfo, SetConsoleMode,
};

struct Saved {
    input: File,
    mode: u32,
    guards: usize,
}

static SAVED: Mutex<Option<Saved>> = Mutex::new(None);

pub(crate) struct RawMode(());

impl RawMode {
    /// Keys such as the arrows then arrive as they do from a Unix terminal.
    pub(crate) fn enter() -> io::Result<Self> {
        let mut saved = lock(&SAVED);
        if saved.is_none() {
            let (input, mut mode) = (open("CONIN$")?, 0);
            // SAFETY: it writes the mode.
            check(unsafe { GetConsoleMode(input.as_raw_handle(), &mut mode) })?;
            let raw = mode & !(ENABLE_ECHO_INPUT | ENABLE_LINE_INPUT | ENABLE_PROCESSED_INPUT);
            set_mode(&input, raw | ENABLE_VIRTUAL_TERMINAL_INPUT).or_else(|_| set_mode(&input, raw))?;
            *saved = Some(Saved { input, mode, guards: 0 });
            // The linker keeps only what is used.
            std::hint::black_box(&AT_EXIT);
        }
        saved.iter_mut().for_each(|saved| saved.guards += 1);
        Ok(Self(()))
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        if let Some(saved) = lock(&SAVED).take_if(|saved| (saved.guards -= 1, saved.guards == 0).1) {
            _ = set_mode(&saved.input, saved.mode);
        }
    }
}

/// `std::process::exit` and Ctrl-Break run no handler of `atexit`, but the loader calls what is in this section.
#[used]
#[unsafe(link_section = ".CRT$XLP")]
static AT_EXIT: extern "system" fn(*mut c_void, u32, *mut c_void) = {
    extern "system" fn restore(_: *mut c_void, reason: u32, _: *mut c_void) {
        const PROCESS_DETACH: u32 = 0;
        if reason == PROCESS_DETACH
            && let Ok(Some(saved)) = SAVED.try_lock().as_deref()
        {
            _ = set_mode(&saved.input, saved.mode);
        }
    }
    restore
};

pub(crate) fn is_raw() -> bool {
    lock(&SAVED).is_some()
}

fn open(name: &str) -> io::Result<File> {
    File::options().read(true).write(true).open(name)
}

fn set_mode(input: &File, mode: u32) -> io::Result<()> {
    // SAFETY: the handle is open.
    check(unsafe { SetConsoleMode(input.as_raw_handle(), mode) })
}

pub(crate) fn window_size() -> io::Result<WindowSize> {
    let (screen, mut facts) = (open("CONOUT$")?, CONSOLE_SCREEN_BUFFER_INFO::default());
    // SAFETY: it fills the structure in.
    check(unsafe { GetConsoleScreenBufferInfo(screen.as_raw_handle(), &mut facts) })?;
    let window = facts.srWindow;
    Ok(WindowSize { columns: (window.Right - window.Left + 1) as u16, rows: (window.Bottom - window.Top + 1) as u16 })
}
