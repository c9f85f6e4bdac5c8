//! A script's function, for the loop to call.

use crate::host::Host;
use crate::native::{Failure, Frame, Js, Sort, Tally, ToJs};
use phaseloop::Request;
use rquickjs::function::IntoArgs;
use rquickjs::{Ctx, FromJs, Function, Null, Persistent, Value};
use std::io;
use std::rc::Rc;

#[derive(Clone)]
pub(crate) struct Callback {
    function: Persistent<Function<'static>>,
    frame: Frame,
    /// After the values above, which belong to its engine.
    host: Rc<Host>,
}

impl Callback {
    pub(crate) fn call(&self, arguments: impl for<'js> IntoArgs<'js>) {
        self.host.state.frames.current.replace(self.frame.clone());
        self.host.enter(|ctx| self.function.clone().restore(ctx)?.call(arguments));
    }

    /// Calls it as Node does, with a failure or null, and then the value.
    pub(crate) fn finish<T: ToJs>(&self, result: io::Result<T>) {
        match result {
            Ok(value) => self.call((Null, Js(value))),
            Err(error) => self.call((Failure(error),)),
        }
    }

    /// [Finishes](Self::finish) when a request has. Until then it is an active resource of this kind.
    pub(crate) fn after<T: ToJs>(self, kind: &'static str, request: Request<T>) {
        let tally = Tally::new(Sort::Request, kind);
        request.on_done(move |result| {
            self.host.state.resources.finishing.set(Some(tally));
            self.finish(result);
        });
    }
}

impl<'js> FromJs<'js> for Callback {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> rquickjs::Result<Self> {
        let host = Host::current();
        let frame = host.state.frames.current.borrow().clone();
        Ok(Self { function: Persistent::save(ctx, Function::from_js(ctx, value)?), frame, host })
    }
}
