//! Child processes.

use futures::AsyncWriteExt;
use phaseloop::os::unix::Descriptor;
use phaseloop::process::{self, Command, ExitStatus, Stdio};
use phaseloop::signal::Signal;
use phaseloop::stream::PipeStream;
use phaseloop::{queue_microtask, set_timeout, spawn};
use phaseloop_tests::net::read_all;
use phaseloop_tests::{Rig, apply, ms, pattern, real_backends, shared};
use std::io::ErrorKind;

fn shell(script: &str) -> Command {
    Command::new("sh").args(["-c", script]).clone()
}

/// It runs until its input ends.
fn cat() -> process::Child {
    Command::new("cat").stdin(Stdio::Piped).stdout(Stdio::Piped).spawn().unwrap()
}

#[apply(real_backends)]
fn close_waits_for_the_exit_and_for_pipes_that_a_grandchild_holds(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        let mut command = shell("exec 3<&0; (read word <&3; echo late) & exit 3");
        let mut child = command.stdin(Stdio::Piped).stdout(Stdio::Piped).spawn().unwrap();
        let (stdin, stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        queue_microtask(log.says("microtask"));
        stdout.on_data(move |_, data| log.say(format!("stdout {}", data.trim_ascii().escape_ascii())));
        child.wait().on_done(move |status| {
            log.say_phase(status.unwrap());
            stdin.destroy();
        });
        child.closed().on_done(move |status| log.say_phase(status.unwrap()));
        log.say(format!("pid known {}", child.id() > 0));
    });
    log.expect(&["pid known true", "microtask", "exit code 3 in poll", "stdout late", "exit code 3 in close"]);
}

#[apply(real_backends)]
fn more_than_a_pipe_holds_goes_both_ways_at_once(rig: &Rig) {
    rig.block_on(async {
        let mut child = cat();
        let mut stdin = child.stdin.take().unwrap();
        spawn(async move { stdin.write_all(&pattern(5_000_000)).await });
        assert!(read_all(child.stdout.take().unwrap()).await == pattern(5_000_000));
        assert!(child.closed().await.unwrap().success() && child.wait().await.unwrap().success());
    });
}

#[apply(real_backends)]
fn output_gathers_both_streams(rig: &Rig) {
    let script = "cat; head -c 300000 /dev/zero >&2; printf '%s|' \"$1\" \"$A\" \"${B-unset}\" \"$PWD\"; exit 7";
    let output = rig.block_on(async {
        let mut command = shell(script);
        command.args(["sh", "a 'b' $c"]).envs([("A", "1=2"), ("B", "")]).env_remove("B").current_dir("/").output().await
    });
    let output = output.unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(7), &b"a 'b' $c|1=2|unset|/|"[..]));
    assert_eq!(output.stderr.len(), 300_000);

    let only = async { Command::new("/usr/bin/env").env("A", "").env_clear().env("B", "2").output().await };
    assert_eq!(rig.block_on(only).unwrap().stdout, b"B=2\n");
}

#[apply(real_backends)]
fn a_child_that_cannot_start_says_why(rig: &Rig) {
    rig.block_on(async {
        let failures = [
            (Command::new("./missing"), ErrorKind::NotFound, "\"./missing\""),
            (Command::new("./Cargo.toml"), ErrorKind::PermissionDenied, "Cargo.toml"),
            (shell("").current_dir("missing").clone(), ErrorKind::NotFound, "\"sh\" in \"missing\""),
            (shell("").arg("a\0b").clone(), ErrorKind::InvalidInput, "nul byte"),
            (shell("").env("A=B", "").clone(), ErrorKind::InvalidInput, "\"A=B\""),
        ];
        for (command, kind, cause) in failures {
            for error in [command.spawn().unwrap_err(), command.output().await.unwrap_err()] {
                assert!(error.kind() == kind && error.to_string().contains(cause), "{error}");
            }
        }
    });
}

#[apply(real_backends)]
fn kill_shows_in_the_status_and_does_nothing_afterwards(rig: &Rig) {
    rig.block_on(async {
        let (first, second) = (cat(), cat());
        assert_eq!(first.status(), None);
        first.kill(Signal::Term).and(process::kill(second.id(), Signal::Kill)).unwrap();
        assert_eq!(first.wait().await.unwrap(), ExitStatus::Signal(Signal::Term));
        assert_eq!(second.wait().await.unwrap().to_string(), "signal SIGKILL");
        first.kill(Signal::Kill).unwrap();
        assert_eq!(first.status(), Some(ExitStatus::Signal(Signal::Term)));
        // The kernel would take these for groups of processes.
        for pid in [0, u32::MAX] {
            assert_eq!(process::kill(pid, Signal::Urg).unwrap_err().kind(), ErrorKind::InvalidInput);
        }
    });
}

#[apply(real_backends)]
fn killing_a_group_reaches_a_grandchild_whose_parent_has_gone(rig: &Rig) {
    rig.block_on(async {
        let mut command = shell("exec 3<&0; cat <&3 & exit 0");
        let child = command.stdin(Stdio::Piped).stdout(Stdio::Piped).own_process_group(true).spawn().unwrap();
        assert!(child.wait().await.unwrap().success());
        assert!(process::kill_group(child.id(), Signal::Kill).unwrap());
        assert_eq!(read_all(child.stdout.clone().unwrap()).await, b"");
        let alone = shell("exit 0").own_process_group(true).spawn().unwrap();
        alone.wait().await.unwrap();
        assert!(!process::kill_group(alone.id(), Signal::Urg).unwrap());
        // The kernel would take these for our own group, for every process, and for one process.
        for id in [0, 1, u32::MAX] {
            assert_eq!(process::kill_group(id, Signal::Urg).unwrap_err().kind(), ErrorKind::InvalidInput);
        }
    });
}

#[apply(real_backends)]
fn writing_to_a_child_that_has_gone_fails(rig: &Rig) {
    rig.block_on(async {
        let child = shell("exit 0").stdin(Stdio::Piped).spawn().unwrap();
        let written = child.stdin.clone().unwrap().write_all(&pattern(1 << 20)).await;
        assert_eq!(written.unwrap_err().kind(), ErrorKind::BrokenPipe);
        assert!(child.closed().await.unwrap().success());
    });
}

#[apply(real_backends)]
fn output_that_no_one_has_read_yet_is_kept_past_the_exit(rig: &Rig) {
    rig.block_on(async {
        let (child, mut text) = (shell("printf kept").stdout(Stdio::Piped).spawn().unwrap(), String::new());
        child.wait().await.unwrap();
        child.stdout.clone().unwrap().read_to_string(&mut text).await.unwrap();
        assert_eq!(text, "kept");
        child.closed().await.unwrap();
    });
}

#[apply(real_backends)]
fn a_child_holds_the_loop_unless_told_not_to(rig: &Rig) {
    let (log, kept) = (rig.log, shared(None));
    rig.run(|| {
        let [mut held, free] = [(); 2].map(|()| Command::new("cat").stdin(Stdio::Piped).spawn().unwrap());
        let stdin = held.stdin.take().unwrap();
        set_timeout(ms(5), move || stdin.end()).set_ref(false);
        held.wait().on_done(move |status| log.say(status.unwrap()));
        free.set_ref(false);
        assert!(held.has_ref() && !free.has_ref());
        kept.set(Some(free));
    });
    log.expect(&["exit code 0"]);
    let outlived = kept.take().unwrap();
    assert_eq!(rig.block_on(outlived.wait()).unwrap_err().kind(), ErrorKind::NotConnected);
    assert_eq!(outlived.kill(Signal::Term).unwrap_err().kind(), ErrorKind::NotConnected);
}

#[apply(real_backends)]
fn a_child_can_be_given_descriptors_and_a_name(rig: &Rig) {
    let (log, (ours, theirs)) = (tempfile::NamedTempFile::new().unwrap(), std::io::pipe().unwrap());
    rig.block_on(async {
        let mut command = shell("echo $0; echo seven >&7");
        let child = command.arg0("alias").descriptor(1, log.reopen().unwrap()).descriptor(7, theirs).spawn().unwrap();
        assert!(child.wait().await.unwrap().success());
    });
    assert_eq!(std::fs::read_to_string(&log).unwrap(), "alias\n");
    assert_eq!(std::io::read_to_string(ours).unwrap(), "seven\n");
}

/// A shell whose own child keeps its output open, once that one runs.
async fn with_grandchild(script: &str, configure: fn(&mut Command) -> &mut Command) -> (process::Child, PipeStream) {
    let mut command = shell(&format!("sleep 100 & echo started; {script}"));
    let mut child = configure(command.stdout(Stdio::Piped).kill_on_drop(true)).spawn().unwrap();
    let mut stdout = child.stdout.take().unwrap();
    assert_eq!(stdout.next_line().await.unwrap().unwrap(), "started");
    (child, stdout)
}

#[apply(real_backends)]
fn kill_on_drop_waits_for_the_last_clone_and_reaches_a_group_whose_leader_has_gone(rig: &Rig) {
    rig.block_on(async {
        let child = Command::new("sleep").arg("100").kill_on_drop(true).spawn().unwrap();
        let (exit, clone) = (child.wait(), child.clone());
        drop(child);
        assert!(phaseloop::timeout(ms(20), clone.wait()).await.is_err());
        drop(clone);
        assert_eq!(exit.await.unwrap(), ExitStatus::Signal(Signal::Kill));

        let (child, stdout) = with_grandchild("exit 4", |it| it.own_process_group(true)).await;
        assert_eq!(child.wait().await.unwrap().code(), Some(4));
        let (leader, closed) = (child.id(), child.closed());
        assert!(process::group_exists(leader).unwrap());
        drop(child);
        assert_eq!(read_all(stdout).await, b"");
        closed.await.unwrap();
        assert!(!process::exists(leader).unwrap());
    });
}

#[apply(real_backends)]
fn kill_on_drop_follows_the_loop_and_a_wait_for_output(rig: &Rig) {
    let (child, output) = rig.block_on(async {
        let (child, stdout) = with_grandchild("wait", |it| it.own_session(true)).await;
        let pid = rustix::process::Pid::from_raw(child.id() as i32);
        assert_eq!(rustix::process::getsid(pid).ok(), pid);
        (child, stdout.try_clone_fd().unwrap())
    });
    rustix::io::ioctl_fionbio(&output, false).unwrap();
    assert_eq!((rustix::io::read(output, &mut [0]), child.status()), (Ok(0), None));

    rig.block_on(async {
        let (reader, writer) = std::io::pipe().unwrap();
        let output = Command::new("sleep").arg("100").descriptor(3, writer).kill_on_drop(true).output();
        assert!(phaseloop::timeout(ms(5), output).await.is_err());
        assert_eq!(read_all(PipeStream::from_fd(reader).unwrap()).await, b"");
    });
}

#[apply(real_backends)]
fn signal_zero_finds_a_process_and_leaves_it_alone(rig: &Rig) {
    rig.block_on(async {
        let mut child = cat();
        assert!(process::exists(child.id()).unwrap() && process::exists(1).unwrap());
        assert!(!process::group_exists(child.id()).unwrap());
        assert_eq!(process::exists(0).unwrap_err().kind(), ErrorKind::InvalidInput);
        child.stdin = None;
        assert!(child.wait().await.unwrap().success() && !process::exists(child.id()).unwrap());
    });
    assert_eq!([Signal::Kill.number(), Signal::Usr1.number()], [9, libc::SIGUSR1]);
}

#[apply(real_backends)]
fn a_pipeline_passes_data_and_its_end_both_ways(rig: &Rig) {
    rig.block_on(async {
        let (mut head, mut count) = (Command::new("head"), Command::new("wc"));
        let commands = [&mut Command::new("yes"), head.args(["-n", "300000"]), count.arg("-l").stdout(Stdio::Piped)];
        let children = process::pipeline(commands).unwrap();
        assert_eq!(read_all(children[2].stdout.clone().unwrap()).await.trim_ascii(), b"300000");
        assert_eq!(children[0].closed().await.unwrap(), ExitStatus::Signal(Signal::Pipe));

        let (mut diverted, mut cat) = (Command::new("echo"), Command::new("cat"));
        diverted.descriptor(1, tempfile::tempfile().unwrap());
        let children = process::pipeline([&mut diverted, cat.stdin(Stdio::Piped)]).unwrap();
        assert!(children[1].wait().await.unwrap().success());

        let (reader, writer) = std::io::pipe().unwrap();
        let failed =
            process::pipeline([Command::new("sleep").arg("100").descriptor(3, writer), &mut Command::new("/absent")]);
        assert!(failed.unwrap_err().to_string().contains("/absent"));
        assert_eq!(read_all(PipeStream::from_fd(reader).unwrap()).await, b"");
    });
}
