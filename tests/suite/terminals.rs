//! Raw mode, the size of a window, and children on terminals of their own.

use phaseloop::os::unix::Descriptor;
use phaseloop::process::{Command, ExitStatus};
use phaseloop::signal::Signal;
use phaseloop::stream::PipeStream;
use phaseloop::terminal::WindowSize;
use phaseloop_tests::net::read_all;
use phaseloop_tests::{Rig, apply, in_own_process, real_backends, terminal};
use rustix::termios::{LocalModes, tcgetattr};
use std::os::fd::AsFd;

const SIZE: WindowSize = WindowSize { columns: 100, rows: 30 };

fn mode(terminal: impl AsFd) -> String {
    format!("{:?}", tcgetattr(terminal).unwrap())
}

fn relative(rig: &Rig, task: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -c 0; exec "$@""#, "sh", env!("CARGO_BIN_EXE_relative"), task]);
    command.env("PHASELOOP_BACKEND", rig.backend().to_string()).kill_on_drop(true).clone()
}

#[apply(real_backends)]
fn raw_mode_gives_each_key_and_lasts_until_its_last_guard_is_dropped(rig: &Rig) {
    in_own_process(&[], || {
        rig.block_on(async {
            let (emulator, program) = terminal();
            let (before, open) = (mode(&program), || PipeStream::from_fd(program.try_clone().unwrap()).unwrap());
            let (mut keys, mut typed) = (open(), [0; 3]);
            let (first, second) = (keys.raw_mode().unwrap(), open().raw_mode().unwrap());
            drop(first);
            rustix::io::write(&emulator, b"q\x03\r").unwrap();
            futures::AsyncReadExt::read_exact(&mut keys, &mut typed).await.unwrap();
            assert_eq!(&typed, b"q\x03\r");
            drop(second);
            assert_eq!(mode(&program), before);
            let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
            let caught = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigCgt:\t")?, 16).ok());
            assert_eq!(caught.unwrap_or(0) & 1 << (Signal::Term.number() - 1), 0);
        });
    });
}

#[apply(real_backends)]
fn the_mode_is_put_back_however_the_process_ends(rig: &Rig) {
    use {ExitStatus::Code, Signal::*};
    let by_itself = [("return", Code(0)), ("forget", Code(0)), ("exit", Code(3)), ("panic", Code(101))];
    let by_crash = [("abort", Abrt), ("overflow", Abrt), ("fault", Segv)];
    let by_signal = [Term, Int, Hup, Quit, Usr1].map(|signal| ("wait", signal));
    let killed = by_crash.into_iter().chain(by_signal).map(|(task, signal)| (task, ExitStatus::Signal(signal)));
    for (task, expected) in by_itself.into_iter().chain(killed) {
        rig.block_on(async {
            let (emulator, program) = terminal();
            let (before, mut screen, mut command) =
                (mode(&program), PipeStream::from_fd(emulator).unwrap(), relative(rig, task));
            let child = (0..3)
                .fold(&mut command, |it, number| it.descriptor(number, program.try_clone().unwrap()))
                .spawn()
                .unwrap();
            assert_eq!(screen.next_line().await.unwrap().unwrap(), "raw");
            assert!(!tcgetattr(&program).unwrap().local_modes.contains(LocalModes::ICANON));
            match (task, expected) {
                ("wait", ExitStatus::Signal(signal)) => child.kill(signal).unwrap(),
                _ => drop(screen.send(b"x").unwrap()),
            }
            assert_eq!((child.wait().await.unwrap(), mode(&program)), (expected, before), "{task}");
        });
    }
}

#[apply(real_backends)]
fn a_child_on_its_own_terminal_hears_of_each_new_size(rig: &Rig) {
    rig.block_on(async {
        let child = relative(rig, "sizes").terminal(SIZE).spawn().unwrap();
        let (mut screen, wider) = (child.stdout.clone().unwrap(), WindowSize { columns: 132, ..SIZE });
        assert_eq!(screen.next_line().await.unwrap().unwrap(), format!("{SIZE:?}"));
        screen.set_window_size(wider).unwrap();
        assert_eq!(screen.window_size().unwrap(), wider);
        assert_eq!(read_all(screen).await, format!("{wider:?}\r\n").as_bytes());
        assert!(child.wait().await.unwrap().success());
    });
}

#[apply(real_backends)]
fn a_terminal_of_its_own_controls_the_child(rig: &Rig) {
    rig.block_on(async {
        let mut command = Command::new("sh");
        let output =
            command.args(["-c", "test -t 0 && echo out && echo err >&2 && echo own >/dev/tty"]).terminal(SIZE).output();
        assert_eq!(output.await.unwrap().stdout, b"out\r\nerr\r\nown\r\n");

        let cat = || Command::new("cat").terminal(SIZE).spawn().unwrap();
        let (interrupted, ended, mut hung_up) = (cat(), cat(), cat());
        interrupted.stdin.as_ref().unwrap().send(b"\x03").unwrap();
        ended.stdin.as_ref().unwrap().send(b"\x04").unwrap();
        (hung_up.stdin, hung_up.stdout) = (None, None);
        assert_eq!(interrupted.wait().await.unwrap(), ExitStatus::Signal(Signal::Int));
        assert!(ended.wait().await.unwrap().success());
        hung_up.wait().await.unwrap();
    });
}

#[apply(real_backends)]
fn a_pipe_is_not_a_terminal(rig: &Rig) {
    rig.block_on(async {
        let pipe = PipeStream::from_fd(std::io::pipe().unwrap().0).unwrap();
        assert_eq!(pipe.raw_mode().unwrap_err().to_string(), "cannot enter raw mode: the stream is not a terminal");
        assert!(pipe.window_size().is_err() && pipe.set_window_size(SIZE).is_err());
    });
}
