//! Starting a process, with the results that libuv gives.
//!
//! std starts a child in one of two ways, which differ in speed and in what they inherit. Here all is worked out first, and
//! the child only makes system calls. So on Linux it can borrow our memory, and a large heap costs nothing.

#![expect(unsafe_code)]

use crate::inheritance::{Inheritance, OurEnds};
use crate::{channel, invalid, signals, uninterrupted};
use libc::{c_char, c_int};
use nix::sys::signal::{SigSet, SigmaskHow};
use phaseloop_scheduler::Program;
use rustix::process::{Pid, WaitOptions, waitpid};
use std::collections::BTreeMap;
use std::ffi::{CString, OsStr, OsString};
use std::io::{self, Read};
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::{env, ptr};

const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
const SHELL: &std::ffi::CStr = c"/bin/sh";

/// `input` is the descriptor of [`Program::input`].
pub(crate) fn spawn(program: &Program, input: Option<BorrowedFd<'_>>) -> io::Result<(Pid, OurEnds)> {
    channel::keep_private();
    let (mut environment, (inheritance, ours)) = (environment(program)?, Inheritance::of(program, input)?);
    environment.extend(inheritance.channel.clone().map(|value| (channel::VARIABLE.into(), value)));
    let candidates = candidates(&program.name, environment.get(OsStr::new("PATH")))?;
    let variables =
        c_strings(environment.iter().map(|(name, value)| [name, OsStr::new("="), value].join(OsStr::new(""))))?;
    let words = c_strings([program.arg0.as_ref().unwrap_or(&program.name)].into_iter().chain(&program.args))?;
    let dir = c_strings(&program.dir)?.pop();

    let (mut failure, failure_writer) = io::pipe()?;
    let failure_writer = inheritance.raise(failure_writer.into())?;

    signals::keep_statuses_of_children()?;
    // There is room in front for the shell, in case the program is a script with no first line to name one.
    let (arguments, variables) = ([vec![SHELL.as_ptr()], pointers(&words)].concat(), pointers(&variables));
    let mut plan = Plan { program, candidates, arguments, variables, dir, inheritance, failure_writer };
    // None of our signal handlers may run in the child.
    let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK)?;
    let started = start(&mut plan);
    drop(plan);
    _ = mask.thread_set_mask();

    let (pid, mut code) = (started?, [0; size_of::<c_int>()]);
    if failure.read_exact(&mut code).is_err() {
        return Ok((pid, ours));
    }
    _ = uninterrupted(|| waitpid(Some(pid), WaitOptions::empty()));
    Err(io::Error::from_raw_os_error(c_int::from_ne_bytes(code)))
}

fn environment(program: &Program) -> io::Result<BTreeMap<OsString, OsString>> {
    let mut variables =
        BTreeMap::from_iter(env::vars_os().filter(|(name, _)| !program.clears_env && name != channel::VARIABLE));
    for (name, value) in &program.env {
        if name.is_empty() || name.as_bytes().contains(&b'=') {
            return Err(invalid(format!("{name:?} is not the name of an environment variable")));
        }
        match value {
            Some(value) => variables.insert(name.clone(), value.clone()),
            None => variables.remove(name),
        };
    }
    Ok(variables)
}

/// The paths to try, in order. A bare name is looked for in the child's own `PATH`.
fn candidates(name: &OsStr, path: Option<&OsString>) -> io::Result<Vec<CString>> {
    if name.is_empty() || name.as_bytes().contains(&b'/') {
        return c_strings([name]);
    }
    c_strings(env::split_paths(path.map_or(OsStr::new(DEFAULT_PATH), |path| path)).map(|dir| dir.join(name)))
}

fn c_strings(texts: impl IntoIterator<Item: AsRef<OsStr>>) -> io::Result<Vec<CString>> {
    let convert =
        |text: &OsStr| CString::new(text.as_bytes()).map_err(|_| invalid(format!("{text:?} contains a nul byte")));
    texts.into_iter().map(|text| convert(text.as_ref())).collect()
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect()
}

/// All that the child needs, so that it allocates nothing and takes no lock.
struct Plan<'a> {
    program: &'a Program,
    candidates: Vec<CString>,
    arguments: Vec<*const c_char>,
    variables: Vec<*const c_char>,
    dir: Option<CString>,
    inheritance: Inheritance,
    /// It is closed by a successful `exec`. Otherwise it gets the error's number.
    failure_writer: OwnedFd,
}

#[cfg(target_os = "linux")]
fn start(plan: &mut Plan<'_>) -> io::Result<Pid> {
    extern "C" fn in_child(plan: *mut libc::c_void) -> c_int {
        // SAFETY: it is the plan, and the thread that owns it is suspended.
        unsafe { &mut *plan.cast::<Plan<'_>>() }.carry_out()
    }

    let mut stack = Vec::<u128>::with_capacity(4096);
    let (top, flags) =
        (stack.spare_capacity_mut().as_mut_ptr_range().end, libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD);
    // SAFETY: the child has a stack of its own, and this thread waits until it has called `exec` or `_exit`.
    let pid = unsafe { libc::clone(in_child, top.cast(), flags, ptr::from_mut(plan).cast()) };
    Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error)
}

#[cfg(not(target_os = "linux"))]
fn start(plan: &mut Plan<'_>) -> io::Result<Pid> {
    // SAFETY: the child makes only async-signal-safe calls.
    match unsafe { libc::fork() } {
        0 => plan.carry_out(),
        pid => Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error),
    }
}

impl Plan<'_> {
    /// Runs in the child.
    fn carry_out(&mut self) -> ! {
        let error = self.prepare().err().unwrap_or_else(|| self.execute());
        _ = rustix::io::write(&self.failure_writer, &error.raw_os_error().unwrap_or(libc::EINVAL).to_ne_bytes());
        // SAFETY: it has no preconditions, and runs no destructor.
        unsafe { libc::_exit(127) }
    }

    fn prepare(&self) -> io::Result<()> {
        signals::reset_all();
        if self.program.leads_session() {
            rustix::process::setsid()?;
        } else if self.program.has_own_group {
            rustix::process::setpgid(None, None)?;
        }
        self.inheritance.terminal.as_ref().map_or(Ok(()), rustix::process::ioctl_tiocsctty)?;
        for (fd, number) in &self.inheritance.moves {
            // SAFETY: the child's table of descriptors is its own, and nothing in it refers to that number.
            uninterrupted(|| nix::Error::result(unsafe { libc::dup2(fd.as_raw_fd(), *number) }))?;
        }
        // Programs expect these three to block. One that is closed stays so.
        for fd in [rustix::stdio::stdin(), rustix::stdio::stdout(), rustix::stdio::stderr()] {
            _ = rustix::io::ioctl_fionbio(fd, false);
        }
        self.dir.as_deref().map_or(Ok(()), rustix::process::chdir)?;
        become_user(self.program.uid, self.program.gid)?;
        Ok(SigSet::empty().thread_set_mask()?)
    }

    /// Tries the candidates as `execvp` does, and gives the reason if none starts.
    fn execute(&mut self) -> io::Error {
        let (variables, mut reason) = (self.variables.as_ptr(), nix::Error::ENOENT);
        for candidate in &self.candidates {
            // SAFETY: both lists point to strings that outlive the plan, and end with a null pointer.
            unsafe { libc::execve(candidate.as_ptr(), self.arguments[1..].as_ptr(), variables) };
            match nix::Error::last() {
                nix::Error::ENOEXEC => {
                    self.arguments[1] = candidate.as_ptr();
                    // SAFETY: as above.
                    unsafe { libc::execve(SHELL.as_ptr(), self.arguments.as_ptr(), variables) };
                    return io::Error::last_os_error();
                }
                nix::Error::EACCES => reason = nix::Error::EACCES,
                nix::Error::ENOENT | nix::Error::ENOTDIR if self.candidates.len() > 1 => {}
                error => return error.into(),
            }
        }
        reason.into()
    }
}

/// The C library would change each thread of the parent, whose memory the child shares.
#[cfg(target_os = "linux")]
fn become_user(uid: Option<u32>, gid: Option<u32>) -> io::Result<()> {
    use rustix::thread::{Gid, Uid, set_thread_gid, set_thread_groups, set_thread_uid};
    if uid.or(gid).is_some() {
        // Only root has further groups to lose, and only root may drop them.
        _ = set_thread_groups(&[]);
    }
    gid.map_or(Ok(()), |gid| set_thread_gid(Gid::from_raw_unchecked(gid)))?;
    Ok(uid.map_or(Ok(()), |uid| set_thread_uid(Uid::from_raw_unchecked(uid)))?)
}

#[cfg(not(target_os = "linux"))]
fn become_user(uid: Option<u32>, gid: Option<u32>) -> io::Result<()> {
    // SAFETY: these calls take only numbers, and a list that is empty.
    unsafe {
        if uid.or(gid).is_some() {
            libc::setgroups(0, ptr::null());
        }
        nix::Error::result(gid.map_or(0, |gid| libc::setgid(gid)))?;
        Ok(nix::Error::result(uid.map_or(0, |uid| libc::setuid(uid))).map(drop)?)
    }
}
