//! Boa's promises and timers on phaseloop: in this folder, `cargo run -- 'SOURCE'`.
//!
//! The script has `print`, `nextTick`, `setImmediate` and `setTimeout`.

use boa_engine::job::{Job, JobExecutor};
use boa_engine::{Context, JsArgs, JsNativeError, JsResult, JsValue, NativeFunction, Source, js_string};
use phaseloop::{Builder, Engine, context};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::error::Error;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Duration;

/// Boa leaves the queue of promise jobs to its host.
#[derive(Default)]
struct Jobs(RefCell<VecDeque<Job>>);

impl JobExecutor for Jobs {
    fn enqueue_job(self: Rc<Self>, job: Job, _: &mut Context) {
        self.0.borrow_mut().push_back(job);
    }

    fn run_jobs(self: Rc<Self>, _: &mut Context) -> JsResult<()> {
        Err(JsNativeError::error().with_message("the loop runs the jobs").into())
    }
}

#[derive(Clone)]
struct Boa {
    jobs: Rc<Jobs>,
    context: Rc<RefCell<Context>>,
}

impl Boa {
    /// The engine is the loop's context value, so that a native function can find it from any callback.
    fn run(&self, script: impl FnOnce(&mut Context) -> JsResult<JsValue>) {
        if let Err(error) = context::with(self.clone(), || script(&mut self.context.borrow_mut())) {
            eprintln!("uncaught {error}");
            phaseloop::exit(1);
        }
    }
}

impl Engine for Boa {
    fn run_job(&self) -> bool {
        let Some(job) = self.jobs.0.borrow_mut().pop_front() else { return false };
        self.run(|context| match job {
            Job::PromiseJob(job) => job.call(context),
            _ => Err(JsNativeError::error().with_message("only promise jobs are supported").into()),
        });
        true
    }
}

/// The first argument, for the loop to call.
fn callback(args: &[JsValue]) -> JsResult<impl FnOnce() + use<>> {
    let function = args.get_or_undefined(0).as_callable().ok_or(JsNativeError::typ().with_message("not a function"))?;
    let boa = context::get::<Boa>().expect("scripts run through `Boa::run`");
    Ok(move || boa.run(|context| function.call(&JsValue::undefined(), &[], context)))
}

fn add_globals(context: &mut Context) -> JsResult<()> {
    type Native = fn(&[JsValue], &mut Context) -> JsResult<()>;
    let globals: [(&str, Native); 4] = [
        ("print", |args, context| {
            println!("{}", args.get_or_undefined(0).to_string(context)?.to_std_string_lossy());
            Ok(())
        }),
        ("nextTick", |args, _| callback(args).map(phaseloop::next_tick)),
        ("setImmediate", |args, _| callback(args).map(|f| _ = phaseloop::set_immediate(f))),
        ("setTimeout", |args, context| {
            let delay = Duration::from_millis(args.get_or_undefined(1).to_u32(context)?.into());
            callback(args).map(|f| _ = phaseloop::set_timeout(delay, f))
        }),
    ];
    globals.into_iter().try_for_each(|(name, native)| {
        let function = NativeFunction::from_copy_closure(move |_, args, context| {
            native(args, context).map(|()| JsValue::undefined())
        });
        context.register_global_callable(js_string!(name), 1, function)
    })
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let source = std::env::args().nth(1).ok_or("give the source of a script as the argument")?;
    let jobs = Rc::new(Jobs::default());
    let mut context = Context::builder().job_executor(jobs.clone()).build()?;
    add_globals(&mut context)?;
    let boa = Boa { jobs, context: Rc::new(context.into()) };
    let event_loop = Builder::new().engine(boa.clone()).build()?;
    let exit = event_loop.run(|| boa.run(|context| context.eval(Source::from_bytes(&source))))?;
    Ok(ExitCode::from(exit.code() as u8))
}
