//! One backend, as a test sees it.

use crate::Log;
use phaseloop::sim::Simulator;
use phaseloop::{Backend, Builder, Exit, Loop};
use std::io::{self, Write};
use std::process::{Command, ExitStatus};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, fmt, panic, thread};

/// A test that takes this long has hung. The variable is for long runs and slow machines.
const TIME_LIMIT: (&str, u64) = ("PHASELOOP_TEST_SECONDS", 60);

/// Set in the process that [`in_own_process`] starts.
const IS_OWN_PROCESS: &str = "PHASELOOP_TEST_IS_OWN_PROCESS";

/// With this set, a backend that cannot start fails its tests instead of skipping them.
const NO_SKIPS: &str = "PHASELOOP_TEST_NO_SKIPS";

const FIGURE: &str = "FIGURE ";

/// A way to build a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are the backends")]
pub enum Variant {
    Epoll,
    IoUring,
    TinyRings,
    Kqueue,
    FakeKqueue,
    Iocp,
    Sim,
}

/// Builds loops on one backend, and collects what the test says.
#[derive(Debug)]
pub struct Rig {
    /// The backend.
    pub variant: Variant,
    /// The test's output.
    pub log: Log,
    simulator: Simulator,
}

impl Rig {
    /// For a thread that a test starts.
    pub fn new(variant: Variant) -> Self {
        Self { variant, log: Log::default(), simulator: Simulator::new() }
    }

    /// Runs a test under the time limit, or says that it was skipped.
    pub fn test(variant: Variant, test: fn(&Self)) {
        let (is_running, has_ended) = mpsc::channel::<()>();
        let runner = thread::Builder::new().name(test_name()).spawn(move || {
            let _is_running = is_running;
            let rig = Self::new(variant);
            match rig.try_builder().and_then(Builder::build) {
                Ok(probe) => drop(probe),
                Err(error) if env::var_os(NO_SKIPS).is_some() => panic!("{error}"),
                Err(error) => return say_skipped(error),
            }
            if variant == Variant::Sim { rig.simulator.enter(|| test(&rig)) } else { test(&rig) }
        });
        let limit = Duration::from_secs(setting(TIME_LIMIT.0, TIME_LIMIT.1));
        assert_ne!(has_ended.recv_timeout(limit), Err(mpsc::RecvTimeoutError::Timeout), "the test hangs");
        runner.unwrap().join().unwrap_or_else(|payload| panic::resume_unwind(payload));
    }

    /// A program that is to run on this backend.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("PHASELOOP_BACKEND", self.backend().to_string());
        command
    }

    /// The value of `PHASELOOP_BACKEND` for this backend.
    pub fn backend(&self) -> Backend {
        match self.variant {
            Variant::Epoll => Backend::Epoll,
            Variant::IoUring | Variant::TinyRings => Backend::IoUring,
            Variant::Kqueue | Variant::FakeKqueue => Backend::Kqueue,
            Variant::Iocp => Backend::Iocp,
            Variant::Sim => Backend::Sim,
        }
    }

    fn try_builder(&self) -> io::Result<Builder> {
        Ok(match self.variant {
            Variant::Sim => Builder::new().scheduler(self.simulator.scheduler()),
            #[cfg(target_os = "linux")]
            Variant::TinyRings => {
                let mut rings = phaseloop_iouring::RingSizes::default();
                (rings.submissions, rings.completions, rings.buffers) = (4, 8, 2);
                Builder::new().scheduler(phaseloop_iouring::scheduler(Default::default(), rings)?)
            }
            #[cfg(target_os = "linux")]
            Variant::FakeKqueue => Builder::new()
                .scheduler(phaseloop_unix::scheduler(Default::default(), crate::fake_kqueue::FakeKqueue::new)?),
            #[cfg(not(target_os = "linux"))]
            Variant::FakeKqueue => return Err(io::Error::other("the fake kqueue needs Linux")),
            _ => Builder::new().backend(self.backend()),
        })
    }

    /// The permission bits that a file has after it has been given these. Windows keeps only whether it may be written.
    pub fn mode(&self, given: u32) -> u32 {
        match self.variant {
            Variant::Iocp if given & 0o200 == 0 => 0o444,
            Variant::Iocp => 0o666,
            _ => given,
        }
    }

    /// The error for a path whose folder is missing. Windows has a number of its own for that.
    pub fn missing_folder(&self) -> io::Error {
        io::Error::from_raw_os_error(if self.variant == Variant::Iocp { 3 } else { 2 })
    }

    /// A builder for this backend.
    pub fn builder(&self) -> Builder {
        self.try_builder().unwrap()
    }

    /// A loop with the default settings.
    pub fn build(&self) -> Loop {
        self.builder().build().unwrap()
    }

    /// Like `phaseloop::run`.
    pub fn run(&self, main: impl FnOnce()) -> Exit {
        self.build().run(main).unwrap()
    }

    /// Like `phaseloop::block_on`.
    pub fn block_on<F: Future>(&self, main: F) -> F::Output {
        self.build().block_on(main).unwrap()
    }

    /// A function that blocks the loop for some milliseconds.
    pub fn busy(&self) -> impl Fn(u64) + Copy + use<> {
        let simulator: Option<&Simulator> =
            (self.variant == Variant::Sim).then(|| &*Box::leak(self.simulator.clone().into()));
        move |millis| match simulator {
            Some(simulator) => simulator.advance(Duration::from_millis(millis)),
            None => thread::sleep(Duration::from_millis(millis)),
        }
    }

    /// A clock that is not the loop's, unless time is virtual.
    pub fn stopwatch(&self) -> impl Fn() -> Duration + Clone + use<> {
        let (variant, simulator, began) = (self.variant, self.simulator.clone(), Instant::now());
        let virtual_start = simulator.elapsed();
        move || if variant == Variant::Sim { simulator.elapsed() - virtual_start } else { began.elapsed() }
    }
}

/// Runs the rest of the current test in a process that does nothing else, with these environment variables.
pub fn in_own_process(variables: &[(&str, &str)], test: impl FnOnce()) {
    if env::var_os(IS_OWN_PROCESS).is_some() {
        return test();
    }
    let (status, output) = own_process_status(variables, test);
    assert!(status.success() && output.contains(" 1 passed"), "{status}\n{output}");
    output.lines().filter_map(|line| line.split_once(FIGURE)).for_each(|(_, figure)| println!("{FIGURE}{figure}"));
}

/// Like [`in_own_process`], for a test that is to end its process. Gives how that ended, and all that it wrote.
pub fn own_process_status(variables: &[(&str, &str)], test: impl FnOnce()) -> (ExitStatus, String) {
    if env::var_os(IS_OWN_PROCESS).is_some() {
        test();
        panic!("the process is still there");
    }
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", &test_name(), "--nocapture"]).env_remove("PHASELOOP_BACKEND").env(IS_OWN_PROCESS, "1");
    let output = command.envs(variables.iter().copied()).output().unwrap();
    (output.status, String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

/// Gives a figure that `--nocapture` shows, from a process of the test's own too.
pub fn say(figure: impl fmt::Display) {
    println!("{FIGURE}{}: {figure}", test_name());
}

/// Says that the current test did not run. It goes past the harness's capture, so that it is seen.
pub fn say_skipped(reason: impl fmt::Display) {
    io::stderr().write_all(format!("SKIPPED {}: {reason}\n", test_name()).as_bytes()).unwrap();
}

/// The number in an environment variable.
pub fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} has to be a number")))
}

/// The harness names a test's thread after it.
fn test_name() -> String {
    thread::current().name().unwrap().into()
}
