//! How many system calls the loop's thread makes for one operation of each workload.

#![cfg(target_os = "linux")]

use nix::sys::ptrace::{self, Options};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::Pid;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::process::{ChildStdout, Command, Stdio};
use std::{env, thread};

const OPERATIONS: usize = 2000;

/// Where the clock cannot be read in user space, it must not count.
const CLOCK: u64 = libc::SYS_clock_gettime as u64;

#[test]
fn epoll() {
    check("epoll", [("tick", 0), ("burst", 0), ("spawn", 0), ("churn", 0), ("chain", 1), ("echo", 3)]);
}

#[test]
fn io_uring() {
    if let Err(error) = phaseloop::Builder::new().backend(phaseloop::Backend::IoUring).build() {
        assert!(env::var_os("PHASELOOP_TEST_NO_SKIPS").is_none(), "{error}");
        _ = writeln!(io::stderr(), "SKIPPED io_uring: {error}");
        return;
    }
    check("io_uring", [("tick", 0), ("burst", 0), ("spawn", 0), ("churn", 0), ("chain", 0), ("echo", 2)]);
}

/// Starting and ending take a few hundred calls, which the division drops.
fn check(backend: &str, expected: [(&str, usize); 6]) {
    assert_eq!(expected.map(|(workload, _)| (workload, count(backend, workload) / OPERATIONS)), expected);
}

#[expect(clippy::zombie_processes, reason = "`waitpid` reaps it")]
fn count(backend: &str, workload: &str) -> usize {
    let mut command = Command::new(env!("CARGO_BIN_EXE_contestant"));
    command.env("PHASELOOP_BACKEND", backend).env_remove("LD_LIBRARY_PATH").stdout(Stdio::piped());
    // SAFETY: this makes one system call, and allocates nothing.
    unsafe { command.pre_exec(|| Ok(ptrace::traceme()?)) };
    let mut child = command.args([workload, &OPERATIONS.to_string()]).spawn().unwrap();
    let pid = Pid::from_raw(child.id() as i32);
    thread::scope(|scope| {
        if workload == "echo" {
            scope.spawn(|| {
                ping(child.stdout.take().unwrap());
                child.kill().unwrap();
            });
        }
        calls_until_exit(pid)
    })
}

fn calls_until_exit(pid: Pid) -> usize {
    waitpid(pid, None).unwrap();
    ptrace::setoptions(pid, Options::PTRACE_O_TRACESYSGOOD | Options::PTRACE_O_EXITKILL).unwrap();
    let (mut calls, mut is_inside) = (0, false);
    loop {
        // These requests fail once it has been killed.
        _ = ptrace::syscall(pid, None);
        match waitpid(pid, None).unwrap() {
            WaitStatus::PtraceSyscall(_) => is_inside = !is_inside,
            WaitStatus::Exited(_, 0) | WaitStatus::Signaled(..) => return calls,
            other => panic!("{other:?}"),
        }
        // SAFETY: on the way into a call, the kernel fills that field of the union.
        calls +=
            usize::from(is_inside && ptrace::syscall_info(pid).is_ok_and(|call| unsafe { call.u.entry.nr } != CLOCK));
    }
}

fn ping(stdout: ChildStdout) {
    let port: u16 = BufReader::new(stdout).lines().next().unwrap().unwrap().parse().unwrap();
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    for _ in 0..OPERATIONS {
        stream.write_all(b"?").and_then(|()| stream.read_exact(&mut [0])).unwrap();
    }
}
