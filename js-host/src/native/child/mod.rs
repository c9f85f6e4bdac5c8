//! Child processes.

mod blocking;

use super::convert::{OrThrow, Word, or_throw, to_js};
use super::stream::Stream;
use super::{Exports, Handle, Js, files};
use crate::callback::Callback;
use nix::errno::Errno;
use phaseloop::os::unix::{Descriptor, UnixStream};
use phaseloop::process::{Child, Command, ExitStatus, Stdio};
use phaseloop::stream::PipeStream;
use rquickjs::convert::List;
use rquickjs::{Ctx, FromJs, IntoJs, Object, Result, Value};
use std::cell::RefCell;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::sync::atomic::{AtomicBool, Ordering};

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("spawn", |plan: Plan, exited: Callback| {
        OrThrow(plan.spawn().inspect(|started| started.child.wait().on_done(move |status| exited.finish(status))))
    })?;
    exports.add("spawnSync", blocking::run_to_end)?;
    exports.add("killChild", |child: Handle<Child>, signal: String| or_throw(|| child.kill(signal.parse()?)))?;
    exports.add("refChild", |child: Handle<Child>, referenced| child.set_ref(referenced))?;
    exports.add("setAside", |stream: Handle<Stream>| OrThrow(set_aside(&stream)))?;
    exports
        .add("takeUp", |aside: Handle<Aside>| or_throw(|| PipeStream::from_fd(aside.take().ok_or(Errno::EBADF)?)))?;
    exports.add("closeAside", |aside: Handle<Aside>| drop(aside.take()))?;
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
    /// Another child's output.
    Aside(Handle<Aside>),
}

/// The descriptor of a stream that the loop no longer reads, until the script takes it up again or closes it.
type Aside = RefCell<Option<OwnedFd>>;

/// The loop reads ahead even on a paused stream, and would take data that is meant for a child.
fn set_aside(stream: &Stream) -> io::Result<Handle<Aside>> {
    let fd = stream.try_clone_fd()?;
    stream.destroy();
    Ok(Handle::new(Some(fd).into()))
}

impl<'js> FromJs<'js> for Route {
    fn from_js(ctx: &Ctx<'js>, route: Value<'js>) -> Result<Self> {
        Ok(match route.as_number() {
            Some(number) => Self::Shared(number as usize),
            None if route.is_null() => Self::Ignore,
            None if route.is_string() => Self::Socket,
            None => match Handle::from_js(ctx, route.clone()) {
                Ok(aside) => Self::Aside(aside),
                Err(_) => Self::Lent(Handle::from_js(ctx, route)?),
            },
        })
    }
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
                Route::Lent(stream) => (None, Some(stream.try_clone_fd()?)),
                Route::Aside(aside) => (None, Some(aside.borrow().as_ref().ok_or(Errno::EBADF)?.try_clone()?)),
                Route::Socket => std::os::unix::net::UnixStream::pair().map(|(a, b)| (Some(a), Some(b.into())))?,
            };
            theirs.map(|fd| self.command.descriptor(number, fd));
            streams.push(ours.map(UnixStream::from_fd).transpose()?);
        }
        Ok(Started { child: self.command.spawn()?, streams })
    }
}

to_js! {
    Started, |Started { child, streams }, ctx| {
        List((child.id(), Handle::new(child), Vec::from_iter(streams.into_iter().map(Js))))
    };
    ExitStatus, |status, ctx| match status {
        ExitStatus::Signal(signal) => signal.to_string().into_js(ctx)?,
        ExitStatus::OtherSignal(number) => format!("SIG{number}").into_js(ctx)?,
        _ => status.code().into_js(ctx)?,
    };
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
