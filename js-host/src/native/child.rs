//! Child processes.

use super::convert::{OrThrow, Word, or_throw, to_js};
use super::stream::Stream;
use super::{Exports, Failure, Handle, Js, files};
use crate::callback::Callback;
use nix::errno::Errno;
use phaseloop::os::unix::{Descriptor, UnixStream};
use phaseloop::process::{Child, Command, ExitStatus, Stdio};
use phaseloop::signal::Signal;
use rquickjs::convert::List;
use rquickjs::{Ctx, FromJs, IntoJs, Object, Result, Value};
use std::cell::{Cell, RefCell};
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("spawn", |plan: Plan, exited: Callback| {
        OrThrow(plan.spawn().inspect(|started| started.child.wait().on_done(move |status| exited.finish(status))))
    })?;
    exports.add("spawnSync", run_to_end)?;
    exports.add("killChild", |child: Handle<Child>, signal: String| or_throw(|| child.kill(signal.parse()?)))?;
    exports.add("refChild", |child: Handle<Child>, referenced| child.set_ref(referenced))?;
    exports.add("adoptChannel", adopt_channel)
}

/// What to run.
struct Plan {
    command: Command,
    /// For each of the child's descriptors.
    stdio: Vec<Route>,
}

enum Route {
    Ignore,
    Socket,
    /// A descriptor of the script's.
    Shared(usize),
    /// A socket of the script's.
    Lent(Handle<Stream>),
}

impl<'js> FromJs<'js> for Route {
    fn from_js(ctx: &Ctx<'js>, route: Value<'js>) -> Result<Self> {
        Ok(match route.as_number() {
            Some(number) => Self::Shared(number as usize),
            None if route.is_null() => Self::Ignore,
            None if route.is_string() => Self::Socket,
            None => Self::Lent(Handle::from_js(ctx, route)?),
        })
    }
}

/// Programs expect their standard descriptors to block. As in Node, that changes the script's socket too.
fn lend(stream: &Stream, number: u16) -> io::Result<OwnedFd> {
    let fd = match stream {
        Stream::Tcp(stream) => stream.try_clone_fd(),
        Stream::Unix(stream) => stream.try_clone_fd(),
        Stream::Pipe(stream) => stream.try_clone_fd(),
    }?;
    if number < 3 {
        rustix::io::ioctl_fionbio(&fd, false)?;
    }
    Ok(fd)
}

impl<'js> FromJs<'js> for Plan {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let plan = Object::from_js(ctx, value)?;
        let mut command = Command::new(plan.get::<_, Word>("file")?);
        command.arg0(plan.get::<_, Word>("argv0")?).args(plan.get::<_, Vec<Word>>("args")?);
        command.own_process_group(plan.get("detached")?).env_clear();
        for List((name, value)) in plan.get::<_, Vec<List<(Word, Word)>>>("env")? {
            command.env(name, value);
        }
        plan.get::<_, Option<Word>>("cwd")?.map(|dir| command.current_dir(dir));
        plan.get::<_, Option<u32>>("uid")?.map(|uid| command.uid(uid));
        plan.get::<_, Option<u32>>("gid")?.map(|gid| command.gid(gid));
        Ok(Self { command, stdio: plan.get("stdio")? })
    }
}

struct Started {
    child: Child,
    streams: Vec<Option<UnixStream>>,
}

impl Plan {
    /// As in Node, a "pipe" is a pair of sockets.
    fn spawn(mut self) -> io::Result<Started> {
        super::simulation::refuse("child processes")?;
        let mut streams = Vec::new();
        self.command.stdin(Stdio::Null).stdout(Stdio::Null).stderr(Stdio::Null);
        for (number, route) in (0..).zip(self.stdio) {
            let (ours, theirs) = match route {
                Route::Ignore => (None, None),
                Route::Shared(shared) => (None, Some(files::duplicate(shared)?)),
                Route::Lent(stream) => (None, Some(lend(&stream, number)?)),
                Route::Socket => std::os::unix::net::UnixStream::pair().map(|(a, b)| (Some(a), Some(b.into())))?,
            };
            theirs.map(|fd| self.command.descriptor(number, fd));
            streams.push(ours.map(UnixStream::from_fd).transpose()?);
        }
        Ok(Started { child: self.command.spawn()?, streams })
    }
}

/// What came of a child that was waited for.
#[derive(Default)]
struct Ended {
    pid: u32,
    status: Option<ExitStatus>,
    outputs: Vec<Option<Vec<u8>>>,
    error: Option<io::Error>,
}

to_js! {
    Started, |Started { child, streams }, ctx| {
        List((child.id(), Handle::new(child), Vec::from_iter(streams.into_iter().map(Js))))
    };
    Ended, |Ended { pid, status, outputs, error }, ctx| {
        List((pid, Js(status), Vec::from_iter(outputs.into_iter().map(Js)), error.map(Failure)))
    };
    ExitStatus, |status, ctx| match status {
        ExitStatus::Signal(signal) => signal.to_string().into_js(ctx)?,
        ExitStatus::OtherSignal(number) => format!("SIG{number}").into_js(ctx)?,
        _ => status.code().into_js(ctx)?,
    };
}

/// Runs a child on a loop of its own, so that the script's stands still.
fn run_to_end(plan: Plan, input: Option<Word>, millis: Option<u64>, most_bytes: f64, signal: String) -> OrThrow<Ended> {
    or_throw(|| {
        let (signal, ended) = (signal.parse()?, Rc::new(RefCell::new(Ended::default())));
        let mut outcome = Ok(());
        phaseloop::run(|| {
            let limits = Limits { time: millis.map(Duration::from_millis), bytes: most_bytes as usize, signal };
            outcome = plan.spawn().map(|started| supervise(started, input, &limits, &ended));
        })?;
        outcome.map(|()| ended.take())
    })
}

/// What Linux gives a socket by default.
const SOCKET_BUFFER: usize = 208 << 10;

struct Limits {
    time: Option<Duration>,
    bytes: usize,
    signal: Signal,
}

fn supervise(started: Started, input: Option<Word>, limits: &Limits, ended: &Rc<RefCell<Ended>>) {
    let outputs = (0..).zip(&started.streams).map(|(number, stream)| (number > 0 && stream.is_some()).then(Vec::new));
    *ended.borrow_mut() = Ended { pid: started.child.id(), outputs: outputs.collect(), ..Ended::default() };
    let (started, signal, room) = (Rc::new(started), limits.signal, Rc::new(Cell::new(limits.bytes)));
    let give_up = {
        let (started, ended) = (started.clone(), ended.clone());
        move |reason: Errno| {
            ended.borrow_mut().error.get_or_insert(reason.into());
            _ = started.child.kill(signal);
            started.streams.iter().flatten().for_each(UnixStream::destroy);
        }
    };
    if let Some(Some(stdin)) = started.streams.first() {
        let input = input.as_ref().map_or(&[][..], |input| input.0.as_bytes());
        // As in Node, a child may leave unread only as much as the kernel holds.
        let is_refused = stdin.send(input).is_err() && input.len() > SOCKET_BUFFER;
        if is_refused || stdin.unsent() > 0 {
            let ended = ended.clone();
            stdin.flushed().on_done(move |sent| {
                if sent.is_err() {
                    ended.borrow_mut().error.get_or_insert(Errno::EPIPE.into());
                }
            });
        }
        stdin.end();
        stdin.set_ref(false);
    }
    for (number, stream) in started.streams.iter().enumerate().skip(1) {
        let (ended, give_up, room) = (ended.clone(), give_up.clone(), room.clone());
        let Some(stream) = stream else { continue };
        stream.on_data(move |_, data| {
            ended.borrow_mut().outputs[number].get_or_insert_default().extend_from_slice(data);
            room.get().checked_sub(data.len()).map_or_else(|| give_up(Errno::ENOBUFS), |left| room.set(left));
        });
    }
    if let Some(time) = limits.time {
        phaseloop::set_timeout(time, move || give_up(Errno::ETIMEDOUT)).set_ref(false);
    }
    let ended = ended.clone();
    started.child.wait().on_done(move |status| ended.borrow_mut().status = status.ok());
}

/// Takes over the socket that `fork` gave this process.
fn adopt_channel(number: i32) -> OrThrow<UnixStream> {
    static WAS_TAKEN: AtomicBool = AtomicBool::new(false);
    or_throw(|| {
        if let Ok(standard @ 0..3) = usize::try_from(number) {
            return UnixStream::from_fd(files::duplicate(standard)?);
        }
        // All of this process's own descriptors are closed on `exec`, so one that is not was inherited.
        // SAFETY: asking for the flags of any number is harmless.
        let flags = Errno::result(unsafe { nix::libc::fcntl(number, nix::libc::F_GETFD) })?;
        if flags & nix::libc::FD_CLOEXEC != 0 || WAS_TAKEN.swap(true, Ordering::SeqCst) {
            return Err(Errno::EBADF.into());
        }
        // SAFETY: it is open and was inherited, so nothing here owns it, and this happens once.
        UnixStream::from_fd(unsafe { OwnedFd::from_raw_fd(number) })
    })
}
