//! One of the example servers, running.

use std::io::{BufRead, BufReader, Lines};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Command, Stdio};

/// It is killed when this is dropped.
#[derive(Debug)]
pub struct Server {
    /// The process.
    pub process: Child,
    /// Its first line.
    pub banner: String,
    output: Lines<BufReader<ChildStdout>>,
}

impl Server {
    /// Starts it, and waits until it says where it listens.
    pub fn start(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut server = Self { process, banner: String::new(), output };
        server.banner = server.next_line();
        server
    }

    /// Waits for a line of its output.
    pub fn next_line(&mut self) -> String {
        self.output.next().unwrap().unwrap()
    }

    /// Where it listens.
    pub fn address(&self) -> &str {
        self.banner.split_once("://").unwrap().1
    }

    /// A new connection to it.
    pub fn connect(&self) -> TcpStream {
        TcpStream::connect(self.address()).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}
