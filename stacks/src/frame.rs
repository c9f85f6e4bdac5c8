//! From addresses to functions and lines, and whose those are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::{env, fmt, fs, ptr};

/// Where cargo and rustup keep what is not the user's.
const LIBRARY_FOLDERS: [&str; 5] = ["/registry/src/", "/git/checkouts/", "/rustc/", "/rustlib/", "/rust/deps/"];

/// The folders of phaseloop's libraries, for a program that depends on a checkout.
const OUR_FOLDERS: [&str; 10] = [
    "src",
    "loop-",
    "backend-",
    "diagnostics",
    "inline-fn",
    "scheduler",
    "stacks",
    "sys-",
    "thread-bound",
    "worker-pool",
];

/// One function on a stack. It is shown as `function at file:line`, or as much of that as is known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Frame {
    /// Its name, unless the program has been stripped of its symbols.
    pub function: Option<String>,
    /// The file and the line that it has reached, if it has debug information.
    pub line: Option<(PathBuf, u32)>,
    /// Whether it is the user's own code, and not that of std, phaseloop or a dependency.
    pub is_users: bool,
}

impl Frame {
    fn of(symbol: &backtrace::Symbol) -> Self {
        let function =
            symbol.name().map(|name| without_closures(&format!("{name:#}"))).filter(|name| !name.starts_with('{'));
        let line = symbol.filename().map(Path::to_owned).zip(symbol.lineno());
        let mut frame = Self { function, line, is_users: false };
        frame.is_users = match &frame.line {
            Some((file, line)) => *line > 0 && is_users_file(file),
            None => frame.library().is_some_and(|name| PROGRAM.as_deref() == Some(name)),
        };
        frame
    }

    /// The crate that it is in, if that can be told.
    pub fn library(&self) -> Option<&str> {
        let from_file = || {
            let file = self.line.as_ref()?.0.to_str()?;
            let folder =
                file.split_once("/library/").or_else(|| file.split_once("/registry/src/")?.1.split_once('/'))?.1;
            let folder = folder.split('/').next()?;
            Some(
                folder
                    .match_indices('-')
                    .find(|(at, _)| folder[at + 1..].starts_with(char::is_numeric))
                    .map_or(folder, |(at, _)| &folder[..at]),
            )
        };
        let from_name = || Some(self.function.as_ref()?.trim_start_matches(['<', '&']).split_once("::")?.0);
        let is_a_name = |name: &&str| name.chars().all(|it| it.is_alphanumeric() || it == '_');
        if self.is_ours() { Some("phaseloop") } else { from_file().or_else(|| from_name().filter(is_a_name)) }
    }

    /// Whether it is phaseloop's.
    pub fn is_ours(&self) -> bool {
        match (&self.line, &self.function) {
            (Some((file, _)), _) => {
                is_our_file(file) || file.to_string_lossy().contains("/phaseloop-") && !is_users_file(file)
            }
            (None, Some(function)) => function.trim_start_matches('<').starts_with("phaseloop"),
            (None, None) => false,
        }
    }

    /// Its file and line, with the path from the current folder if it is below that.
    pub fn location(&self) -> Option<String> {
        let (file, line) = self.line.as_ref()?;
        let below = env::current_dir().ok().and_then(|folder| file.strip_prefix(folder).ok());
        Some(format!("{}:{line}", below.unwrap_or(file).display()))
    }

    /// The text of its line, if the file is there.
    pub fn source(&self) -> Option<String> {
        let (file, line) = self.line.as_ref().filter(|(file, _)| file.is_file())?;
        Some(fs::read_to_string(file).ok()?.lines().nth(line.checked_sub(1)? as usize)?.trim().into())
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.function, self.location()) {
            (Some(function), Some(location)) => write!(f, "{function} at {location}"),
            (function, location) => {
                f.write_str(function.as_deref().or(location.as_deref()).unwrap_or("a function with no name"))
            }
        }
    }
}

/// The frames of a stack, innermost first, with those that were inlined. The first call reads the program's symbols, and
/// each address is looked up once.
pub fn resolve(addresses: &[usize]) -> Vec<Frame> {
    static KNOWN: Mutex<BTreeMap<usize, Vec<Frame>>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    addresses.iter().flat_map(|&address| known.entry(address).or_insert_with(|| frames_at(address)).clone()).collect()
}

fn frames_at(address: usize) -> Vec<Frame> {
    let mut frames = Vec::new();
    backtrace::resolve(ptr::without_provenance_mut(address), |symbol| frames.push(Frame::of(symbol)));
    if frames.is_empty() { vec![Frame::default()] } else { frames }
}

/// Whether a source file is the user's own.
fn is_users_file(file: &Path) -> bool {
    let text = file.to_string_lossy().replace('\\', "/");
    text.ends_with(".rs")
        && !text.starts_with("library/")
        && !LIBRARY_FOLDERS.iter().any(|it| text.contains(it))
        && !is_our_file(file)
}

fn is_our_file(file: &Path) -> bool {
    let inside = CHECKOUT.and_then(|checkout| file.strip_prefix(checkout).ok()?.to_str());
    inside.is_some_and(|inside| OUR_FOLDERS.iter().any(|folder| inside.starts_with(folder)))
}

/// The root of our source, if that is a checkout. Our own debug information cannot tell, since a program may have none
/// for us and still hold our generic code.
static CHECKOUT: LazyLock<Option<&Path>> = LazyLock::new(|| {
    let file = Some(Path::new(file!())).filter(|file| file.ends_with("stacks/src/frame.rs"))?;
    // Cargo names the files of a workspace's members from its root, and all others in full.
    if file.has_root() { file.ancestors().nth(3) } else { Path::new(env!("CARGO_MANIFEST_DIR")).parent() }
});

/// The name of the program's own crate. Without debug information, no other is known to be the user's.
static PROGRAM: LazyLock<Option<String>> = LazyLock::new(|| {
    let path = env::current_exe().ok()?;
    let name = path.file_stem()?.to_str()?;
    let is_hash = |text: &str| text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    Some(name.rsplit_once('-').filter(|(_, end)| is_hash(end)).map_or(name, |(name, _)| name).replace('-', "_"))
});

/// The body of an `async fn` is a closure to the compiler, and that tells a reader nothing.
fn without_closures(name: &str) -> String {
    let mut name = name;
    while let Some((outer, _)) = name.rsplit_once("::{").filter(|(_, last)| last.ends_with('}') && !last.contains("::"))
    {
        name = outer;
    }
    name.into()
}
