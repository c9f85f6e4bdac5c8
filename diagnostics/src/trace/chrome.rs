//! Slices in Chrome's trace event format.

use super::{Level, Slice};
use crate::lock;
use phaseloop_core::time::Instant;
use std::collections::HashMap;
use std::fmt::{self, Write as _};
use std::fs::{File, TryLockError};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

/// Each write ends with this, and the next one writes over it. So the file is whole whenever the process ends.
const END: &[u8] = b"\n]\n";

/// A track holds back no more than this, even if no callback starts.
const LONGEST_BACKLOG: usize = 64 << 10;

pub(crate) struct TraceFile {
    path: PathBuf,
    /// `None` after a failure.
    file: Mutex<Option<File>>,
    tracks: Mutex<HashMap<ThreadId, usize>>,
    arrows: AtomicU64,
}

impl TraceFile {
    pub(crate) fn create(path: &Path) -> io::Result<Arc<Self>> {
        let open = || {
            let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                return Err(io::Error::new(io::ErrorKind::ResourceBusy, "another loop is writing it"));
            }
            if file.metadata()?.len() > 0 {
                file.set_len(0)?;
            }
            let name = r#"{"ph":"M","name":"process_name","pid":1,"args":{"name":"phaseloop"}}"#;
            append(&mut file, &mut format!("[{name}").into_bytes()).map(|()| file)
        };
        let file = Mutex::new(Some(open().map_err(|error| cannot_write(path, &error))?));
        Ok(Arc::new(Self { path: path.into(), file, tracks: Mutex::default(), arrows: 0.into() }))
    }

    /// The one file of all loops of the process. A child inherits the variable, so it adds its id to the name.
    pub(crate) fn of_process(path: &Path) -> io::Result<Arc<Self>> {
        static FILE: Mutex<Option<Arc<TraceFile>>> = Mutex::new(None);
        let mut shared = lock(&FILE);
        let file = match shared.take().map_or_else(|| Self::create(path), Ok) {
            Err(error) if error.kind() == io::ErrorKind::ResourceBusy => {
                let mut own = path.as_os_str().to_owned();
                own.push(format!(".{}", process::id()));
                Self::create(own.as_ref())
            }
            file => file,
        };
        Ok(shared.insert(file?).clone())
    }
}

fn append(file: &mut File, events: &mut Vec<u8>) -> io::Result<()> {
    let start = file.stream_position()?;
    events.extend(END);
    // Even a full disk has room for the end where it stood before.
    let mend = |mut file: &File| {
        file.seek(SeekFrom::Start(start))?;
        file.write_all(END).and_then(|()| file.set_len(start + END.len() as u64))
    };
    file.write_all(events).inspect_err(|_| _ = mend(file))?;
    file.seek_relative(-(END.len() as i64))
}

fn cannot_write(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write the trace {path:?}: {error}"))
}

/// A track and a time.
#[derive(Clone, Copy)]
pub(super) struct Place(usize, Instant);

/// One thread's events, on their way to the file.
pub(super) struct Events {
    file: Arc<TraceFile>,
    track: usize,
    backlog: Vec<u8>,
}

impl Events {
    pub(super) fn new(file: Arc<TraceFile>) -> Self {
        let (thread, mut tracks) = (thread::current(), lock(&file.tracks));
        let next = tracks.len() + 1;
        let track = *tracks.entry(thread.id()).or_insert(next);
        drop(tracks);
        let mut events = Self { file, track, backlog: Vec::new() };
        if track == next {
            let name = Quoted(thread.name().unwrap_or("thread"));
            events.add(
                events.place(Instant::ORIGIN),
                format_args!(r#""ph":"M","name":"thread_name","args":{{"name":{name}}}"#),
            );
        }
        events
    }

    pub(super) fn place(&self, now: Instant) -> Place {
        Place(self.track, now)
    }

    pub(super) fn open(&mut self, &Slice { level, name, site }: &Slice<'_>, now: Instant) {
        let category = match level {
            Level::Turn => "turn",
            Level::Phase => "phase",
            Level::Callback => "callback",
            Level::BlockingCall => "blocking",
            Level::PoolCall => "pool",
        };
        let (name, args) = site.map_or((name.into(), String::new()), |site| {
            let (file, source) = (Quoted(site.file()), Quoted(site.source().unwrap_or_default()));
            (format!("{name} {site}"), format!(r#""file":{file},"line":{},"source":{source}"#, site.line()))
        });
        let name = Quoted(&name);
        self.add(self.place(now), format_args!(r#""ph":"B","cat":"{category}","name":{name},"args":{{{args}}}"#));
    }

    pub(super) fn close(&mut self, now: Instant) {
        self.add(self.place(now), format_args!(r#""ph":"E""#));
    }

    pub(super) fn arrow(&mut self, from: Place, now: Instant) {
        let id = self.file.arrows.fetch_add(1, Relaxed) + 1;
        self.add(from, format_args!(r#""ph":"s","cat":"arrow","name":"scheduled","id":{id}"#));
        self.add(self.place(now), format_args!(r#""ph":"f","bp":"e","cat":"arrow","name":"scheduled","id":{id}"#));
    }

    fn add(&mut self, Place(track, at): Place, fields: fmt::Arguments<'_>) {
        let nanos = (at - Instant::ORIGIN).as_nanos();
        _ = write!(
            self.backlog,
            ",\n{{{fields},\"pid\":1,\"tid\":{track},\"ts\":{}.{:03}}}",
            nanos / 1000,
            nanos % 1000
        );
        if self.backlog.len() > LONGEST_BACKLOG {
            self.flush();
        }
    }

    /// A failure ends the trace, and not the program.
    pub(super) fn flush(&mut self) {
        let mut slot = lock(&self.file.file);
        if let Some(file) = slot.as_mut().filter(|_| !self.backlog.is_empty())
            && let Err(error) = append(file, &mut self.backlog)
        {
            *slot = None;
            _ = writeln!(io::stderr(), "phaseloop: {}", cannot_write(&self.file.path, &error));
        }
        self.backlog.clear();
    }
}

/// A JSON string. Linking serde_json would add `PartialEq` impls that break type inference in our users' code.
struct Quoted<'a>(&'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        self.0.chars().try_for_each(|character| match character {
            '"' | '\\' => write!(f, "\\{character}"),
            ..' ' => write!(f, "\\u{:04x}", u32::from(character)),
            _ => f.write_char(character),
        })?;
        f.write_char('"')
    }
}
