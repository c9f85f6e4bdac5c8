//! Running a script from a Rust program.

use crate::code_cache::CodeCache;
use crate::host::{Host, Role};
use crate::native::Family;
use crate::native::embedded::{Embedded, Reply, RustFunction};
use phaseloop::diagnostics::Site;
use phaseloop::{Loop, embed};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::RefCell;
use std::fmt::{self, Display};
use std::io;
use std::path::Path;
use std::rc::Rc;

/// A thread that Rust has started has 2 MiB, and the caller is using some of that.
const USUAL_STACK: usize = 1 << 20;

/// What a script may use: Node's modules, and functions of yours. Each run has an engine of its own.
///
/// ```
/// use phaseloop_js::{Runtime, Script};
///
/// let runtime = Runtime::new().function("double", |(number,): (i32,)| number.checked_mul(2).ok_or("too large"));
/// let script = Script::module("export default double(21)");
/// assert_eq!(runtime.run::<i32>(&phaseloop::Loop::new()?, script)?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Runtime {
    modules: Option<Vec<String>>,
    functions: Vec<(String, RustFunction)>,
    stack_size: usize,
    options: Vec<String>,
    code_cache: Option<CodeCache>,
    leaks_heap: bool,
}

/// The code to run. Source text imports from the current folder.
#[derive(Clone, Debug)]
pub struct Script {
    name: String,
    source: Option<String>,
    is_module: bool,
    arguments: Vec<String>,
}

/// Why a script gave no result.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// It threw this, which is shown with its stack, or its result was a promise that was rejected with it.
    Thrown(String),
    /// It called `process.exit`, or the loop ran out of work, before it had a result. This is its exit code.
    Ended(i32),
    /// Its result is not of the type that was asked for.
    Result(serde_json::Error),
    /// The engine or the loop failed.
    Io(io::Error),
}

impl Script {
    /// A CommonJS script. Its result is `module.exports`.
    pub fn commonjs(source: impl Into<String>) -> Self {
        Self { name: "[script]".into(), source: Some(source.into()), is_module: false, arguments: Vec::new() }
    }

    /// An ES module. Its result is its default export.
    pub fn module(source: impl Into<String>) -> Self {
        Self { is_module: true, ..Self::commonjs(source) }
    }

    /// A file of either kind.
    pub fn file(path: impl AsRef<Path>) -> Self {
        Self { name: path.as_ref().to_string_lossy().into(), source: None, is_module: false, arguments: Vec::new() }
    }

    /// What follows the script's name in `process.argv`.
    #[must_use]
    pub fn arguments(self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { arguments: arguments.into_iter().map(Into::into).collect(), ..self }
    }
}

impl Runtime {
    /// All built-in modules, and no function of yours.
    pub fn new() -> Self {
        Self {
            modules: None,
            functions: Vec::new(),
            stack_size: USUAL_STACK,
            options: Vec::new(),
            code_cache: None,
            leaks_heap: false,
        }
    }

    /// Lets a script import only these built-in modules, such as `events` or `fs/promises`.
    ///
    /// This is no sandbox. Globals such as `process` and `fetch` stay, and a worker has all modules.
    pub fn modules(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { modules: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// How much of the thread's stack a script may use. It is 1 MiB unless you have more to give.
    pub fn stack_size(self, stack_size: usize) -> Self {
        Self { stack_size, ..self }
    }

    /// Sets `process.execArgv`. Of Node's options, `--unhandled-rejections=MODE` and `--no-warnings` have an effect.
    /// `--explain` prints each callback with its phase and its line.
    pub fn options(self, options: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { options: options.into_iter().map(Into::into).collect(), ..self }
    }

    /// Takes compiled code from `cache`, and adds to it. That pays from the second run on.
    pub fn code_cache(self, cache: CodeCache) -> Self {
        Self { code_cache: Some(cache), ..self }
    }

    /// Never frees the script's values. That saves time if the process ends with the run.
    pub fn leak_heap(self) -> Self {
        Self { leaks_heap: true, ..self }
    }

    /// Adds a global function. Its arguments come as a tuple, and an error is thrown with its message.
    pub fn function<A: DeserializeOwned, T: Serialize, E: Display>(
        mut self,
        name: &str,
        function: impl Fn(A) -> Result<T, E> + 'static,
    ) -> Self {
        let call = move |json: &str| reply(function(arguments(json)?));
        self.functions.push((name.into(), RustFunction::Plain(Rc::new(call))));
        self
    }

    /// Adds a global function that gives a promise. Its future runs as a task of the loop.
    pub fn async_function<A: DeserializeOwned, T: Serialize, E: Display, F: Future<Output = Result<T, E>> + 'static>(
        mut self,
        name: &str,
        function: impl Fn(A) -> F + 'static,
    ) -> Self {
        let start = move |json: &str| {
            let started = arguments(json).map(&function);
            Box::pin(async { reply(started?.await) }) as _
        };
        self.functions.push((name.into(), RustFunction::Async(Rc::new(start))));
        self
    }

    /// Runs the script, and then the loop until nothing holds it. If the script's result is a promise, you get its value.
    ///
    /// A script that fails or exits leaves its timers and handles on the loop, so use a new loop after that.
    pub fn run<T: DeserializeOwned>(&self, event_loop: &Loop, script: Script) -> Result<T, Error> {
        let outcome = Rc::default();
        let code = self.drive(event_loop, script, Some(Rc::clone(&outcome))).map_err(Error::Io)?;
        let json = outcome.take().ok_or(Error::Ended(code))?.map_err(Error::Thrown)?;
        serde_json::from_str(&json).map_err(Error::Result)
    }

    /// Runs the script as Node runs a program, and gives its exit code. An uncaught exception goes to standard error.
    pub fn run_program(&self, event_loop: &Loop, script: Script) -> io::Result<i32> {
        self.drive(event_loop, script, None)
    }

    fn drive(&self, event_loop: &Loop, script: Script, outcome: Option<Rc<RefCell<Option<Reply>>>>) -> io::Result<i32> {
        let Self { modules, functions, stack_size, options, code_cache, leaks_heap } = self.clone();
        let (Script { name, source, is_module, arguments }, mut started) = (script, Ok(()));
        // Both the main script and what the host schedules for it are shown as the script's first line.
        let site = Site::in_script(&name, 1, 1, None);
        let command = [name].into_iter().chain(arguments).collect();
        let role = Role::Main(Embedded { options, command, source, is_module, modules, functions, outcome });
        let release = if leaks_heap { std::mem::forget } else { drop };
        let main = || started = Host::start(role, Family::new(code_cache), stack_size).map(release);
        let exit = embed::with_site(site, || event_loop.run(|| embed::with_site(site, main)))?;
        started.map(|()| exit.code())
    }
}

fn arguments<A: DeserializeOwned>(json: &str) -> Result<A, String> {
    // To serde, `()` is null and no empty tuple.
    let parsed = serde_json::from_str(json)
        .or_else(|error| if json == "[]" { serde_json::from_str("null").or(Err(error)) } else { Err(error) });
    parsed.map_err(|error| format!("wrong arguments: {error}"))
}

fn reply(result: Result<impl Serialize, impl Display>) -> Reply {
    serde_json::to_string(&result.map_err(|error| error.to_string())?).map_err(|error| error.to_string())
}

impl Default for Runtime {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").field("modules", &self.modules).finish_non_exhaustive()
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Thrown(error) => write!(f, "the script threw {error}"),
            Self::Ended(code) => write!(f, "the script ended with code {code} before it had a result"),
            Self::Result(error) => write!(f, "the script's result does not fit: {error}"),
            Self::Io(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
