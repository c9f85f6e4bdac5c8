//! Signals by name, because their numbers differ from system to system.

use std::str::FromStr;
use std::{fmt, io};

macro_rules! signals {
    ($($(#[$only:meta])? $variant:ident $name:ident,)*) => {
        /// A signal. It is written and parsed as in `SIGINT`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Signal {$(
            #[doc = concat!("`", stringify!($name), "`.")]
            $(#[$only])?
            $variant,
        )*}

        const ALL: &[(Signal, &str)] = &[$($(#[$only])? (Signal::$variant, stringify!($name))),*];

        #[cfg(unix)]
        impl Signal {
            /// Its number on this system.
            pub fn number(self) -> i32 {
                match self {$($(#[$only])? Self::$variant => libc::$name,)*}
            }
        }
    };
}

signals! {
    Hup SIGHUP, Int SIGINT, Quit SIGQUIT, Ill SIGILL, Trap SIGTRAP, Abrt SIGABRT, Bus SIGBUS,
    Fpe SIGFPE, Kill SIGKILL, Usr1 SIGUSR1, Segv SIGSEGV, Usr2 SIGUSR2, Pipe SIGPIPE, Alrm SIGALRM,
    Term SIGTERM, Chld SIGCHLD, Cont SIGCONT, Stop SIGSTOP, Tstp SIGTSTP, Ttin SIGTTIN, Ttou SIGTTOU,
    Urg SIGURG, Xcpu SIGXCPU, Xfsz SIGXFSZ, Vtalrm SIGVTALRM, Prof SIGPROF, Winch SIGWINCH, Io SIGIO,
    Sys SIGSYS, #[cfg(windows)] Break SIGBREAK,
}

impl Signal {
    /// Every signal.
    pub fn all() -> impl Iterator<Item = Self> {
        ALL.iter().map(|&(signal, _)| signal)
    }

    /// Its name, such as `SIGINT`.
    pub fn name(self) -> &'static str {
        ALL[self as usize].1
    }

    /// Whether `signal::listen` takes it.
    pub fn can_be_caught(self) -> bool {
        !matches!(self, Self::Kill | Self::Stop | Self::Ill | Self::Fpe | Self::Bus | Self::Segv)
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Signal {
    type Err = io::Error;

    fn from_str(name: &str) -> io::Result<Self> {
        let found = ALL.iter().find(|(_, known)| *known == name);
        let unknown = || io::Error::new(io::ErrorKind::InvalidInput, format!("{name:?} is not a signal, like SIGINT"));
        found.map(|&(signal, _)| signal).ok_or_else(unknown)
    }
}
