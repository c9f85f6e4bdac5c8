//! The examples, run as programs.

use phaseloop_tests::{Rig, Server, apply, named_backends, unix_only};
#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process};
use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

fn read_line(stream: &TcpStream) -> String {
    BufReader::new(stream).lines().next().unwrap().unwrap()
}

#[apply(named_backends)]
fn order_shows_each_callback_with_its_phase(rig: &Rig) {
    let output = rig.command(env!("CARGO_BIN_EXE_example-order")).output().unwrap();
    assert!(output.status.success());
    let stdout = String::from_utf8(output.stdout).unwrap();
    let rows = stdout.lines().skip(3).map(|row| row.split_whitespace().skip(1).collect::<Vec<_>>().join(" "));
    let expected = [
        "main main",
        "main tick",
        "main microtask",
        "timers timeout",
        "poll file metadata",
        "poll tick, set from poll",
        "check immediate, set from poll",
        "timers timeout, set from poll",
        "timers task starts, as a microtask",
        "poll task resumes, connected",
        "pending socket finished writing",
        "check immediate, set from pending",
        "close socket closed",
        "before exit nothing holds the loop",
    ];
    assert_eq!(rows.collect::<Vec<_>>(), expected);
}

#[apply(named_backends)]
fn hyper_server_answers_on_its_root(rig: &Rig) {
    let server = Server::start(rig.command(env!("CARGO_BIN_EXE_example-hyper-server")).arg("0"));
    let (mut client, mut responses) = (server.connect(), String::new());
    client.write_all(b"GET / HTTP/1.1\r\n\r\nGET /x HTTP/1.1\r\nConnection: close\r\n\r\n").unwrap();
    client.read_to_string(&mut responses).unwrap();
    assert!(
        responses.starts_with("HTTP/1.1 200 OK") && responses.contains("Hello, world!\nHTTP/1.1 404"),
        "{responses}"
    );

    let refused = rig.command(env!("CARGO_BIN_EXE_example-hyper-server")).arg("65536").output().unwrap();
    assert!(!refused.status.success() && String::from_utf8(refused.stderr).unwrap().contains("must be a port"));
}

#[cfg(feature = "tls")]
#[apply(named_backends)]
fn tls_answers_its_own_client_and_refuses_plain_text(rig: &Rig) {
    let certificate = tempfile::NamedTempFile::new().unwrap();
    let mut server = Server::start(rig.command(env!("CARGO_BIN_EXE_example-tls")).arg("0").arg(certificate.path()));
    assert_eq!(server.next_line(), "the client got: Hello over TLS!");
    assert!(std::fs::read_to_string(certificate.path()).unwrap().starts_with("-----BEGIN CERTIFICATE-----"));
    let (mut client, mut record_type) = (server.connect(), [0]);
    client.write_all(b"GET / HTTP/1.1\r\n\r\n").and_then(|()| client.read_exact(&mut record_type)).unwrap();
    assert_eq!(record_type, [21], "an alert");
}

#[apply(named_backends)]
#[cfg(target_os = "linux")]
fn loop_per_core_serves_from_every_loop(rig: &Rig) {
    let server = Server::start(rig.command(env!("CARGO_BIN_EXE_example-loop-per-core")).arg("0"));
    let loops = std::thread::available_parallelism().unwrap().get();
    let greetings: HashSet<_> = (0..40 * loops).map(|_| read_line(&server.connect())).collect();
    assert_eq!(greetings, (0..loops).map(|number| format!("worker {number}")).collect());
    let mut client = server.connect();
    read_line(&client);
    client.write_all(b"echo\n").unwrap();
    assert_eq!(read_line(&client), "echo");
}

#[apply(named_backends)]
fn cpu_work_gets_one_answer_and_only_a_single_callback_stops_the_heartbeat(rig: &Rig) {
    let output = rig.command(env!("CARGO_BIN_EXE_example-cpu-work")).arg("100000").output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let numbers = |row: &str| row.split_whitespace().flat_map(str::parse).collect::<Vec<u32>>();
    let rows: Vec<_> = stdout.lines().skip(1).map(numbers).map(|row| (row[0], row[2] > 0)).collect();
    assert_eq!(rows, [(9592, false), (9592, true), (9592, true)], "{stdout}");
}

#[apply(unix_only)]
#[because = "Windows cannot send SIGTERM"]
#[apply(named_backends)]
fn graceful_shutdown_answers_what_it_has_read(rig: &Rig) {
    let mut server = Server::start(rig.command(env!("CARGO_BIN_EXE_example-graceful-shutdown")).arg("0"));
    let (mut idle, mut busy) = (server.connect(), server.connect());
    busy.write_all(b"one\ntwo\n").unwrap();
    let mut answers = BufReader::new(busy).lines().map(Result::unwrap);
    assert_eq!(answers.next().unwrap(), "ONE");
    kill_process(Pid::from_child(&server.process), Signal::TERM).unwrap();
    assert_eq!(server.next_line(), "shutting down");
    assert_eq!((answers.collect::<Vec<_>>(), idle.read(&mut [0]).unwrap()), (vec!["TWO".into()], 0));
    assert_eq!(server.next_line(), "exiting with 0 clients unanswered");
    assert!(server.process.wait().unwrap().success());
}

#[apply(named_backends)]
fn a_server_that_was_killed_can_be_restarted_on_its_port_at_once(rig: &Rig) {
    let start = |port: &str| Server::start(rig.command(env!("CARGO_BIN_EXE_example-hyper-server")).arg(port));
    let mut server = start("0");
    for _ in 0..3 {
        let address = server.address().to_owned();
        // By now it waits for clients.
        std::thread::sleep(phaseloop_tests::ms(20));
        drop(server);
        server = start(address.rsplit_once(':').unwrap().1);
        assert_eq!(server.address(), address);
    }
}

#[apply(unix_only)]
#[because = "calloop waits for a descriptor"]
#[apply(named_backends)]
fn inside_calloop_the_thread_sleeps_between_events(rig: &Rig) {
    let output = rig.command(env!("CARGO_BIN_EXE_example-inside-calloop")).output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let (events, wake_ups) = stdout.split_once("the thread woke ").unwrap();
    assert_eq!(events, "calloop's timer\nphaseloop's tick\nphaseloop's timer\nphaseloop's file call\n");
    assert!(wake_ups.trim_end_matches(" times\n").parse::<u32>().unwrap() < 12, "{wake_ups}");
}
