//! Running a script, on the host or on Node.

use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fmt, thread};

/// A script that takes this long has hung.
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Makes one test for each backend, of a function that takes its name.
macro_rules! on_each_backend {
    ($($name:ident),*) => {$(
        mod $name {
            crate::rig::on_each_backend!(@tests $name: epoll iouring kqueue);
        }
    )*};
    (@tests $name:ident: $($backend:ident)*) => {$(
        #[test]
        fn $backend() {
            crate::rig::if_available(stringify!($backend), super::$name);
        }
    )*};
}
pub(crate) use on_each_backend;

pub(crate) fn if_available(backend: &str, test: fn(&str)) {
    match phaseloop::Builder::new().backend(backend.parse().unwrap()).build().map(drop) {
        Ok(()) => test(backend),
        Err(error) => skip(error),
    }
}

/// Says that the current test did not run, past the harness's capture. In CI that is a failure.
pub(crate) fn skip(reason: impl fmt::Display) {
    assert!(env::var_os("PHASELOOP_TEST_NO_SKIPS").is_none(), "{reason}");
    writeln!(io::stderr(), "SKIPPED {}: {reason}", thread::current().name().unwrap()).unwrap();
}

pub(crate) fn host() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_phaseloop-js"));
    command.env_remove("FORCE_COLOR").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub(crate) fn host_on(backend: &str, script: &Path) -> Command {
    let mut command = host();
    command.env("PHASELOOP_BACKEND", backend).arg(script);
    command
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) stdout: String,
    pub(crate) stderr: String,
    /// As in a shell, 128 and its number for a signal.
    pub(crate) status: i32,
}

pub(crate) fn run(command: &mut Command) -> Ran {
    let child = command.spawn().unwrap();
    let (pid, (ended, outcome)) = (nix::unistd::Pid::from_raw(child.id() as i32), mpsc::channel());
    thread::spawn(move || ended.send(child.wait_with_output().unwrap()));
    let Ok(output) = outcome.recv_timeout(TIME_LIMIT) else {
        nix::sys::signal::kill(pid, nix::sys::signal::SIGKILL).unwrap();
        panic!("{command:?} hangs");
    };
    let text = |bytes| String::from_utf8_lossy(bytes).into();
    let status = output.status.code().or(output.status.signal().map(|signal| 128 + signal)).unwrap();
    Ran { stdout: text(&output.stdout), stderr: text(&output.stderr), status }
}
