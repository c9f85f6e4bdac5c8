//! The clients of an echo server on the loopback address.

use crate::cases::Client;
use nix::time::clock_getcpuclockid;
use nix::unistd::{Pid, gettid};
use phaseloop_benches::{Sample, percentile_99, status_bytes};
use socket2::SockRef;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

const MESSAGE: [u8; 64] = *b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+/";
const WARM_UP: Duration = Duration::from_millis(150);
const MEASURE: Duration = Duration::from_millis(500);

/// A server that does not answer for this long has hung.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub(crate) struct Server {
    pub(crate) port: u16,
    pub(crate) pid: u32,
}

pub(crate) fn run(client: Client, server: Server, connections: usize) -> io::Result<Sample> {
    on_one_core(client, || match client {
        Client::Busy | Client::BusyOnSameCore => busy(server, connections),
        Client::Idle => idle(server, connections),
        Client::Flood => ping_beside_flood(server),
    })
}

pub(crate) fn flood_until_closed(server: Server) -> io::Result<()> {
    on_one_core(Client::Flood, || {
        let mut flood = Flood::new(server)?;
        loop {
            flood.step()?;
        }
    })
}

pub(crate) fn on_one_core<T: Send>(client: Client, f: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
    let pinned = || {
        let set = |program, options: &[&str]| Command::new(program).args(options).arg(gettid().to_string()).output();
        if client == Client::BusyOnSameCore {
            // Neither side then takes the core from the other on waking.
            set("chrt", &["--batch", "--pid", "0"])?;
        }
        set("taskset", &["-pc", if client == Client::BusyOnSameCore { "0" } else { "1" }])?;
        f()
    };
    thread::scope(|scope| scope.spawn(pinned).join().unwrap())
}

/// Each has had a round trip, so that the server has really set it up.
pub(crate) fn connect(server: Server, count: usize) -> io::Result<Vec<TcpStream>> {
    let mut streams = Vec::new();
    for _ in 0..count {
        let stream = TcpStream::connect(("127.0.0.1", server.port))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        // A reset leaves no port in TIME_WAIT.
        SockRef::from(&stream).set_linger(Some(Duration::ZERO))?;
        streams.push(stream);
        round_trip(&streams[streams.len() - 1..])?;
    }
    Ok(streams)
}

fn round_trip(streams: &[TcpStream]) -> io::Result<()> {
    streams.iter().try_for_each(|mut stream| stream.write_all(&MESSAGE))?;
    streams.iter().try_for_each(|mut stream| {
        let mut reply = [0; MESSAGE.len()];
        stream.read_exact(&mut reply).map(|()| assert_eq!(reply, MESSAGE))
    })
}

fn busy(server: Server, connections: usize) -> io::Result<Sample> {
    let (streams, clock) = (connect(server, connections)?, clock_getcpuclockid(Pid::from_raw(server.pid as i32))?);
    let run_for = |span| {
        let (began, cpu, mut operations) = (Instant::now(), clock.now()?, 0);
        while began.elapsed() < span {
            round_trip(&streams)?;
            operations += connections as u64;
        }
        Ok(Sample { operations, cpu: (clock.now()? - cpu).into(), wall: began.elapsed(), memory: 0 })
    };
    run_for(WARM_UP).and_then(|_| run_for(MEASURE))
}

fn idle(server: Server, connections: usize) -> io::Result<Sample> {
    let memory = || status_bytes(&server.pid.to_string(), "VmRSS");
    let (_first, before) = (connect(server, 100)?, memory());
    let _rest = connect(server, connections)?;
    Ok(Sample { operations: connections as u64, memory: memory().saturating_sub(before), ..Sample::default() })
}

/// One thread does both, so that the times hold no wait for the client's own core. The sample's `cpu` is the time that a
/// mebibyte of the flood takes.
fn ping_beside_flood(server: Server) -> io::Result<Sample> {
    let (mut flood, mut light) = (Flood::new(server)?, connect(server, 1)?.remove(0));
    light.set_nonblocking(true)?;
    let (began, mut times) = (Instant::now(), Vec::new());
    while began.elapsed() < 2 * MEASURE {
        let sent = Instant::now();
        light.write_all(b"?")?;
        flood.step()?;
        while unless_blocked(light.read(&mut [0]))?.is_none() {
            flood.step()?;
        }
        times.push(sent.elapsed());
    }
    let per_mebibyte = began.elapsed().div_f64(flood.echoed.max(1) as f64 / f64::from(1 << 20));
    Ok(Sample { cpu: per_mebibyte, ..percentile_99(times) })
}

struct Flood {
    stream: TcpStream,
    buffer: Vec<u8>,
    echoed: usize,
}

impl Flood {
    fn new(server: Server) -> io::Result<Self> {
        let stream = connect(server, 1)?.remove(0);
        stream.set_nonblocking(true)?;
        Ok(Self { stream, buffer: vec![0; 64 * 1024], echoed: 0 })
    }

    fn step(&mut self) -> io::Result<()> {
        unless_blocked(self.stream.write(&self.buffer))?;
        unless_blocked(self.stream.read(&mut self.buffer)).map(|count| self.echoed += count.unwrap_or(0))
    }
}

fn unless_blocked(result: io::Result<usize>) -> io::Result<Option<usize>> {
    match result {
        Ok(0) => Err(io::ErrorKind::UnexpectedEof.into()),
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
        result => result.map(Some),
    }
}
