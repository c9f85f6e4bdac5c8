//! The line that scheduled something, in Rust or in a script.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::panic::Location;
use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Each site in a script is a copy of this at an address of its own. So a site is one word, with no `unsafe`.
const IN_A_SCRIPT: &Location<'_> = Location::caller();

static SCRIPTS: Mutex<Scripts> = Mutex::new(Scripts { sites: BTreeMap::new(), places: BTreeMap::new() });

thread_local! {
    /// What an embedder has put in the caller's place.
    static GIVEN: Cell<Option<Site>> = const { Cell::new(None) };
}

fn scripts() -> MutexGuard<'static, Scripts> {
    SCRIPTS.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Scripts {
    sites: BTreeMap<Place<'static>, Site>,
    /// By the site's address.
    places: BTreeMap<usize, Place<'static>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place<'a> {
    file: &'a str,
    line: u32,
    column: u32,
    source: Option<&'a str>,
}

/// A place in a program's source. It is shown as `file:line`, with control characters escaped.
#[derive(Clone, Copy)]
pub struct Site(&'static Location<'static>);

impl Site {
    /// The caller's, or the one that `embed::with_site` has put in its place.
    #[inline]
    #[track_caller]
    pub fn caller() -> Self {
        GIVEN.get().unwrap_or(Self(Location::caller()))
    }

    /// A place in a script, with the text of its line for reports to show.
    ///
    /// Each distinct one is kept for as long as the process lives.
    pub fn in_script(file: &str, line: u32, column: u32, source: Option<&str>) -> Self {
        let scripts = &mut *scripts();
        let known: &BTreeMap<Place<'_>, Self> = &scripts.sites;
        if let Some(&site) = known.get(&Place { file, line, column, source }) {
            return site;
        }
        let keep = |text: &str| &*Box::<str>::leak(text.into());
        let place = Place { file: keep(file), line, column, source: source.map(keep) };
        let site = Self(Box::leak(Box::new(*IN_A_SCRIPT)));
        scripts.sites.insert(place, site);
        scripts.places.insert(site.address(), place);
        site
    }

    /// The path of its file.
    pub fn file(self) -> &'static str {
        self.place().file
    }

    /// Its line, from 1.
    pub fn line(self) -> u32 {
        self.place().line
    }

    /// Its column, from 1.
    pub fn column(self) -> u32 {
        self.place().column
    }

    /// The text of its line, if an embedder has given that.
    pub fn source(self) -> Option<&'static str> {
        self.place().source
    }

    fn address(self) -> usize {
        ptr::from_ref(self.0).addr()
    }

    fn place(self) -> Place<'static> {
        match self.0 {
            location if location == IN_A_SCRIPT => scripts().places[&self.address()],
            location => Place { file: location.file(), line: location.line(), column: location.column(), source: None },
        }
    }
}

impl PartialEq for Site {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0) || self.place() == other.place()
    }
}

impl Eq for Site {}

impl Hash for Site {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.place().hash(state);
    }
}

/// With `{:#}`, the text of the line follows on a line of its own, if it is known.
impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Place { file, line, source, .. } = self.place();
        write!(f, "{}:{line}", Plain(file))?;
        source.filter(|_| f.alternate()).map_or(Ok(()), |source| write!(f, "\n      | {}", Plain(source.trim())))
    }
}

impl fmt::Debug for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}:{}", self.column())
    }
}

/// Shows someone else's text so that it cannot steer a terminal, start a line or change the direction of writing.
#[derive(Debug)]
pub struct Plain<'a>(pub &'a str);

impl fmt::Display for Plain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                write!(f, "{}", character.escape_default())
            }
            _ => f.write_char(character),
        })
    }
}

/// Puts a site, or none, in the caller's place until it is dropped.
#[derive(Debug)]
pub struct SiteScope(Option<Site>);

impl SiteScope {
    /// Starts the scope.
    pub fn enter(site: Option<Site>) -> Self {
        Self(GIVEN.replace(site))
    }
}

impl Drop for SiteScope {
    fn drop(&mut self) {
        GIVEN.set(self.0);
    }
}
