//! Arguments and results, as scripts see them.

use super::{Failure, Handle};
use crate::engine::{self, Bytes};
use rquickjs::convert::List;
use rquickjs::{ArrayBuffer, Ctx, FromJs, IntoJs, Result, Value};
use std::ffi::{OsStr, OsString};
use std::io;
use std::net::SocketAddr;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

/// A string, with U+FFFD for each lone surrogate.
pub(crate) struct Text(pub(crate) String);

impl<'js> FromJs<'js> for Text {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let string = rquickjs::String::from_js(ctx, value)?;
        string
            .to_string()
            .or_else(|_| engine::to_utf16(&string).map(|units| String::from_utf16_lossy(&units)))
            .map(Self)
    }
}

/// A path, or any other word for the system: a string, or bytes.
pub(super) struct Word(pub(super) OsString);

impl<'js> FromJs<'js> for Word {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        Ok(Self(match value.is_string() {
            true => Text::from_js(ctx, value)?.0.into(),
            false => OsString::from_vec(Bytes::from_js(ctx, value)?.to_vec()),
        }))
    }
}

impl AsRef<Path> for Word {
    fn as_ref(&self) -> &Path {
        self.0.as_ref()
    }
}

impl AsRef<OsStr> for Word {
    fn as_ref(&self) -> &OsStr {
        &self.0
    }
}

/// A Rust value that has a form for the modules.
pub(crate) trait ToJs {
    fn to_js<'js>(self, ctx: &Ctx<'js>) -> Result<Value<'js>>;
}

/// Passes a value in that form.
pub(crate) struct Js<T>(pub(crate) T);

impl<'js, T: ToJs> IntoJs<'js> for Js<T> {
    fn into_js(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        self.0.to_js(ctx)
    }
}

/// Implements [`ToJs`] for each type, by a function of the value and the context.
macro_rules! to_js {
    ($($type:ty, |$value:pat_param, $ctx:ident| $converted:expr;)*) => {$(
        impl $crate::native::ToJs for $type {
            fn to_js<'js>(self, $ctx: &rquickjs::Ctx<'js>) -> rquickjs::Result<rquickjs::Value<'js>> {
                let $value = self;
                rquickjs::IntoJs::into_js($converted, $ctx)
            }
        }
    )*};
}
pub(super) use to_js;

to_js! {
    (), |(), ctx| ();
    bool, |value, ctx| value;
    i32, |number, ctx| number;
    u64, |number, ctx| number as f64;
    usize, |number, ctx| number as f64;
    String, |text, ctx| text;
    &[u8], |bytes, ctx| ArrayBuffer::new_copy(ctx.clone(), bytes)?;
    Vec<u8>, |bytes, ctx| Js(&bytes[..]);
    PathBuf, |path, ctx| match path.into_os_string().into_string() {
        Ok(text) => text.into_js(ctx)?,
        Err(bytes) => Js(bytes.into_vec()).into_js(ctx)?,
    };
    SocketAddr, |address, ctx| List((address.ip().to_string(), address.port()));
    Vec<SocketAddr>, |addresses, ctx| Vec::from_iter(addresses.iter().map(|address| address.ip().to_string()));
}

impl<T: 'static> ToJs for Handle<T> {
    fn to_js<'js>(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        self.into_js(ctx)
    }
}

impl<T: ToJs> ToJs for Option<T> {
    fn to_js<'js>(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        self.map(Js).into_js(ctx)
    }
}

/// The result of a call that the system may refuse. An error is thrown as a [`Failure`].
pub(crate) struct OrThrow<T>(pub(crate) io::Result<T>);

impl<'js, T: ToJs> IntoJs<'js> for OrThrow<T> {
    fn into_js(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        match self.0 {
            Ok(value) => Js(value).into_js(ctx),
            Err(error) => Err(ctx.throw(Failure(error).into_js(ctx)?)),
        }
    }
}

/// Lets the body use `?`.
pub(super) fn or_throw<T>(call: impl FnOnce() -> io::Result<T>) -> OrThrow<T> {
    OrThrow(call())
}
