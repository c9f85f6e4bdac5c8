//! Running a script, on the host or on Node.

use nix::sys::signal::{SIGKILL, kill};
use nix::unistd::Pid;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, fmt, fs, thread};
use tempfile::TempDir;

/// For a test to which the backend makes no difference.
pub(crate) const ANY_BACKEND: &str = if cfg!(target_os = "linux") { "epoll" } else { "kqueue" };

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
            if crate::rig::is_available(stringify!($backend)) {
                super::$name(stringify!($backend));
            }
        }
    )*};
}
pub(crate) use on_each_backend;

/// If it is not, this says that the test is skipped there.
pub(crate) fn is_available(backend: &str) -> bool {
    phaseloop::Builder::new().backend(backend.parse().unwrap()).build().map_err(skip).is_ok()
}

/// Says that the current test did not run, past the harness's capture. In CI that is a failure.
pub(crate) fn skip(reason: impl fmt::Display) {
    assert!(env::var_os("PHASELOOP_TEST_NO_SKIPS").is_none(), "{reason}");
    _ = writeln!(io::stderr(), "SKIPPED {}: {reason}", thread::current().name().unwrap());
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

pub(crate) fn setting(variable: &str, default: u32) -> u32 {
    env::var(variable).map_or(default, |value| value.parse().expect(variable))
}

pub(crate) fn run(command: &mut Command) -> Ran {
    converse(command, |_| ())
}

/// Lets `talk` use the child's streams, and collects what is left in them. A child that hangs is killed.
pub(crate) fn converse(command: &mut Command, talk: impl FnOnce(&mut Child)) -> Ran {
    let limit = Duration::from_secs(setting("PHASELOOP_TEST_SECONDS", 60).into());
    within(limit, command, talk).unwrap_or_else(|| panic!("{command:?} hangs"))
}

pub(crate) fn within(limit: Duration, command: &mut Command, talk: impl FnOnce(&mut Child)) -> Option<Ran> {
    let mut child = command.spawn().unwrap();
    let (pid, (still_running, ended)) = (Pid::from_raw(child.id() as i32), mpsc::channel::<()>());
    let killer = thread::spawn(move || {
        ended.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) && kill(pid, SIGKILL).is_ok()
    });
    talk(&mut child);
    let output = child.wait_with_output().unwrap();
    drop(still_running);
    let was_killed = killer.join().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into();
    let status = output.status.code().or(output.status.signal().map(|signal| 128 + signal)).unwrap();
    (!was_killed).then(|| Ran { stdout: text(&output.stdout), stderr: text(&output.stderr), status })
}

/// The file lasts as long as the directory.
pub(crate) fn save(name: &str, source: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let dir = tempfile::tempdir().unwrap();
    let script = dir.path().join(name);
    fs::write(&script, source).unwrap();
    (dir, script)
}

pub(crate) fn run_source(options: &[&str], name: &str, source: impl AsRef<[u8]>) -> Ran {
    run(host().args(options).arg(&save(name, source).1))
}

pub(crate) fn scripts_in(dir: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    let scripts = Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|end| end == "cjs" || end == "mjs")));
    assert!(!scripts.is_empty());
    scripts
}
