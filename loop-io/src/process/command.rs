//! Describing a process, and starting it.

use super::Child;
use crate::stream::PipeStream;
use phaseloop_core::Request;
use phaseloop_core::internal::{Core, Steps, current, during};
use phaseloop_scheduler::{ExitStatus, Program, Site, Spawned, Stdio, WindowSize};
use std::cell::RefCell;
use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::rc::Rc;

/// How a process ended, and all that it wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// How it ended.
    pub status: ExitStatus,
    /// Its standard output, if that was piped.
    pub stdout: Vec<u8>,
    /// Its standard error, if that was piped.
    pub stderr: Vec<u8>,
}

/// A process to start. No shell is involved, so each argument arrives as it is given.
#[derive(Clone, Debug)]
pub struct Command(pub(super) Program);

impl Command {
    /// A program by its path, or by a name to look for in `PATH`.
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        let mut command = Self(Program::default());
        command.0.name = program.as_ref().into();
        command
    }

    /// Adds an argument.
    pub fn arg(&mut self, arg: impl AsRef<OsStr>) -> &mut Self {
        self.args([arg])
    }

    /// Adds arguments.
    pub fn args(&mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> &mut Self {
        self.with(|program| program.args.extend(args.into_iter().map(|arg| arg.as_ref().into())))
    }

    /// Sets what the program is told that its name is.
    pub fn arg0(&mut self, name: impl AsRef<OsStr>) -> &mut Self {
        self.with(|program| program.arg0 = Some(name.as_ref().into()))
    }

    /// Sets an environment variable.
    pub fn env(&mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> &mut Self {
        self.with(|program| program.env.push((name.as_ref().into(), Some(value.as_ref().into()))))
    }

    /// Sets environment variables.
    pub fn envs(&mut self, variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>) -> &mut Self {
        variables.into_iter().fold(self, |command, (name, value)| command.env(name, value))
    }

    /// Removes an environment variable.
    pub fn env_remove(&mut self, name: impl AsRef<OsStr>) -> &mut Self {
        self.with(|program| program.env.push((name.as_ref().into(), None)))
    }

    /// Removes all environment variables, those set so far included.
    pub fn env_clear(&mut self) -> &mut Self {
        self.with(|program| (program.clears_env, program.env) = (true, Vec::new()))
    }

    /// Sets the working directory.
    pub fn current_dir(&mut self, dir: impl AsRef<Path>) -> &mut Self {
        self.with(|program| program.dir = Some(dir.as_ref().into()))
    }

    /// Sets where standard input comes from.
    pub fn stdin(&mut self, stdio: Stdio) -> &mut Self {
        self.with(|program| program.stdio[0] = Some(stdio))
    }

    /// Sets where standard output goes. For a file, use `descriptor`.
    pub fn stdout(&mut self, stdio: Stdio) -> &mut Self {
        self.with(|program| program.stdio[1] = Some(stdio))
    }

    /// Sets where standard error goes.
    pub fn stderr(&mut self, stdio: Stdio) -> &mut Self {
        self.with(|program| program.stdio[2] = Some(stdio))
    }

    /// Gives the child a descriptor under this number: a log file as 1, say, or a socket as 3.
    ///
    /// The command keeps it open, so drop the command before waiting for the end of a pipe. As 0, 1 or 2 it is made
    /// blocking, since that is what programs expect.
    #[cfg(unix)]
    pub fn descriptor(&mut self, number: u16, fd: impl Into<std::os::fd::OwnedFd>) -> &mut Self {
        self.with(|program| drop(program.descriptors.insert(number, fd.into().into())))
    }

    /// Puts the child in a process group of its own, so that Ctrl-C in the terminal does not reach it, and
    /// [`kill_group`](super::kill_group) reaches its own children too.
    pub fn own_process_group(&mut self, own: bool) -> &mut Self {
        self.with(|program| program.has_own_group = own)
    }

    /// Puts the child in a session of its own, like Node's `detached`. That is a process group of its own too, and has no
    /// terminal, so the child lives on when yours is closed. On Windows it has no console, so give it pipes or nothing to write to.
    #[doc(alias("detached", "setsid"))]
    pub fn own_session(&mut self, own: bool) -> &mut Self {
        self.with(|program| program.has_own_session = own)
    }

    /// Kills the child with `SIGKILL` when the last clone of its [`Child`], or the loop, is dropped.
    ///
    /// If it has a process group, a session or a terminal of its own, that kills the whole group, even after the child itself
    /// has exited. Until then the child is left a zombie, so that no other group can get the id.
    pub fn kill_on_drop(&mut self, kills: bool) -> &mut Self {
        self.with(|program| program.is_killed_on_drop = kills)
    }

    /// Runs the child on a new pseudo-terminal, in a session of its own. This takes the place of `stdin`, `stdout` and `stderr`.
    ///
    /// [`Child::stdin`] is then the keyboard, and [`Child::stdout`] has all that the terminal shows. To end the input, send Ctrl-D,
    /// which is the byte 4. Closing both streams hangs up.
    #[doc(alias = "pty")]
    pub fn terminal(&mut self, size: WindowSize) -> &mut Self {
        self.with(|program| program.terminal = Some(size))
    }

    /// Opens a [`Channel`](crate::os::unix::Channel) to the child, for messages and descriptors.
    ///
    /// It is [`Child::channel`] here. The child gets its end from [`Channel::to_parent`](crate::os::unix::Channel::to_parent).
    #[cfg(unix)]
    #[doc(alias = "fork")]
    pub fn channel(&mut self, has_channel: bool) -> &mut Self {
        self.with(|program| program.has_channel = has_channel)
    }

    /// Runs it as another user.
    pub fn uid(&mut self, uid: u32) -> &mut Self {
        self.with(|program| program.uid = Some(uid))
    }

    /// Runs it as another group.
    pub fn gid(&mut self, gid: u32) -> &mut Self {
        self.with(|program| program.gid = Some(gid))
    }

    /// Starts the process, or says why it cannot start. Streams that were not set are inherited.
    #[track_caller]
    pub fn spawn(&self) -> io::Result<Child> {
        let core = current("Command::spawn");
        Child::open(&core, self.start(&core)?, &self.0)
    }

    pub(super) fn start(&self, core: &Core) -> io::Result<Spawned> {
        let program = &self.0;
        let spawned = core.scheduler().processes().and_then(|processes| processes.spawn(program));
        spawned.map_err(|error| match &program.dir {
            Some(dir) => during(format_args!("run {:?} in {dir:?}", program.name), error),
            None => during(format_args!("run {:?}", program.name), error),
        })
    }

    /// Starts the process and gathers all its output in memory. If they were not set, its input is `Null`, and its
    /// output and error are `Piped`.
    ///
    /// Cancelling this closes the pipes and lets go of the loop. The process is left to run, unless
    /// [`kill_on_drop`](Self::kill_on_drop) is set.
    #[track_caller]
    pub fn output(&self) -> Request<Output> {
        let (owner, mut command) = (current("Command::output").id(), self.clone());
        for (stdio, default) in command.0.stdio.iter_mut().zip([Stdio::Null, Stdio::Piped, Stdio::Piped]) {
            stdio.get_or_insert(default);
        }
        let mut child = match command.spawn() {
            Ok(child) => child,
            Err(error) => return Request::failed(owner, Site::caller(), error),
        };
        child.stdin = None;
        let (request, settler) = Request::pending(owner);
        let (stdout, stderr) = (gather(child.stdout.as_ref()), gather(child.stderr.as_ref()));
        let (closed, gathering) = (child.closed(), Rc::new(Gathering(child)));
        let request = request.made_of(&gathering);
        closed.on_done(move |status| {
            drop(gathering);
            let output = || Ok(Output { status: status?, stdout: stdout()?, stderr: stderr()? });
            settler.settle(output());
        });
        request
    }

    fn with(&mut self, change: impl FnOnce(&mut Program)) -> &mut Self {
        change(&mut self.0);
        self
    }
}

/// The child of [`Command::output`].
struct Gathering(Child);

impl Steps for Gathering {
    fn withdraw(self: Rc<Self>, core: &Core) {
        self.0.let_go(core);
        self.0.stdout.iter().chain(&self.0.stderr).for_each(PipeStream::destroy);
        self.0.set_ref(false);
    }
}

/// Reads all of a pipe. The closure gives the result, once the pipe has closed.
fn gather(pipe: Option<&PipeStream>) -> impl FnOnce() -> io::Result<Vec<u8>> + use<> {
    let gathered = Rc::new(RefCell::new(Ok(Vec::new())));
    if let Some(pipe) = pipe {
        let (on_data, on_error) = (gathered.clone(), gathered.clone());
        pipe.on_data(move |_, data| on_data.borrow_mut().iter_mut().for_each(|all| all.extend_from_slice(data)));
        pipe.on_error(move |_, error| *on_error.borrow_mut() = Err(error));
    }
    move || gathered.replace(Ok(Vec::new()))
}
