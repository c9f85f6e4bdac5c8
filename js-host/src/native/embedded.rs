//! What an embedder and its script exchange. Values cross as JSON.

use crate::callback::Callback;
use crate::native::Text;
use rquickjs::convert::List;
use rquickjs::{Ctx, Function, Object, Result};
use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;

/// A value as JSON, or the message of an error.
pub(crate) type Reply = std::result::Result<String, String>;

type Pending = Pin<Box<dyn Future<Output = Reply>>>;

/// Each takes its arguments as a JSON array.
#[derive(Clone)]
pub(crate) enum RustFunction {
    Plain(Rc<dyn Fn(&str) -> Reply>),
    Async(Rc<dyn Fn(&str) -> Pending>),
}

pub(crate) struct Embedded {
    pub(crate) options: Vec<String>,
    /// The script's name, and then its arguments.
    pub(crate) command: Vec<String>,
    /// `None` for a file.
    pub(crate) source: Option<String>,
    pub(crate) is_module: bool,
    pub(crate) modules: Option<Vec<String>>,
    pub(crate) functions: Vec<(String, RustFunction)>,
    /// Where its result goes. Without one, it runs as a program.
    pub(crate) outcome: Option<Rc<RefCell<Option<Reply>>>>,
}

impl Embedded {
    /// The argument of `prepareMain`.
    pub(crate) fn into_object<'js>(self, ctx: &Ctx<'js>) -> Result<Object<'js>> {
        let Self { options, command, source, is_module, modules, functions, outcome } = self;
        let object = Object::new(ctx.clone())?;
        let functions = functions.into_iter().map(|(name, function)| {
            Ok(List((name, matches!(function, RustFunction::Async(_)), function.into_function(ctx)?)))
        });
        object.set("functions", functions.collect::<Result<Vec<_>>>()?)?;
        object.set("modules", modules)?;
        object.set("options", options)?;
        object.set("command", command)?;
        object.set("source", source)?;
        object.set("isModule", is_module)?;
        if let Some(outcome) = outcome {
            let finish = move |is_ok, Text(text)| _ = outcome.replace(Some(if is_ok { Ok(text) } else { Err(text) }));
            object.set("finish", Function::new(ctx.clone(), finish)?)?;
        }
        Ok(object)
    }
}

impl RustFunction {
    fn into_function<'js>(self, ctx: &Ctx<'js>) -> Result<Function<'js>> {
        let parts = |reply: Reply| (reply.is_ok(), reply.unwrap_or_else(|message| message));
        match self {
            Self::Plain(call) => Function::new(ctx.clone(), move |Text(arguments)| List(parts(call(&arguments)))),
            Self::Async(start) => Function::new(ctx.clone(), move |Text(arguments), done: Callback| {
                let pending = start(&arguments);
                phaseloop::spawn(async move { done.call(parts(pending.await)) });
            }),
        }
    }
}
