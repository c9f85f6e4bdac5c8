//! The heads of HTTP/1 messages.

use super::Exports;
use crate::engine::Bytes;
use httparse::{Error, Header, Request, Response, Status};
use rquickjs::convert::List;
use rquickjs::{Ctx, IntoJs, Result, Value};
use std::mem::MaybeUninit;

/// Node's default for `maxHeadersCount`.
const MOST_FIELDS: usize = 2000;

/// The length, the minor version, two words of the first line, and then names and values in turn.
type Head = List<(usize, Option<u8>, Option<String>, Option<String>, Vec<String>)>;

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("parseHead", parse_head)
}

fn parse_head<'js>(ctx: Ctx<'js>, bytes: Bytes<'js>, is_request: bool) -> Result<Value<'js>> {
    bytes.with(|bytes| head(bytes, is_request)).map_or_else(|error| code(error).into_js(&ctx), |it| it.into_js(&ctx))
}

fn head(bytes: &[u8], is_request: bool) -> std::result::Result<Option<Head>, Error> {
    let (mut room, config) = ([MaybeUninit::uninit(); MOST_FIELDS], httparse::ParserConfig::default());
    let (status, version, first, second, fields) = if is_request {
        let mut head = Request::new(&mut []);
        let status = config.parse_request_with_uninit_headers(&mut head, bytes, &mut room)?;
        (status, head.version, head.method.map(String::from), head.path.map(str::as_bytes), head.headers)
    } else {
        let mut head = Response::new(&mut []);
        let status = config.parse_response_with_uninit_headers(&mut head, bytes, &mut room)?;
        // httparse drops a reason that is not ASCII.
        let reason =
            bytes.split(|&byte| byte == b'\r').next().and_then(|line| line.splitn(3, |&byte| byte == b' ').nth(2));
        (status, head.version, head.code.map(|code| code.to_string()), reason.or(Some(b"")), head.headers)
    };
    let Status::Complete(len) = status else { return Ok(None) };
    // A proxy may take a line feed without a return for a part of the line.
    if memchr::memchr_iter(b'\n', &bytes[..len]).any(|place| !bytes[..place].ends_with(b"\r")) {
        return Err(Error::NewLine);
    }
    let fields = fields.iter().flat_map(|Header { name, value }| [(*name).into(), latin1(value)]);
    Ok(Some(List((len, version, first, second.map(latin1), fields.collect()))))
}

fn latin1(bytes: &[u8]) -> String {
    encoding_rs::mem::decode_latin1(bytes).into()
}

fn code(error: Error) -> &'static str {
    match error {
        Error::HeaderName | Error::HeaderValue | Error::NewLine => "HPE_INVALID_HEADER_TOKEN",
        Error::Status => "HPE_INVALID_STATUS",
        Error::Token => "HPE_INVALID_METHOD",
        Error::TooManyHeaders => "HPE_HEADER_OVERFLOW",
        Error::Version => "HPE_INVALID_CONSTANT",
    }
}
