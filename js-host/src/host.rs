//! One thread's script engine, as a part of its loop.

use crate::callback::Callback;
use crate::native::embedded::Embedded;
use crate::native::{self, Family, Message, modules};
use crate::{diagnose, engine};
use phaseloop::diagnostics::Site;
use phaseloop::worker::Port;
use phaseloop::{Engine, embed};
use rquickjs::function::IntoArgs;
use rquickjs::{CatchResultExt, Context, Ctx, Exception, FromJs, Function, Object, Persistent, Value};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::io::{self, Write};
use std::rc::{Rc, Weak};
use std::sync::Arc;

/// Node's status for an exception in the handling of an exception.
const HANDLER_FAILED: i32 = 7;

/// An `await` has no site, so a chain of more jobs than this is put down to the line where it is found running.
const LONG_CHAIN: u64 = 100;

thread_local! {
    static CURRENT: RefCell<Weak<Host>> = const { RefCell::new(Weak::new()) };
}

/// What a thread is to run.
pub(crate) enum Role {
    Main(Embedded),
    Worker { settings: Message, parent: Port<Message> },
}

pub(crate) struct Host {
    /// What `internal/hooks` exports.
    hooks: OnceCell<Persistent<Object<'static>>>,
    rejections: RefCell<Rejections>,
    pub(crate) state: native::State,
    pub(crate) family: Arc<Family>,
    /// As in Node, it starts after the main script and its drain, but before the script of a worker.
    pub(crate) loop_has_started: Cell<bool>,
    /// How many have ended.
    pub(crate) drains: Cell<u64>,
    /// The line that queued the latest callback. The promise jobs that follow are put down to it.
    pub(crate) running_site: Cell<Option<Site>>,
    pub(crate) jobs_at_site: Cell<u64>,
    /// How often the loop has entered the script, and whether that was last for a promise job.
    pub(crate) entry: Cell<(u64, bool)>,
    /// Last, because the values above belong to it.
    context: Context,
}

/// The promises that were rejected with no handler, or that got one too late, since they were last judged.
#[derive(Default)]
struct Rejections {
    unhandled: HashMap<Persistent<Value<'static>>, u64>,
    handled_late: Vec<Persistent<Value<'static>>>,
    count: u64,
}

impl Rejections {
    fn is_empty(&self) -> bool {
        self.unhandled.is_empty() && self.handled_late.is_empty()
    }
}

impl Host {
    /// Runs a script as the current callback of the current loop, which keeps the host.
    pub(crate) fn start(role: Role, family: Arc<Family>, stack_size: usize) -> io::Result<Rc<Self>> {
        let cannot_start = |error: String| io::Error::other(format!("cannot start the engine: {error}"));
        let context = new_context(stack_size).map_err(|error| cannot_start(error.to_string()))?;
        let (hooks, rejections, state, running_site, jobs_at_site, entry, drains) = Default::default();
        let loop_has_started = matches!(role, Role::Worker { .. }).into();
        let host = Rc::new(Self {
            hooks,
            rejections,
            state,
            family,
            loop_has_started,
            drains,
            running_site,
            jobs_at_site,
            entry,
            context,
        });
        CURRENT.set(Rc::downgrade(&host));
        embed::set_engine(host.clone());
        let main = host.context.with(|ctx| host.set_up(&ctx, role).catch(&ctx).map_err(|error| error.to_string()));
        match main {
            Ok(main) => main.call(()),
            Err(_) if embed::is_stopping() => {}
            Err(error) => return Err(cannot_start(error)),
        }
        Ok(host)
    }

    /// The host of the script that is running.
    pub(crate) fn current() -> Rc<Self> {
        CURRENT.with_borrow(Weak::upgrade).expect("a script runs only while its host exists")
    }

    fn set_up(&self, ctx: &Ctx<'_>, role: Role) -> rquickjs::Result<Callback> {
        _ = self.hooks.set(Persistent::save(ctx, modules::load_hooks(ctx, native::exports(ctx)?)?));
        match role {
            Role::Main(embedded) => {
                if embedded.outcome.is_none() {
                    native::reserve_standard_files();
                }
                self.hook(ctx, "prepareMain", (embedded.into_object(ctx)?,))
            }
            Role::Worker { settings, parent } => {
                self.hook(ctx, "prepareWorker", (settings, native::Handle::new(parent)))
            }
        }
    }

    /// Calls a function of `internal/hooks`.
    pub(crate) fn hook<'js, T: FromJs<'js>>(
        &self,
        ctx: &Ctx<'js>,
        name: &str,
        arguments: impl IntoArgs<'js>,
    ) -> rquickjs::Result<T> {
        let hooks = self.hooks.get().ok_or(rquickjs::Error::Unknown)?.clone().restore(ctx)?;
        hooks.get::<_, Function<'js>>(name)?.call(arguments)
    }

    /// Runs script code for the loop. What it throws is an uncaught exception.
    pub(crate) fn enter(&self, run: impl FnOnce(&Ctx<'_>) -> rquickjs::Result<()>) {
        if !embed::is_stopping() {
            self.entry.update(|(count, _)| (count + 1, false));
            self.context.with(|ctx| {
                engine::take_trace(&ctx);
                run(&ctx).unwrap_or_else(|error| self.uncaught(&ctx, error));
            });
        }
    }

    #[cold]
    fn uncaught(&self, ctx: &Ctx<'_>, error: rquickjs::Error) {
        if !error.is_exception() {
            Exception::throw_internal(ctx, &error.to_string());
        }
        let (thrown, trace) = (ctx.catch(), engine::take_trace(ctx));
        if embed::is_stopping() {
            return;
        }
        // Not even the report could be made, perhaps because the script has broken what it needs.
        if let Err(error) = self.hook::<()>(ctx, "uncaught", (thrown, trace)).catch(ctx)
            && !embed::is_stopping()
        {
            _ = writeln!(io::stderr(), "{error}");
            phaseloop::exit(HANDLER_FAILED);
        }
    }

    fn end_drain(&self) {
        self.drains.update(|drains| drains + 1);
        self.state.resources.finishing.take();
        if !self.loop_has_started.replace(true) {
            embed::idle_meter();
        }
    }

    /// Returns whether there were any.
    pub(crate) fn judge_rejections(&self, ctx: &Ctx<'_>) -> rquickjs::Result<bool> {
        if self.rejections.borrow().is_empty() {
            return Ok(false);
        }
        let Rejections { unhandled, handled_late, .. } = self.rejections.take();
        let mut unhandled = Vec::from_iter(unhandled);
        unhandled.sort_by_key(|&(_, number)| number);
        let unhandled = Vec::from_iter(unhandled.into_iter().map(|(promise, _)| promise));
        self.state.frames.current.take();
        self.hook::<()>(ctx, "judgeRejections", (handled_late, unhandled)).map(|()| true)
    }

    /// A promise is about to be reported. If it has got a handler since its batch was fixed, that was not late.
    pub(crate) fn forget_late_handler<'js>(&self, promise: Value<'js>) {
        let promise = Persistent::save(&promise.ctx().clone(), promise);
        self.rejections.borrow_mut().handled_late.retain(|other| *other != promise);
    }

    fn track_rejection<'js>(&self, ctx: &Ctx<'js>, promise: Value<'js>, is_handled: bool) {
        let (promise, rejections) = (Persistent::save(ctx, promise), &mut *self.rejections.borrow_mut());
        if !is_handled {
            rejections.count += 1;
            rejections.unhandled.insert(promise, rejections.count);
        } else if rejections.unhandled.remove(&promise).is_none() {
            rejections.handled_late.push(promise);
        }
    }
}

impl Engine for Host {
    fn run_job(&self) -> bool {
        let has_job = self.context.runtime().is_job_pending();
        if has_job {
            self.running_site.get().into_iter().for_each(embed::set_running_site);
            self.jobs_at_site.update(|jobs| jobs + 1);
            self.state.frames.current.replace(self.state.frames.of_next_job.take());
            self.enter(|ctx| {
                self.entry.update(|(count, _)| (count, true));
                engine::run_job(ctx)
            });
        }
        has_job
    }

    fn on_quiet(&self) -> bool {
        let has_rejections = !self.rejections.borrow().is_empty() && !embed::is_stopping();
        if has_rejections {
            self.enter(|ctx| self.judge_rejections(ctx).map(drop));
        } else {
            self.end_drain();
        }
        has_rejections
    }
}

fn new_context(stack_size: usize) -> rquickjs::Result<Context> {
    let runtime = engine::new_runtime(stack_size)?;
    runtime.set_loader(native::Imports, native::Imports);
    runtime.set_host_promise_rejection_tracker(Some(Box::new(|ctx, promise, _, is_handled| {
        Host::current().track_rejection(&ctx, promise, is_handled);
    })));
    let context = Context::full(&runtime)?;
    engine::share_memory(&context);
    engine::on_interrupt(&context, look_up);
    Ok(context)
}

/// The engine calls this now and then while a script runs. Returns whether to end the script.
fn look_up(ctx: &Ctx<'_>) -> bool {
    if embed::wants_sites() {
        // The engine also looks up between two frames, and near the end of the stack. It will do so again.
        let host = Host::current();
        let found_script = |hook| host.hook::<bool>(ctx, hook, ()).catch(ctx).unwrap_or(false);
        if diagnose::take_stack_request() && !found_script("printStack") {
            diagnose::request_stack(std::thread::current().id(), true);
        }
        if host.jobs_at_site.get() > LONG_CHAIN {
            // Taken first, since the engine may look up again from inside the hook.
            let jobs = host.jobs_at_site.take();
            if !found_script("blameCaller") {
                host.jobs_at_site.set(jobs);
            }
        }
    }
    embed::is_stopping()
}
