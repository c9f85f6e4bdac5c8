//! Signals by name, because their numbers differ from system to system.

use crate::error::invalid;
use std::str::FromStr;
use std::{fmt, io};

macro_rules! signals {
    ($($variant:ident $name:literal,)*) => {
        /// A signal. It is written and parsed as in `SIGINT`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Signal {$(
            #[doc = concat!("`", $name, "`.")]
            $variant,
        )*}

        const ALL: &[(Signal, &str)] = &[$((Signal::$variant, $name)),*];
    };
}

signals! {
    Hup "SIGHUP", Int "SIGINT", Quit "SIGQUIT", Ill "SIGILL", Trap "SIGTRAP", Abrt "SIGABRT", Bus "SIGBUS",
    Fpe "SIGFPE", Kill "SIGKILL", Usr1 "SIGUSR1", Segv "SIGSEGV", Usr2 "SIGUSR2", Pipe "SIGPIPE", Alrm "SIGALRM",
    Term "SIGTERM", Chld "SIGCHLD", Cont "SIGCONT", Stop "SIGSTOP", Tstp "SIGTSTP", Ttin "SIGTTIN", Ttou "SIGTTOU",
    Urg "SIGURG", Xcpu "SIGXCPU", Xfsz "SIGXFSZ", Vtalrm "SIGVTALRM", Prof "SIGPROF", Winch "SIGWINCH", Io "SIGIO",
    Sys "SIGSYS",
}

impl Signal {
    /// Every signal.
    pub fn all() -> impl Iterator<Item = Self> {
        ALL.iter().map(|&(signal, _)| signal)
    }

    /// Whether [`listen`](super::listen) takes it.
    pub(super) fn can_be_caught(self) -> bool {
        !matches!(self, Self::Kill | Self::Stop | Self::Ill | Self::Fpe | Self::Bus | Self::Segv)
    }

    pub(super) fn from_byte(byte: u8) -> Option<Self> {
        Self::all().nth(byte.into())
    }
}

/// How a scheduler reports a signal that it has caught. This is not the system's number.
pub fn signal_byte(signal: Signal) -> u8 {
    signal as u8
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(ALL[*self as usize].1)
    }
}

impl FromStr for Signal {
    type Err = io::Error;

    fn from_str(name: &str) -> io::Result<Self> {
        let found = ALL.iter().find(|(_, known)| *known == name);
        found.map(|&(signal, _)| signal).ok_or_else(|| invalid(format!("{name:?} is not a signal, like SIGINT")))
    }
}
