//! The list of what holds a loop.

use phaseloop_scheduler::{Plain, Site};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::fmt;
use std::time::Duration;

/// How many sites, and how many holders of each, the text shows.
const SITES_SHOWN: usize = 20;
const HOLDERS_SHOWN: usize = 3;

/// All that holds a loop. It is shown grouped by site.
#[derive(Clone, Debug)]
pub struct Holders {
    /// The largest first.
    groups: Vec<Vec<Holder>>,
}

/// One thing that holds a loop.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Holder {
    /// What it is.
    pub kind: HolderKind,
    /// What a reader needs to recognise it, such as its delay, its addresses or its path. The wording may change.
    pub details: String,
    /// The time since it was made, if ages are being recorded. An immediate has none.
    pub age: Option<Duration>,
    /// The line that made it. For an accepted connection, that is its listener's.
    pub site: Site,
}

/// A kind of [`Holder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HolderKind {
    /// A timeout, an interval or a sleep.
    Timer,
    /// An immediate.
    Immediate,
    /// A stream, a listener, a UDP socket, a pipe or a watched descriptor.
    Socket,
    /// A file call, a lookup, a connect or a job.
    Request,
    /// A child process.
    Child,
    /// A worker.
    Worker,
    /// A port, or a channel to another process.
    Port,
    /// A signal listener.
    Signals,
    /// A [`Remote`](crate::Remote).
    Remote,
    /// A [`KeepAlive`](crate::KeepAlive), or the future of `block_on`.
    KeepAlive,
    /// A watcher of files, or of a terminal's size.
    Watcher,
    /// A callback of [`on_before_poll`](crate::on_before_poll).
    BeforePoll,
}

impl Holders {
    pub(crate) fn new(holders: impl IntoIterator<Item = Holder>) -> Self {
        let (mut groups, mut places) = (Vec::<Vec<_>>::new(), FxHashMap::default());
        for holder in holders {
            let place = *places.entry(holder.site).or_insert_with(|| {
                groups.push(Vec::new());
                groups.len() - 1
            });
            groups[place].push(holder);
        }
        groups.iter_mut().for_each(|group| group.sort_by_key(|holder| Reverse(holder.age)));
        groups.sort_by_key(|group| Reverse(group.len()));
        Self { groups }
    }

    /// Each site with its holders: the site that has most comes first, and so does the oldest holder.
    pub fn by_site(&self) -> impl Iterator<Item = (Site, &[Holder])> {
        self.groups.iter().map(|group| (group[0].site, &group[..]))
    }

    /// All of them, in the same order.
    pub fn iter(&self) -> impl Iterator<Item = &Holder> {
        self.groups.iter().flatten()
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.groups.iter().map(Vec::len).sum()
    }

    /// Whether nothing holds the loop.
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }
}

impl fmt::Display for Holders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for (site, holders) in self.by_site().take(SITES_SHOWN) {
            lines.push(format!("  {} from {site:#}", holders.len()));
            lines.extend(holders.iter().take(HOLDERS_SHOWN).map(|holder| format!("    {holder}")));
            lines.extend(holders.get(HOLDERS_SHOWN).map(|_| format!("    and {} more", holders.len() - HOLDERS_SHOWN)));
        }
        lines.extend(
            self.groups.get(SITES_SHOWN).map(|_| format!("  and {} more sites", self.groups.len() - SITES_SHOWN)),
        );
        if lines.is_empty() { f.write_str("  nothing") } else { f.write_str(&lines.join("\n")) }
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Plain(&self.details).fmt(f)?;
        self.age.map_or(Ok(()), |age| write!(f, ", {age:.1?} old"))
    }
}

/// A kind of holder, and what to call one when nothing more is known about it.
#[derive(Debug)]
pub struct Sort(pub HolderKind, pub &'static str);
