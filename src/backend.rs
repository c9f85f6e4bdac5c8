//! Choosing a backend.

use phaseloop_core::internal::with_context;
use phaseloop_core::os_error_code;
use phaseloop_pool::PoolSizes;
use phaseloop_scheduler::PhaseScheduler;
use std::str::FromStr;
use std::{env, fmt, io};

const VARIABLE: &str = "PHASELOOP_BACKEND";

/// What [`Backend::Auto`] tries, in order.
const CANDIDATES: &[Backend] =
    if cfg!(windows) { &[Backend::Iocp] } else { &[Backend::IoUring, Backend::Epoll, Backend::Kqueue] };

/// How a loop meets the operating system. Each but `Auto` needs the cargo feature of its name.
///
/// A backend that is asked for by name and cannot start is an error: there is no fallback.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// The one that the environment variable `PHASELOOP_BACKEND` names. Without that it is IOCP on Windows,
    /// and elsewhere the first of io_uring, epoll and
    /// kqueue that starts; [`Loop::passed_over`](crate::Loop::passed_over) tells why the others did not. It takes
    /// io_uring only on Linux 6.15 or later, since on older kernels an idle ring can count as waiting for a disk.
    #[default]
    Auto,
    /// io_uring, on Linux 6.1 or later.
    IoUring,
    /// epoll, on Linux.
    Epoll,
    /// kqueue, on macOS and the BSDs. On Linux its code runs over epoll.
    Kqueue,
    /// A completion port, on Windows.
    Iocp,
    /// A simulated world with no seed. To steer it, build the loop inside `sim::Simulator::enter` instead.
    Sim,
}

/// A backend that [`Backend::Auto`] could not use.
#[derive(Debug)]
#[non_exhaustive]
pub struct PassedOver {
    /// Which.
    pub backend: Backend,
    /// Why.
    pub reason: io::Error,
}

pub(crate) struct Choice {
    pub(crate) scheduler: Box<dyn PhaseScheduler>,
    pub(crate) passed_over: Vec<PassedOver>,
}

impl From<Box<dyn PhaseScheduler>> for Choice {
    fn from(scheduler: Box<dyn PhaseScheduler>) -> Self {
        Self { scheduler, passed_over: Vec::new() }
    }
}

impl Backend {
    pub(crate) fn choose(self, sizes: PoolSizes) -> io::Result<Choice> {
        match (self, env::var_os(VARIABLE)) {
            (Self::Auto, None) => first_that_starts(sizes),
            (Self::Auto, Some(name)) => {
                let named = name.to_string_lossy().parse().and_then(|backend: Self| backend.choose(sizes));
                named.map_err(|error| with_context(VARIABLE.into(), error))
            }
            (backend, _) => backend
                .start(sizes)
                .map(Choice::from)
                .map_err(|reason| with_context(format!("the {backend} backend is not available"), reason)),
        }
    }

    /// A backend that no one has asked for must not be noticed. Leaving the other features out is asking.
    fn start_unasked(self, sizes: PoolSizes) -> io::Result<Box<dyn PhaseScheduler>> {
        match self {
            #[cfg(all(feature = "iouring", any(feature = "epoll", feature = "kqueue"), target_os = "linux"))]
            Self::IoUring => phaseloop_iouring::scheduler_if_faultless(sizes, phaseloop_iouring::RingSizes::default()),
            _ => self.start(sizes),
        }
    }

    #[allow(unused_variables, reason = "a build with no real backend has no pool")]
    fn start(self, sizes: PoolSizes) -> io::Result<Box<dyn PhaseScheduler>> {
        let missing = |reason: String| Err(io::Error::new(io::ErrorKind::Unsupported, reason));
        match self {
            #[cfg(all(feature = "iouring", target_os = "linux"))]
            Self::IoUring => phaseloop_iouring::scheduler(sizes, phaseloop_iouring::RingSizes::default()),
            #[cfg(all(feature = "epoll", target_os = "linux"))]
            Self::Epoll => phaseloop_epoll::scheduler(sizes),
            #[cfg(all(feature = "kqueue", unix))]
            Self::Kqueue => phaseloop_kqueue::scheduler(sizes),
            #[cfg(all(feature = "iocp", windows))]
            Self::Iocp => phaseloop_iocp::scheduler(sizes),
            #[cfg(not(windows))]
            Self::Iocp => missing("it needs Windows".into()),
            #[cfg(feature = "sim")]
            Self::Sim => Ok(phaseloop_sim::Simulator::new().scheduler()),
            #[cfg(not(target_os = "linux"))]
            Self::IoUring | Self::Epoll => missing("it needs Linux".into()),
            #[cfg(not(unix))]
            Self::Kqueue => missing("it needs a Unix system".into()),
            _ => missing(format!("add the `{self}` feature to the phaseloop dependency")),
        }
    }
}

fn first_that_starts(sizes: PoolSizes) -> io::Result<Choice> {
    let mut passed_over = Vec::new();
    for backend in CANDIDATES.iter().copied() {
        match backend.start_unasked(sizes) {
            Ok(scheduler) => return Ok(Choice { scheduler, passed_over }),
            Err(reason) => passed_over.push(PassedOver { backend, reason }),
        }
    }
    let reasons: Vec<_> = passed_over.iter().map(PassedOver::to_string).collect();
    let message = format!("no backend can start: {}", reasons.join("; "));
    // The last one that the system has refused is the one that asks least of it.
    Err(match passed_over.iter().rev().find_map(|passed| os_error_code(&passed.reason)) {
        Some(code) => with_context(message, io::Error::from_raw_os_error(code)),
        None => io::Error::new(io::ErrorKind::Unsupported, message),
    })
}

/// Takes the values of `PHASELOOP_BACKEND`: `epoll`, `iouring` or `io_uring`, `kqueue` and `iocp`, in any letter case.
impl FromStr for Backend {
    type Err = io::Error;

    fn from_str(name: &str) -> io::Result<Self> {
        match name.trim().to_ascii_lowercase().as_str() {
            "epoll" => Ok(Self::Epoll),
            "iouring" | "io_uring" => Ok(Self::IoUring),
            "kqueue" => Ok(Self::Kqueue),
            "iocp" => Ok(Self::Iocp),
            _ => Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                format!("{name:?} is not a backend; the valid names are epoll, iouring (or io_uring), kqueue and iocp"),
            )),
        }
    }
}

/// The name of the backend's feature, or `auto`.
impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::IoUring => "iouring",
            Self::Epoll => "epoll",
            Self::Kqueue => "kqueue",
            Self::Iocp => "iocp",
            Self::Sim => "sim",
        })
    }
}

impl fmt::Display for PassedOver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} backend is not available: {}", self.backend, self.reason)
    }
}
