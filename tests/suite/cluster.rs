//! The example `cluster`, under load.

use phaseloop_tests::{Rig, Server, apply, named_backends, wait_until};
use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

/// Gives the process that has answered, and whether the connection can be used again.
fn ask(mut connection: &TcpStream, header: &str) -> (i32, bool) {
    connection.write_all(format!("GET / HTTP/1.1\r\n{header}\r\n").as_bytes()).unwrap();
    let lines = Vec::from_iter(BufReader::new(connection).lines().take(5).map(Result::unwrap));
    assert_eq!(lines.first().map(String::as_str), Some("HTTP/1.1 200 OK"));
    (lines[4].strip_prefix("process ").unwrap().parse().unwrap(), lines[1] == "Connection: keep-alive")
}

#[apply(named_backends)]
fn it_replaces_its_servers_under_load_and_drops_no_connection(rig: &Rig) {
    let mut cluster = Server::start(rig.command(env!("CARGO_BIN_EXE_example-cluster")).arg("0"));
    let (primary, address) = (Pid::from_child(&cluster.process), cluster.address().to_owned());
    let (answered, is_over) = (Mutex::new(BTreeSet::new()), AtomicBool::new(false));
    thread::scope(|scope| {
        let _stops_the_clients = StopOnDrop(&is_over);
        for header in ["", "Connection: close\r\n"].repeat(3) {
            let (address, answered, is_over) = (&address, &answered, &is_over);
            scope.spawn(move || {
                let mut kept = None;
                while !is_over.load(Relaxed) {
                    let connection = kept.take().unwrap_or_else(|| TcpStream::connect(address).unwrap());
                    let (pid, is_kept) = ask(&connection, header);
                    answered.lock().unwrap().insert(pid);
                    kept = is_kept.then_some(connection);
                    thread::sleep(phaseloop_tests::ms(1));
                }
            });
        }
        for round in 1..=3 {
            wait_until(|| answered.lock().unwrap().len() >= round);
            kill_process(primary, Signal::HUP).unwrap();
            assert_eq!(cluster.next_line(), "restarted");
        }
    });
    let (survivor, _) = ask(&cluster.connect(), "");
    kill_process(Pid::from_raw(survivor).unwrap(), Signal::KILL).unwrap();
    assert_eq!(cluster.next_line(), format!("process {survivor} has ended with signal SIGKILL"));
    assert_ne!(ask(&cluster.connect(), "").0, survivor);

    kill_process(primary, Signal::TERM).unwrap();
    assert!(cluster.process.wait().unwrap().success());
    assert!(
        answered.into_inner().unwrap().into_iter().all(|pid| test_kill_process(Pid::from_raw(pid).unwrap()).is_err())
    );
}

struct StopOnDrop<'a>(&'a AtomicBool);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}
