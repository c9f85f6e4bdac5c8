//! Child processes. std starts them, since it knows how to quote arguments, for batch files too.

use crate::port::{Bell, READABLE};
use crate::signalled::Signalled;
use crate::win32::{check, lacks, own, would_block};
use crate::{groups, pipe};
use phaseloop_scheduler::{ExitStatus, Program, Signal, Stdio};
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{self, Command};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, DETACHED_PROCESS, OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
};

pub(crate) struct Child {
    process: process::Child,
    _exit: Signalled,
    is_killed_on_drop: bool,
    leads_group: bool,
}

/// Our end of one of a child's streams.
pub(crate) enum OurEnd {
    Overlapped(OwnedHandle),
    /// The next child of a pipeline gets it, and expects an ordinary one.
    ForNextChild(OwnedHandle),
}

impl Child {
    pub(crate) fn start(
        program: &Program,
        input: Option<OwnedHandle>,
        bell: Bell,
    ) -> io::Result<(Self, [Option<OurEnd>; 3])> {
        let (mut command, mut ours) = (command(program)?, [None, None, None]);
        let mut stream = |number: usize| stream(program, number).map(|(own, theirs)| (ours[number] = own, theirs).1);
        command.stdin(input.map_or_else(|| stream(0), |input| Ok(input.into()))?).stdout(stream(1)?).stderr(stream(2)?);
        let mut process = command.spawn()?;
        let set_up = || {
            if program.leads_group() {
                groups::found(process.id(), &process, program.is_killed_on_drop).and_then(|()| resume(process.id()))?;
            }
            Signalled::once(process.as_handle().try_clone_to_owned()?, bell, READABLE)
        };
        // The caller learns that it did not start, so it must not run on.
        let _exit = set_up().inspect_err(|_| _ = process.kill())?;
        Ok((
            Self { process, _exit, is_killed_on_drop: program.is_killed_on_drop, leads_group: program.leads_group() },
            ours,
        ))
    }

    pub(crate) fn id(&self) -> u32 {
        self.process.id()
    }

    pub(crate) fn reap(&mut self) -> io::Result<ExitStatus> {
        let Some(code) = self.process.try_wait()?.and_then(|status| status.code()) else { return would_block() };
        Ok(groups::signal_of(code as u32).map_or(ExitStatus::Code(code), ExitStatus::Signal))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        match (self.is_killed_on_drop, self.leads_group) {
            (true, true) => _ = groups::kill_group(self.id(), Signal::Kill),
            (true, false) => _ = groups::kill(self.id(), Signal::Kill),
            (false, _) => {}
        }
    }
}

fn command(program: &Program) -> io::Result<Command> {
    if program.arg0.is_some() || program.uid.or(program.gid).is_some() || program.terminal.is_some() {
        return lacks("`arg0`, `uid`, `gid` or `terminal` for a child");
    }
    let mut command = Command::new(&program.name);
    if program.clears_env {
        command.env_clear();
    }
    for (name, value) in &program.env {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    program.dir.iter().for_each(|dir| _ = command.current_dir(dir));
    // It waits until it is in its job, so that no child of its own is outside.
    let group = if program.leads_group() { CREATE_NEW_PROCESS_GROUP | CREATE_SUSPENDED } else { 0 };
    command.args(&program.args).creation_flags(group | if program.has_own_session { DETACHED_PROCESS } else { 0 });
    Ok(command)
}

fn stream(program: &Program, number: usize) -> io::Result<(Option<OurEnd>, process::Stdio)> {
    Ok(match program.stdio[number] {
        Some(Stdio::Piped) if number == 1 && program.feeds_next_child => {
            io::pipe().map(|(reader, writer)| (Some(OurEnd::ForNextChild(reader.into())), writer.into()))?
        }
        Some(Stdio::Piped) => {
            pipe::for_child(number == 0).map(|(ours, theirs)| (Some(OurEnd::Overlapped(ours)), theirs.into()))?
        }
        Some(Stdio::Null) => (None, process::Stdio::null()),
        _ => (None, process::Stdio::inherit()),
    })
}

/// std does not give the handle of the first thread, so it has to be looked for.
fn resume(pid: u32) -> io::Result<()> {
    let mut thread = THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: the calls fill in a structure whose size they are told, and take handles that are open.
    unsafe {
        let threads = own(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        check(Thread32First(threads.as_raw_handle(), &mut thread))?;
        while thread.th32OwnerProcessID != pid {
            check(Thread32Next(threads.as_raw_handle(), &mut thread))?;
        }
        let first = own(OpenThread(THREAD_SUSPEND_RESUME, 0, thread.th32ThreadID))?;
        check((ResumeThread(first.as_raw_handle()) != u32::MAX).into())
    }
}
