//! The example `rerun`, in a pseudo-terminal.

use phaseloop::os::unix::Descriptor;
use phaseloop::process::{Child, Command};
use phaseloop::signal::Signal;
use phaseloop::stream::PipeStream;
use phaseloop::terminal::WindowSize;
use phaseloop_tests::{Rig, apply, named_backends};
use rustix::termios::{LocalModes, tcgetattr};
use std::path::Path;

/// It has a child that only `SIGKILL` ends, and says that one's id.
const STUBBORN: &str = "(trap '' TERM; exec sh -c 'echo started $$; exec sleep 100') & wait";

fn rerun(rig: &Rig, folder: &Path) -> (Child, PipeStream) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_example-rerun"));
    command.arg(folder).args(["sh", "-c", STUBBORN]).env("PHASELOOP_BACKEND", rig.backend().to_string());
    let child = command.terminal(WindowSize { columns: 80, rows: 24 }).kill_on_drop(true).spawn().unwrap();
    (child.clone(), child.stdout.unwrap())
}

async fn next_run(screen: &mut PipeStream) -> String {
    loop {
        if let Some(pid) = screen.next_line().await.unwrap().expect("it runs").strip_prefix("started ") {
            return pid.into();
        }
    }
}

/// A zombie is not, since some machines have nothing that reaps one.
fn is_running(pid: &str) -> bool {
    #[cfg(target_os = "linux")]
    return std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "));
    #[cfg(not(target_os = "linux"))]
    phaseloop::process::exists(pid.parse().unwrap()).unwrap()
}

fn is_raw(screen: &PipeStream) -> bool {
    !tcgetattr(screen.try_clone_fd().unwrap()).unwrap().local_modes.contains(LocalModes::ICANON | LocalModes::ECHO)
}

#[apply(named_backends)]
fn it_ends_each_run_before_the_next_and_q_leaves_nothing(rig: &Rig) {
    let dir = tempfile::tempdir().unwrap();
    rig.block_on(async {
        let (child, mut screen) = rerun(rig, dir.path());
        let first = next_run(&mut screen).await;
        std::fs::create_dir(dir.path().join("new")).unwrap();
        let second = next_run(&mut screen).await;
        assert!(!is_running(&first) && is_running(&second) && is_raw(&screen));
        std::fs::File::create(dir.path().join("new/file")).unwrap();
        let third = next_run(&mut screen).await;
        child.stdin.as_ref().unwrap().send(b"xq").unwrap();
        assert_eq!(child.wait().await.unwrap().code(), Some(0));
        assert!(!is_running(&second) && !is_running(&third) && !is_raw(&screen));
    });
}

#[apply(named_backends)]
fn a_signal_leaves_nothing_either_and_a_missing_folder_is_named(rig: &Rig) {
    let dir = tempfile::tempdir().unwrap();
    rig.block_on(async {
        let (child, mut screen) = rerun(rig, dir.path());
        let run = next_run(&mut screen).await;
        child.kill(Signal::Term).unwrap();
        child.wait().await.unwrap();
        assert!(!is_running(&run) && !is_raw(&screen));

        let (child, mut screen) = rerun(rig, &dir.path().join("absent"));
        assert!(screen.next_line().await.unwrap().unwrap().contains("absent"));
        assert_eq!(child.wait().await.unwrap().code(), Some(1));
    });
}
