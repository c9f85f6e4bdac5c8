//! Standard input, output and error, in a program of their own.

#[cfg(unix)]
use phaseloop_tests::terminal;
use phaseloop_tests::{Rig, apply, named_backends, pattern, unix_only};
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, Write};
#[cfg(unix)]
use std::os::fd::OwnedFd;
#[cfg(unix)]
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::thread;

fn program(rig: &Rig, mode: &str) -> Command {
    let mut command = rig.command(env!("CARGO_BIN_EXE_standard-streams"));
    command.arg(mode).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[apply(named_backends)]
fn input_is_copied_to_output_whatever_they_are(rig: &Rig) {
    let content = &pattern(3_000_000);
    for mode in ["copy-with-callbacks", "copy-with-futures"] {
        let mut piped = program(rig, mode).spawn().unwrap();
        let mut stdin = piped.stdin.take().unwrap();
        let output = thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(content).unwrap());
            piped.wait_with_output().unwrap()
        });
        assert!(output.status.success() && output.stdout == *content, "{mode}");

        let (mut from, to) = (tempfile::tempfile().unwrap(), tempfile::NamedTempFile::new().unwrap());
        from.write_all(content).and_then(|()| from.rewind()).unwrap();
        assert!(program(rig, mode).stdin(from).stdout(to.reopen().unwrap()).status().unwrap().success());
        assert!(std::fs::read(to.path()).unwrap() == *content, "{mode}");

        #[cfg(unix)]
        {
            let (mut ours, theirs) = UnixStream::pair().unwrap();
            ours.write_all(b"socket").and_then(|()| ours.shutdown(std::net::Shutdown::Write)).unwrap();
            assert_eq!(program(rig, mode).stdin(OwnedFd::from(theirs)).output().unwrap().stdout, b"socket");
        }

        let output = program(rig, mode).stdin(Stdio::null()).output().unwrap();
        assert!(output.status.success() && output.stdout.is_empty());
    }
}

#[apply(unix_only)]
#[because = "it uses a pseudo-terminal"]
#[apply(named_backends)]
fn input_that_is_no_longer_awaited_does_not_hold_the_program(rig: &Rig) {
    let ((keyboard, screen), (reader, writer)) = (terminal(), std::io::pipe().unwrap());
    for (ours, theirs, is_terminal) in [(keyboard, screen, true), (writer.into(), reader.into(), false)] {
        let mut ours = File::from(ours);
        ours.write_all(b"one\ntwo\n").unwrap();
        let output = program(rig, "two-lines").stdin(theirs.try_clone().unwrap()).output().unwrap();
        assert_eq!(String::from_utf8(output.stderr).unwrap(), format!("terminal: {is_terminal}\none\ntwo\n"));
        assert!(!rustix::fs::fcntl_getfl(theirs).unwrap().contains(rustix::fs::OFlags::NONBLOCK));
    }
}

#[apply(unix_only)]
#[because = "it uses a pseudo-terminal"]
#[apply(named_backends)]
fn output_that_is_not_read_holds_the_program_but_does_not_block_it(rig: &Rig) {
    let (pipe, (master, slave)) = (std::io::pipe().unwrap(), terminal());
    let mut raw = rustix::termios::tcgetattr(&slave).unwrap();
    raw.make_raw();
    rustix::termios::tcsetattr(&slave, rustix::termios::OptionalActions::Now, &raw).unwrap();
    for (ours, theirs) in [(pipe.0.into(), pipe.1.into()), (master, slave)] {
        let mut process = program(rig, "flood").stdout::<OwnedFd>(theirs).spawn().unwrap();
        assert_eq!(BufReader::new(process.stderr.take().unwrap()).lines().next().unwrap().unwrap(), "timer");
        let (mut ours, mut received) = (File::from(ours), vec![0; 4 << 20]);
        ours.read_exact(&mut received).unwrap();
        assert!(received == pattern(4 << 20) && process.wait().unwrap().success());
    }
}

#[apply(named_backends)]
fn block_on_writes_what_is_queued_before_it_returns(rig: &Rig) {
    let output = program(rig, "flood-under-block-on").output().unwrap();
    assert!(output.status.success() && output.stdout == pattern(4 << 20));
}

#[apply(named_backends)]
fn output_whose_reader_goes_away_is_an_error(rig: &Rig) {
    for mode in ["flood", "flood-under-block-on"] {
        let mut process = program(rig, mode).spawn().unwrap();
        let mut errors = BufReader::new(process.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert_eq!(errors.next().unwrap(), "timer");
        drop(process.stdout.take());
        assert_eq!(errors.collect::<Vec<_>>(), ["BrokenPipe"]);
        assert!(process.wait().unwrap().success());
    }
}
