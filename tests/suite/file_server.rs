//! The file server among the examples, run as a program.

use phaseloop_tests::{Rig, Server, apply, named_backends, pattern};
use std::io::{Read, Write};
use std::net::Shutdown;
#[cfg(unix)]
use std::os::unix::fs::symlink;
use tempfile::{TempDir, tempdir};

struct FileServer {
    server: Server,
    _dir: TempDir,
}

impl FileServer {
    fn start(rig: &Rig) -> Self {
        let dir = tempdir().unwrap();
        let root = dir.path().join("root");
        std::fs::create_dir_all(root.join("sub")).unwrap();
        std::fs::write(dir.path().join("root-secret"), "secret").unwrap();
        let files = [("a b.txt", b"text".to_vec()), ("empty", vec![]), ("large", pattern(5_000_000))];
        for (name, content) in files.into_iter().chain([("sub/index.html", b"index".to_vec())]) {
            std::fs::write(root.join(name), content).unwrap();
        }
        #[cfg(unix)]
        symlink("../root-secret", root.join("link-out")).and(symlink("a b.txt", root.join("link-in"))).unwrap();
        // Making a symbolic link needs a privilege there.
        #[cfg(windows)]
        std::fs::copy(root.join("a b.txt"), root.join("link-in")).unwrap();
        let server = Server::start(rig.command(env!("CARGO_BIN_EXE_example-file-server")).arg(&root).arg("0"));
        Self { server, _dir: dir }
    }

    /// Sends all requests on one connection, and returns the status and body of each response.
    fn ask(&self, requests: &str) -> Vec<(u16, Vec<u8>)> {
        let mut stream = self.server.connect();
        stream.write_all(requests.as_bytes()).and_then(|()| stream.shutdown(Shutdown::Write)).unwrap();
        let (mut received, mut responses) = (Vec::new(), Vec::new());
        stream.read_to_end(&mut received).unwrap();
        let mut rest = &received[..];
        while !rest.is_empty() {
            let mut headers = [httparse::EMPTY_HEADER; 8];
            let mut response = httparse::Response::new(&mut headers);
            rest = &rest[response.parse(rest).unwrap().unwrap()..];
            let length = response.headers.iter().find(|header| header.name == "Content-Length").unwrap();
            let length: usize = str::from_utf8(length.value).unwrap().parse().unwrap();
            responses.push((response.code.unwrap(), rest.split_off(..length.min(rest.len())).unwrap().to_vec()));
        }
        responses
    }

    fn statuses(&self, requests: &str) -> Vec<u16> {
        self.ask(requests).into_iter().map(|(status, _)| status).collect()
    }
}

fn get(targets: &[&str]) -> String {
    targets.iter().map(|target| format!("GET {target} HTTP/1.1\r\nHost: test\r\n\r\n")).collect()
}

#[apply(named_backends)]
fn file_server_answers_many_requests_on_one_connection(rig: &Rig) {
    let server = FileServer::start(rig);
    let requests = get(&["/a%20b.txt?query", "/large", "/empty", "/sub/", "/link-in", "http://test/link-in"]);
    let bodies = [&b"text"[..], &pattern(5_000_000), b"", b"index", b"text", b"text", b""];
    assert!(server.ask(&(requests + "HEAD /large HTTP/1.1\r\n\r\n")) == bodies.map(|body| (200, body.to_vec())));
    assert_eq!(server.statuses(&("GET /empty HTTP/1.0\n\n".to_owned() + &get(&["/empty"]))), [200]);
    assert_eq!(server.statuses(&"GET /empty HTTP/1.1\r\nConnection: Close\r\n\r\n".repeat(2)), [200]);
}

#[apply(named_backends)]
fn file_server_refuses_what_is_outside_or_malformed(rig: &Rig) {
    let server = FileServer::start(rig);
    let special = if cfg!(windows) { "/C:/Windows" } else { "/link-out" };
    let outside = ["/../root-secret", "/%2e%2e%2froot-secret", "/sub/../../root-secret", special, "/../missing"];
    assert_eq!(server.statuses(&get(&outside)), [403; 5]);
    assert_eq!(
        server.statuses(&get(&["/missing", "//etc/passwd", "/empty/x", "/", "/%00"])),
        [404, 404, 404, 404, 400]
    );
    assert_eq!(server.statuses("POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi"), [405]);
    assert_eq!(server.statuses("nonsense\r\n\r\n"), [400]);
    assert_eq!(server.statuses(&get(&[&"/long".repeat(4000)])), [431]);
}
