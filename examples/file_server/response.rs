//! Writing a response.

use crate::PATIENCE;
use crate::site::Found;
use futures::AsyncWriteExt;
use phaseloop::net::TcpStream;
use phaseloop::timeout;
use std::io;
use std::time::Duration;

const PIECE: u64 = 128 * 1024;

/// How long to keep reading after the last response.
const LINGER: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub(crate) struct Status(&'static str);

impl Status {
    const OK: Self = Self("200 OK");
    pub(crate) const BAD_REQUEST: Self = Self("400 Bad Request");
    pub(crate) const FORBIDDEN: Self = Self("403 Forbidden");
    pub(crate) const METHOD_NOT_ALLOWED: Self = Self("405 Method Not Allowed");
    pub(crate) const HEAD_TOO_LARGE: Self = Self("431 Request Header Fields Too Large");
}

impl From<io::Error> for Status {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound, PermissionDenied};
        match error.kind() {
            NotFound | NotADirectory | InvalidFilename => Self("404 Not Found"),
            PermissionDenied => Self::FORBIDDEN,
            InvalidInput => Self::BAD_REQUEST,
            _ => {
                eprintln!("file_server: {error}");
                Self("500 Internal Server Error")
            }
        }
    }
}

pub(crate) async fn send(
    client: &mut TcpStream,
    found: Result<Found, Status>,
    with_body: bool,
    connection: &str,
) -> io::Result<()> {
    let head = |Status(status), content_type, len| {
        format!(
            "HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {len}\r\n\
             Allow: GET, HEAD\r\nConnection: {connection}\r\n\r\n"
        )
    };
    let Found { file, len, content_type } = match found {
        Ok(found) => found,
        Err(status) => {
            let body = format!("{}\n", status.0);
            let response = head(status, "text/plain", body.len() as u64) + if with_body { &body } else { "" };
            return write(client, response.as_bytes()).await;
        }
    };
    // The head leaves with the first piece, so that a small file is one packet.
    let mut unsent = head(Status::OK, content_type, len).into_bytes();
    let mut offset = 0;
    while with_body && offset < len {
        let piece = file.read_at(offset, PIECE.min(len - offset) as usize).await?;
        if piece.is_empty() {
            return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the file shrank while it was being sent"));
        }
        offset += piece.len() as u64;
        let data = if unsent.is_empty() { piece } else { [std::mem::take(&mut unsent), piece].concat() };
        write(client, &data).await?;
    }
    write(client, &unsent).await
}

/// Closing with input unread would reset the connection, and the client could lose the response.
pub(crate) async fn send_last(client: &mut TcpStream, found: Result<Found, Status>, with_body: bool) -> io::Result<()> {
    send(client, found, with_body, "close").await?;
    client.close().await?;
    timeout(LINGER, futures::io::copy_buf(client, &mut futures::io::sink())).await?.map(drop)
}

async fn write(client: &mut TcpStream, mut data: &[u8]) -> io::Result<()> {
    while !data.is_empty() {
        data = &data[timeout(PATIENCE, client.write(data)).await??..];
    }
    Ok(())
}
