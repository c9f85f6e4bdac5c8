//! A Rust value that a script can hold and hand back, and nothing more.

use rquickjs::class::{JsClass, Readable, Trace, Tracer};
use rquickjs::function::Constructor;
use rquickjs::{Class, Ctx, Error, FromJs, IntoJs, JsLifetime, Result, Value};
use std::any::{Any, type_name};
use std::ops::Deref;
use std::rc::Rc;

/// The value is dropped when the script lets go of it.
pub(crate) struct Handle<T>(pub(super) Rc<T>);

impl<T> Handle<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Rc::new(value))
    }
}

impl<T> Deref for Handle<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<'js, T: 'static> IntoJs<'js> for Handle<T> {
    fn into_js(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        Class::instance(ctx.clone(), Opaque(self.0)).map(Class::into_value)
    }
}

impl<'js, T: 'static> FromJs<'js> for Handle<T> {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let shared = Class::<Opaque>::from_js(ctx, value)?.borrow().0.clone();
        shared.downcast().map(Self).map_err(|_| Error::new_from_js("handle", type_name::<T>()))
    }
}

struct Opaque(Rc<dyn Any>);

impl<'js> JsClass<'js> for Opaque {
    const NAME: &'static str = "Handle";
    type Mutable = Readable;

    fn constructor(_: &Ctx<'js>) -> Result<Option<Constructor<'js>>> {
        Ok(None)
    }
}

/// Callbacks belong to the loop, so the collector has nothing to follow here.
impl<'js> Trace<'js> for Opaque {
    fn trace<'a>(&self, _: Tracer<'a, 'js>) {}
}

// SAFETY: the type has no lifetime to change.
unsafe impl JsLifetime<'_> for Opaque {
    type Changed<'to> = Self;
}
