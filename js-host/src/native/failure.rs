//! The system's errors, before `internal/system_error` puts them in Node's words.

use super::Exports;
use nix::errno::Errno;
use rquickjs::convert::List;
use rquickjs::{Ctx, IntoJs, Object, Result, Value};
use std::io::{self, ErrorKind};

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("describeErrno", |number| {
        let errno = Some(Errno::from_raw(number)).filter(|&errno| errno != Errno::UnknownErrno)?;
        Some(List((format!("{errno:?}"), errno.desc())))
    })
}

pub(crate) struct Failure(pub(crate) io::Error);

impl<'js> IntoJs<'js> for Failure {
    fn into_js(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        let failure = Object::new(ctx.clone())?;
        let by_kind = || match self.0.kind() {
            ErrorKind::BrokenPipe => Errno::EPIPE,
            ErrorKind::Interrupted | ErrorKind::NotConnected => Errno::ECANCELED,
            ErrorKind::NotFound => Errno::ENOENT,
            ErrorKind::OutOfMemory => Errno::ENOMEM,
            ErrorKind::ResourceBusy => Errno::EBUSY,
            ErrorKind::Unsupported => Errno::ENOSYS,
            ErrorKind::WouldBlock => Errno::EAGAIN,
            _ => Errno::EINVAL,
        };
        match phaseloop::os_error_code(&self.0) {
            Some(number) => failure.set("number", number)?,
            None => failure.set("number", by_kind() as i32).and_then(|()| failure.set("detail", self.0.to_string()))?,
        }
        Ok(failure.into())
    }
}
