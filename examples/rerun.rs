//! Runs a command again whenever something in a folder changes: `cargo run --example rerun FOLDER COMMAND...`.
//!
//! Each run has a process group of its own, which is ended before the next run starts. The key `q` quits.

use futures::{AsyncReadExt, FutureExt, future, select_biased};
use phaseloop::process::{self, Child, Command, Stdio};
use phaseloop::signal::{self, Signal};
use phaseloop::{fs, sleep, stdio, timeout};
use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;
use std::{env, io};

/// An editor's save is several changes.
const QUIET: Duration = Duration::from_millis(100);

/// How long a run may take to end by itself.
const GRACE: Duration = Duration::from_secs(2);

const CTRL_C: u8 = 3;

fn main() -> ExitCode {
    let result = match &Vec::from_iter(env::args_os().skip(1))[..] {
        [folder, program, args @ ..] => phaseloop::block_on(rerun(folder, Command::new(program).args(args))).flatten(),
        _ => Err(io::Error::other("usage: rerun FOLDER COMMAND...")),
    };
    result.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

async fn rerun(folder: &OsString, command: &mut Command) -> io::Result<()> {
    // The keys are ours. The output goes where ours does, and no kind of exit leaves the run behind.
    command.stdin(Stdio::Null).kill_on_drop(true);
    // On Windows, a session of its own would have no console to write to.
    command.own_process_group(true).own_session(cfg!(unix));
    let changes = fs::watch(folder).await?.debounce(QUIET);
    let signals = signal::listen([Signal::Int, Signal::Term, Signal::Hup, Signal::Quit])?;
    let keys = stdio::stdin()?;
    let _raw_mode = keys.is_terminal().then(|| keys.raw_mode()).transpose()?;
    let mut quit = future::select(signals.recv().boxed(), quit_key(keys).boxed()).fuse();
    let mut run = Some(start(command)?);
    loop {
        let batch = select_biased! {
            _ = quit => return stop(run).await,
            batch = changes.recv().fuse() => batch,
        };
        match batch {
            Ok(batch) => eprintln!("[{}]", batch[0]),
            Err(error) => eprintln!("[{error}]"),
        }
        stop(run).await?;
        // The command may be one of the files that are being changed.
        run = start(command).inspect_err(|error| eprintln!("[{error}]")).ok();
    }
}

fn start(command: &Command) -> io::Result<Child> {
    let child = command.spawn()?;
    child.wait().on_done(|status| status.into_iter().for_each(|status| eprintln!("[ended with {status}]")));
    Ok(child)
}

async fn stop(run: Option<Child>) -> io::Result<()> {
    let Some(child) = run else { return Ok(()) };
    let (group, exit) = (child.id(), child.wait());
    process::kill_group(group, Signal::Term)?;
    _ = timeout(GRACE, child.wait()).await;
    // This kills whatever is left of the group.
    drop(child);
    exit.await?;
    // The others are not our children, so no event tells of their end. Where nothing reaps them, they stay as zombies.
    let all_gone = async {
        while process::group_exists(group)? {
            sleep(Duration::from_millis(5)).await;
        }
        Ok(())
    };
    timeout(GRACE, all_gone).await.unwrap_or(Ok(()))
}

/// Never ends if the input does.
async fn quit_key(mut keys: phaseloop::stream::PipeStream) {
    let mut key = [0];
    while keys.read_exact(&mut key).await.is_ok() {
        if matches!(key, [b'q' | CTRL_C]) {
            return;
        }
    }
    future::pending().await
}
