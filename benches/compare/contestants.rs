//! The programs that are compared, and running one.

use crate::cases::{Case, Client};
use crate::clients;
use phaseloop_benches::Sample;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

/// What `read` and `stat` are given.
pub(crate) const FILE: &str = "4k";

const PEERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peers");

/// Variants share a name, and the better one counts.
pub(crate) struct Contestant {
    pub(crate) name: String,
    pub(crate) is_peer: bool,
    /// For `env`, so it may begin with variables.
    command: Vec<PathBuf>,
    scale: u64,
}

fn peer(name: &str, command: &[&str]) -> Contestant {
    Contestant { name: name.into(), is_peer: true, command: command.iter().map(PathBuf::from).collect(), scale: 1 }
}

fn ours(backend: &str, scale: u64) -> Contestant {
    let name = if scale == 1 { backend.into() } else { format!("{backend} × {scale}") };
    let command = [&format!("PHASELOOP_BACKEND={backend}"), env!("CARGO_BIN_EXE_contestant")];
    Contestant { is_peer: false, scale, ..peer(&name, &command) }
}

pub(crate) fn at_two_sizes(scale: u64) -> Vec<Contestant> {
    vec![ours("epoll", 1), ours("epoll", scale), ours("io_uring", 1), ours("io_uring", scale)]
}

pub(crate) fn all(dir: &Path) -> Vec<Contestant> {
    let (tokio, compio) = (env!("CARGO_BIN_EXE_peer-tokio"), env!("CARGO_BIN_EXE_peer-compio"));
    let has_node = succeeds(Command::new("node").arg("--version"), "Node is skipped: it is not on the PATH");
    let has_libuv = succeeds(
        Command::new("cc").args(["-O2", "-o", "libuv", &format!("{PEERS}/libuv.c"), "-luv"]).current_dir(dir),
        "libuv is skipped: `cc` cannot find it (on Debian, install libuv1-dev)",
    );
    let optional = [
        has_node.then(|| peer("Node", &["node", &format!("{PEERS}/node.js")])),
        has_libuv.then(|| peer("libuv", &["./libuv"])),
    ];
    let built = [
        peer("tokio", &[tokio]),
        peer("tokio", &["VARIANT=1", tokio]),
        peer("monoio", &[env!("CARGO_BIN_EXE_peer-monoio")]),
        peer("compio", &[compio]),
        peer("compio", &["VARIANT=1", compio]),
        ours("epoll", 1),
        ours("io_uring", 1),
    ];
    optional.into_iter().flatten().chain(built).collect()
}

fn succeeds(command: &mut Command, otherwise: &str) -> bool {
    let has_succeeded = command.output().is_ok_and(|output| output.status.success());
    (!has_succeeded).then(|| eprintln!("{otherwise}")).is_none()
}

/// A process that is ended when this is dropped.
pub(crate) struct Running(pub(crate) Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Contestant {
    /// `None` if it lacks the workload.
    pub(crate) fn measure(&self, case: &Case, dir: &Path) -> io::Result<Option<Sample>> {
        // Descriptors run out long before the other sizes do.
        if (case.client.is_some() && self.scale > 1) || self.is_too_slow_for(case) {
            return Ok(None);
        }
        let pending = if case.workload == "churn" { case.at_once * self.scale } else { case.at_once };
        let mut command = Command::new("taskset");
        command.args(["-c", if case.client.is_some() { "0" } else { "0,1" }]);
        if case.client == Some(Client::BusyOnSameCore) {
            command.args(["chrt", "--batch", "0"]);
        }
        command.envs((case.client == Some(Client::Flood)).then_some(("FLOOD", "1")));
        command.arg("env").args(&self.command).arg(case.workload);
        command.args([case.operations * self.scale, pending].map(|size| size.to_string())).arg(FILE);
        let mut process = Running(command.current_dir(dir).stdout(Stdio::piped()).spawn()?);

        let mut lines = BufReader::new(process.0.stdout.take().unwrap()).lines();
        let Some(mut line) = lines.next().transpose()? else {
            let status = process.0.wait()?;
            return if status.code() == Some(2) { Ok(None) } else { Err(io::Error::other(status.to_string())) };
        };
        if let Some(client) = case.client {
            let server = clients::Server { port: line.parse().map_err(io::Error::other)?, pid: process.0.id() };
            if case.workload == "echo" {
                return clients::run(client, server, case.at_once as usize).map(Some);
            }
            // The server reports, and the flood ends with it.
            _ = clients::flood_until_closed(server);
            line = lines.next().transpose()?.unwrap_or_default();
        }
        Sample::parse(&line).map(Some).ok_or_else(|| io::Error::other(format!("{line:?} is no sample")))
    }

    /// compio waits on its ring after each task that spawns the next, which takes microseconds.
    fn is_too_slow_for(&self, case: &Case) -> bool {
        self.name == "compio" && case.workload == "tick"
    }
}
