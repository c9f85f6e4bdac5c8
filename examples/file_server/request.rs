//! Reading the head of a request.

use crate::response::Status;
use futures::{AsyncBufReadExt, AsyncReadExt};
use phaseloop::net::TcpStream;
use std::io;

const LONGEST_HEAD: u64 = 16 * 1024;
const MOST_HEADERS: usize = 100;

pub(crate) struct Request {
    pub(crate) target: String,
    pub(crate) wants_body: bool,
    pub(crate) keeps_alive: bool,
}

pub(crate) enum Next {
    Request(Request),
    Refused(Status),
    End,
}

/// Reads by lines, so that a pipelined request stays in the stream.
pub(crate) async fn read(client: &mut TcpStream) -> io::Result<Next> {
    let mut limited = client.take(LONGEST_HEAD);
    let mut head = Vec::new();
    while limited.read_until(b'\n', &mut head).await? > 0 {
        if (head.ends_with(b"\n\r\n") || head.ends_with(b"\n\n"))
            && let Some(next) = parse(&head)
        {
            return Ok(next);
        }
    }
    Ok(if limited.limit() == 0 { Next::Refused(Status::HEAD_TOO_LARGE) } else { Next::End })
}

fn parse(head: &[u8]) -> Option<Next> {
    let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
    let mut request = httparse::Request::new(&mut headers);
    match request.parse(head) {
        Ok(httparse::Status::Complete(_)) => {}
        Ok(httparse::Status::Partial) => return None,
        Err(httparse::Error::TooManyHeaders) => return Some(Next::Refused(Status::HEAD_TOO_LARGE)),
        Err(_) => return Some(Next::Refused(Status::BAD_REQUEST)),
    }
    if !matches!(request.method?, "GET" | "HEAD") {
        return Some(Next::Refused(Status::METHOD_NOT_ALLOWED));
    }
    let values = |name: &'static str| {
        let named = request.headers.iter().filter(move |header| header.name.eq_ignore_ascii_case(name));
        named.flat_map(|header| header.value.split(|&byte| byte == b',')).map(<[u8]>::trim_ascii)
    };
    let connection_is = |option: &[u8]| values("connection").any(|value| value.eq_ignore_ascii_case(option));
    let stays_open = !connection_is(b"close") && (request.version? == 1 || connection_is(b"keep-alive"));
    // A body is never read, so it must not be taken for the next request.
    let has_body = values("transfer-encoding").next().is_some() || values("content-length").any(|value| value != b"0");
    Some(Next::Request(Request {
        target: request.path?.into(),
        wants_body: request.method? == "GET",
        keeps_alive: stays_open && !has_body,
    }))
}
