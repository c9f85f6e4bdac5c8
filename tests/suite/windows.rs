//! What only Windows has: named pipes, its children and its paths.

use futures::{AsyncReadExt, AsyncWriteExt, StreamExt};
use phaseloop::os::windows::{NamedPipeListener, NamedPipeStream};
use phaseloop::process::{self, Command, ExitStatus, Stdio};
use phaseloop::signal::{self, Signal};
use phaseloop::stream::PipeStream;
use phaseloop::{fs, spawn, timeout};
use phaseloop_tests::net::read_all;
use phaseloop_tests::{Rig, apply, in_own_process, ms, pattern, real_backends, wine_lacks};
use std::io::ErrorKind;

fn pipe_name() -> String {
    format!(r"\\.\pipe\phaseloop-test-{}", fastrand::u128(..))
}

fn relative(task: &str) -> Command {
    Command::new(env!("CARGO_BIN_EXE_relative")).arg(task).stdout(Stdio::Piped).clone()
}

fn cat() -> Command {
    Command::new(env!("CARGO_BIN_EXE_standard-streams"))
        .arg("copy-with-futures")
        .stdin(Stdio::Piped)
        .stdout(Stdio::Piped)
        .clone()
}

async fn line(stream: &mut PipeStream) -> String {
    stream.next_line().await.unwrap().unwrap()
}

#[apply(real_backends)]
fn a_named_pipe_carries_a_request_and_a_reply_that_is_longer_than_it_holds(rig: &Rig) {
    rig.block_on(async {
        let name = pipe_name();
        let listener = NamedPipeListener::bind(&name).unwrap();
        let (mut client, mut server) = futures::try_join!(NamedPipeStream::connect(&name), listener.accept()).unwrap();
        assert!(timeout(ms(10), server.read(&mut [0])).await.is_err());
        client.write_all(b"request\n").await.unwrap();
        assert_eq!(server.next_line().await.unwrap().unwrap(), "request");
        server.send(&pattern(1_000_000)).unwrap();
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("file"), pattern(200_000)).await.unwrap();
        drop(server.send_file(&fs::File::open(dir.path().join("file")).await.unwrap(), 0..200_000));
        server.end();
        assert!(read_all(client).await == [pattern(1_000_000), pattern(200_000)].concat());
    });
}

#[apply(real_backends)]
fn more_clients_than_a_pipe_has_instances_all_get_through(rig: &Rig) {
    rig.block_on(async {
        let name = pipe_name();
        let listener = NamedPipeListener::bind(&name).unwrap();
        let clients = Vec::from_iter((0..20).map(|number| (number, NamedPipeStream::connect(&name))));
        clients
            .into_iter()
            .for_each(|(number, client)| client.on_done(move |client| _ = client.unwrap().send(&[number]).unwrap()));
        let mut heard = listener.take(20).then(|client| read_all(client.unwrap())).concat().await;
        heard.sort();
        assert_eq!(heard, Vec::from_iter(0..20));
    });
}

#[apply(real_backends)]
fn a_pipes_name_is_checked_and_is_free_after_its_listener(rig: &Rig) {
    rig.block_on(async {
        let name = pipe_name();
        let listener = NamedPipeListener::bind(&name).unwrap();
        if !wine_lacks("FILE_FLAG_FIRST_PIPE_INSTANCE") {
            assert_eq!(NamedPipeListener::bind(&name).unwrap_err().kind(), ErrorKind::AddrInUse);
        }
        listener.close();
        assert_eq!(NamedPipeStream::connect(&name).await.unwrap_err().kind(), ErrorKind::NotFound);
        for file in ["Cargo.toml", r"\\.\pipe\..\C:\file"] {
            assert_eq!(NamedPipeStream::connect(file).await.unwrap_err().kind(), ErrorKind::InvalidInput);
        }
    });
}

#[apply(real_backends)]
fn a_child_gets_each_argument_as_it_was_given_and_its_code_is_kept(rig: &Rig) {
    let arguments = ["", "two words", r#"a "quote""#, r"ends with\", r#"\\"\"#, "%PATH% & ^|", "日本語"];
    rig.block_on(async {
        let output = relative("arguments").args(arguments).env("Grüße", "ja").output().await.unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), format!("{arguments:?} Some(\"ja\")\n"));
        assert_eq!(relative("code").output().await.unwrap().status, ExitStatus::Code(-7));
        assert_eq!(Command::new("no such program").spawn().unwrap_err().kind(), ErrorKind::NotFound);
        assert_eq!(relative("code").uid(1).spawn().unwrap_err().kind(), ErrorKind::Unsupported);
    });
}

#[apply(real_backends)]
fn more_than_a_pipe_holds_goes_through_a_pipeline(rig: &Rig) {
    rig.block_on(async {
        let mut children = process::pipeline([&mut cat(), &mut cat()]).unwrap();
        let mut input = children[0].stdin.take().unwrap();
        spawn(async move { input.write_all(&pattern(2_000_000)).await });
        assert!(read_all(children[1].stdout.take().unwrap()).await == pattern(2_000_000));
        assert!(children[0].closed().await.unwrap().success() && children[1].closed().await.unwrap().success());
    });
}

#[apply(real_backends)]
fn a_child_that_is_killed_reports_the_signal(rig: &Rig) {
    rig.block_on(async {
        let child = cat().spawn().unwrap();
        assert!(process::exists(child.id()).unwrap());
        assert_eq!(child.kill(Signal::Usr1).unwrap_err().kind(), ErrorKind::Unsupported);
        child.kill(Signal::Term).unwrap();
        assert_eq!(child.wait().await.unwrap(), ExitStatus::Signal(Signal::Term));
        assert!(!process::exists(child.id()).unwrap());
    });
}

#[apply(real_backends)]
fn a_group_holds_the_children_of_a_child_that_has_gone(rig: &Rig) {
    for is_dropped in [false, true] {
        rig.block_on(async {
            let mut child = relative("family").own_process_group(true).kill_on_drop(is_dropped).spawn().unwrap();
            let (group, mut output) = (child.id(), child.stdout.take().unwrap());
            assert_eq!(line(&mut output).await, "listening");
            assert!(child.wait().await.unwrap().success() && process::group_exists(group).unwrap());
            drop(child);
            assert!(is_dropped || process::kill_group(group, Signal::Kill).unwrap());
            assert_eq!(read_all(output).await, b"");
        });
    }
}

#[apply(real_backends)]
fn a_signal_to_this_process_reaches_its_listener(rig: &Rig) {
    in_own_process(&[], || {
        rig.block_on(async {
            let signals = signal::listen([Signal::Int, Signal::Break]).unwrap();
            [Signal::Break, Signal::Int]
                .into_iter()
                .for_each(|signal| process::kill(std::process::id(), signal).unwrap());
            assert_eq!(signals.take(2).collect::<Vec<_>>().await, [Signal::Break, Signal::Int]);
        });
    });
}

#[apply(real_backends)]
fn a_path_may_be_long_and_outside_ascii(rig: &Rig) {
    let dir = tempfile::tempdir().unwrap();
    let folder = (0..8).fold(dir.path().to_owned(), |path, _| path.join("Ünïcödé 日本語 🦀".repeat(3)));
    assert!(folder.to_str().unwrap().encode_utf16().count() > 300);
    rig.block_on(async {
        fs::create_dir_all(&folder).await.unwrap();
        fs::write(folder.join("ä"), "content").await.unwrap();
        fs::rename(folder.join("ä"), folder.join("ö")).await.unwrap();
        assert_eq!(fs::copy(folder.join("ö"), folder.join("ü")).await.unwrap(), 7);
        assert_eq!(
            Vec::from_iter(fs::read_dir(&folder).await.unwrap().iter().map(fs::DirEntry::file_name)),
            ["ö", "ü"]
        );
        assert_eq!(fs::read(folder.join("ü")).await.unwrap(), b"content");
        if !wine_lacks("the final name of a long path") {
            assert!(fs::canonicalize(&folder).await.unwrap().ends_with(folder.file_name().unwrap()));
            assert!(fs::disk_space(&folder).await.unwrap().total > 0);
        }
        fs::remove_dir_all(&folder).await.unwrap();
    });
}

#[apply(real_backends)]
fn rerun_starts_its_command_again_and_q_leaves_no_process(rig: &Rig) {
    let dir = tempfile::tempdir().unwrap();
    rig.block_on(async {
        let mut command = Command::new(env!("CARGO_BIN_EXE_example-rerun"));
        command
            .arg(dir.path())
            .args([env!("CARGO_BIN_EXE_relative"), "family"])
            .stdin(Stdio::Piped)
            .stdout(Stdio::Piped);
        let mut child = command.stderr(Stdio::Null).kill_on_drop(true).spawn().unwrap();
        let mut output = child.stdout.take().unwrap();
        assert_eq!(line(&mut output).await, "listening");
        fs::create_dir(dir.path().join("new")).await.unwrap();
        assert_eq!(line(&mut output).await, "listening");
        child.stdin.as_ref().unwrap().send(b"q").unwrap();
        assert!(child.wait().await.unwrap().success());
        // Each run has this pipe, so it ends only when all are gone.
        read_all(output).await;
    });
}

#[apply(real_backends)]
fn a_read_of_standard_input_that_was_given_up_takes_nothing_from_a_child(rig: &Rig) {
    rig.block_on(async {
        let mut command = Command::new(env!("CARGO_BIN_EXE_standard-streams"));
        let mut child = command.arg("hand-over").stdin(Stdio::Piped).stdout(Stdio::Piped).spawn().unwrap();
        let (input, mut output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        assert_eq!(line(&mut output).await, "handed over");
        input.send(b"for the child").unwrap();
        input.end();
        assert_eq!(read_all(output).await, b"for the child");
    });
}

#[apply(real_backends)]
fn a_pipes_last_message_can_be_read_after_a_write_has_failed(rig: &Rig) {
    rig.block_on(async {
        let name = pipe_name();
        let listener = NamedPipeListener::bind(&name).unwrap();
        let (mut client, server) = futures::try_join!(NamedPipeStream::connect(&name), listener.accept()).unwrap();
        server.send(b"denied").unwrap();
        server.destroy();
        while client.write_all(b"more").await.is_ok() {}
        let mut reply = Vec::new();
        _ = client.read_to_end(&mut reply).await;
        assert_eq!(reply, b"denied");
    });
}

#[apply(real_backends)]
fn an_open_file_can_be_changed_as_on_unix_however_it_was_opened(rig: &Rig) {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("file");
    rig.block_on(async {
        fs::write(&path, "content").await.unwrap();
        let appending = fs::OpenOptions::new().append(true).open(&path).await.unwrap();
        appending.set_len(3).await.unwrap();
        let reading = fs::File::open(&path).await.unwrap();
        assert!(reading.set_len(0).await.is_err());
        reading.sync_all().await.unwrap();
        reading.set_permissions(0o644).await.unwrap();
        assert_eq!(fs::read(&path).await.unwrap(), b"con");
    });
}
