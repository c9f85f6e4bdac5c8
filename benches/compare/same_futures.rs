//! The second table: the same futures on a current-thread tokio and on phaseloop.

use crate::cases::Client;
use crate::clients::{self, Server};
use crate::contestants::Running;
use nix::time::clock_getcpuclockid;
use nix::unistd::Pid;
use phaseloop_benches::FILE_SIZE;
use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::UdpSocket;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const CONTESTANTS: [(&str, &str); 3] = [("tokio", "epoll"), ("phaseloop", "epoll"), ("phaseloop", "iouring")];
const SHARED_CORE: [&str; 6] = ["chrt", "--batch", "0", "taskset", "-c", "0"];
const MEASURE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
enum Load {
    /// The workload measures itself.
    None,
    Wrk(&'static [&'static str]),
    Echo {
        connections: usize,
        bytes: usize,
    },
    Udp,
    Flood,
}

const ROWS: [(&str, &str, Load); 13] = [
    ("hyper under wrk: CPU", "http", Load::Wrk(&["-c256"])),
    ("hyper, a connection for each request: CPU", "http", Load::Wrk(&["-c32", "-H", "Connection: close"])),
    ("axum under wrk: CPU", "axum", Load::Wrk(&["-c256"])),
    ("axum under wrk, with `tokio_runtime`: CPU", "axum-beside-tokio", Load::Wrk(&["-c256"])),
    ("Echo of 64 B on 64 connections: CPU", "echo", Load::Echo { connections: 64, bytes: 64 }),
    ("Echo of 64 B on 900: CPU", "echo", Load::Echo { connections: 900, bytes: 64 }),
    ("Echo of 48 KiB on 8: CPU", "echo", Load::Echo { connections: 8, bytes: 48 << 10 }),
    ("UDP echo of 1,200 B: CPU", "udp", Load::Udp),
    ("p99 of a ping beside a flood: time", "echo", Load::Flood),
    ("Median lateness of a sleep: time", "late", Load::None),
    ("Round trip to a worker: time", "trip", Load::None),
    ("Waste around a job that comes every 40 µs: CPU", "paced", Load::None),
    ("Reading 5,000 different cached files: time", "files", Load::None),
];

/// One operation's cost in microseconds and, for a server's CPU, the share of it that is not the kernel's.
type Figures = (f64, Option<f64>);

pub(crate) fn print(filter: &str, rounds: u32, dir: &Path) -> io::Result<()> {
    let files = tempfile::tempdir_in(dir)?;
    (0..5000).try_for_each(|number| fs::write(files.path().join(number.to_string()), [0; FILE_SIZE]))?;
    println!("\n| For one operation | tokio | epoll | io_uring | Outside the kernel |\n|---|---|---|---|---|");
    for (name, workload, load) in ROWS.into_iter().filter(|(name, ..)| name.contains(filter)) {
        let mut columns = [const { Vec::new() }; 3];
        for _ in 0..rounds {
            for (contestant, column) in CONTESTANTS.into_iter().zip(&mut columns) {
                let figures = measure(contestant, workload, load, files.path());
                column.push(figures.map_err(|error| io::Error::other(format!("{name}: {error}")))?);
            }
        }
        let [tokio, epoll, ring] = columns.each_ref().map(|column| median(column.iter().map(|it| it.0)).unwrap_or(0.));
        let shares = columns.iter().filter_map(|column| median(column.iter().filter_map(|it| it.1)));
        let shares = Vec::from_iter(shares.map(|share| format!("{:.0}%", 100. * share))).join(", ");
        let [epoll, ring] = [epoll, ring].map(|cost| format!("{cost:.1} µs ({:.2})", tokio / cost));
        println!("| {name} | {tokio:.1} µs | {epoll} | {ring} | {shares} |");
    }
    Ok(())
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

fn measure((runtime, backend): (&str, &str), workload: &str, load: Load, files: &Path) -> io::Result<Figures> {
    let place = match load {
        Load::None => &[],
        Load::Flood => &SHARED_CORE[3..],
        _ => &SHARED_CORE[..],
    };
    let mut command = Command::new("env");
    command.args(place).args([env!("CARGO_BIN_EXE_same-futures"), runtime, workload]).arg(files);
    let mut process = Running(command.env("PHASELOOP_BACKEND", backend).stdout(Stdio::piped()).spawn()?);
    let line = BufReader::new(process.0.stdout.take().unwrap()).lines().next().transpose()?.unwrap_or_default();
    let number: f64 = line.parse().map_err(io::Error::other)?;
    let server = Server { port: number as u16, pid: process.0.id() };
    let operations = match load {
        Load::None => return Ok((number, None)),
        Load::Flood => return Ok((clients::run(Client::Flood, server, 0)?.wall.as_secs_f64() * 1e6, None)),
        Load::Wrk(options) => wrk(server, options)?,
        Load::Echo { connections, bytes } => {
            clients::on_one_core(Client::BusyOnSameCore, || echo(server, connections, bytes))?
        }
        Load::Udp => clients::on_one_core(Client::BusyOnSameCore, || udp(server))?,
    };
    let cpu = Duration::from(clock_getcpuclockid(Pid::from_raw(server.pid as i32))?.now()?);
    Ok((cpu.as_secs_f64() * 1e6 / operations as f64, user_share(server)))
}

fn user_share(server: Server) -> Option<f64> {
    let stat = fs::read_to_string(format!("/proc/{}/stat", server.pid)).ok()?;
    let mut ticks = stat.rsplit_once(") ")?.1.split(' ').skip(11).flat_map(str::parse::<f64>);
    let (user, system) = ticks.next().zip(ticks.next())?;
    Some(user / (user + system))
}

fn wrk(server: Server, options: &[&str]) -> io::Result<usize> {
    let url = format!("http://127.0.0.1:{}/", server.port);
    let output = Command::new("env").args(SHARED_CORE).args(["wrk", "-t1", "-d1s"]).args(options).arg(url).output()?;
    let report = String::from_utf8_lossy(&output.stdout);
    let count = report.lines().find_map(|line| line.split_once(" requests in")?.0.trim().parse().ok());
    count.filter(|_| !report.contains("Non-2xx")).ok_or_else(|| io::Error::other(format!("wrk failed: {output:?}")))
}

fn repeat(mut round: impl FnMut() -> io::Result<usize>) -> io::Result<usize> {
    let began = Instant::now();
    std::iter::from_fn(|| (began.elapsed() < MEASURE).then(&mut round)).sum()
}

fn echo(server: Server, connections: usize, bytes: usize) -> io::Result<usize> {
    let (streams, mut message) = (clients::connect(server, connections)?, vec![7; bytes]);
    repeat(|| {
        streams.iter().try_for_each(|mut stream| stream.write_all(&message))?;
        streams.iter().try_for_each(|mut stream| stream.read_exact(&mut message)).map(|()| connections)
    })
}

fn udp(server: Server) -> io::Result<usize> {
    let socket = UdpSocket::bind("127.0.0.1:0")?;
    socket.connect(("127.0.0.1", server.port))?;
    socket.set_read_timeout(Some(5 * MEASURE))?;
    repeat(|| {
        (0..32).try_for_each(|_| socket.send(&[7; 1200]).map(drop))?;
        (0..32).map(|_| socket.recv(&mut [0; 2048]).map(|_| 1)).sum()
    })
}
