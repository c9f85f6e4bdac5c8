//! A child for the tests of processes and terminals. Its argument says what it does.

use phaseloop::process::Command;
use phaseloop::signal::{self, Signal};
#[cfg(unix)]
use phaseloop::{
    net::TcpStream,
    os::unix::{Channel, Descriptor},
};
use phaseloop::{sleep, stdio};
use std::io::Write;
use std::time::Duration;
use std::{env, io, process};

fn main() -> io::Result<()> {
    let task = env::args().nth(1).unwrap_or_default();
    phaseloop::block_on(async {
        match &*task {
            "arguments" => {
                writeln!(io::stdout(), "{:?} {:?}", Vec::from_iter(env::args().skip(2)), env::var("Grüße").ok())
            }
            "code" => process::exit(-7),
            "family" => Command::new(env::current_exe()?).arg("signals").spawn().map(drop),
            "signals" => signals().await,
            #[cfg(unix)]
            "echo" => echo().await,
            "sizes" => sizes().await,
            #[cfg(unix)]
            "channel?" => Channel::to_parent().map(|channel| println!("{}", channel.is_some())),
            "grandchild" => Command::new(env::current_exe()?).arg("channel?").spawn()?.wait().await.map(drop),
            ending => end_in_raw_mode(ending).await,
        }
    })?
}

/// Sends each message back, and says it on each connection that comes with it.
#[cfg(unix)]
async fn echo() -> io::Result<()> {
    let parent = Channel::to_parent()?.expect("there is a channel");
    assert!(Channel::to_parent()?.is_none());
    while let Some(message) = parent.recv().await? {
        for connection in message.descriptors {
            TcpStream::from_fd(connection)?.send(&message.data)?;
        }
        parent.send(message.data)?;
        parent.flushed().await?;
    }
    Ok(())
}

/// Says the first two that it gets.
async fn signals() -> io::Result<()> {
    let signals = signal::listen(Signal::all().filter(|signal| ["SIGINT", "SIGBREAK"].contains(&signal.name())))?;
    println!("listening");
    for _ in 0..2 {
        println!("{}", phaseloop::timeout(Duration::from_secs(100), signals.recv()).await??);
    }
    Ok(())
}

async fn sizes() -> io::Result<()> {
    let terminal = stdio::stdout()?;
    let resizes = terminal.resizes()?;
    println!("{:?}", terminal.window_size()?);
    resizes.recv().await.map(|size| println!("{size:?}"))
}

async fn end_in_raw_mode(ending: &str) -> io::Result<()> {
    let raw_mode = stdio::stdin()?.raw_mode()?;
    println!("raw");
    futures::AsyncReadExt::read_exact(&mut stdio::stdin()?, &mut [0]).await?;
    match ending {
        "return" => drop(raw_mode),
        "forget" => std::mem::forget(raw_mode),
        "exit" => process::exit(3),
        "panic" => panic!("on purpose"),
        "abort" => process::abort(),
        "overflow" => _ = descend(0),
        // SAFETY: it is not, and that is the test: nothing is mapped there.
        "fault" => unsafe { std::ptr::dangling_mut::<u64>().write_volatile(1) },
        _ => sleep(Duration::from_secs(60)).await,
    }
    Ok(())
}

fn descend(depth: u64) -> u64 {
    if std::hint::black_box(depth) == u64::MAX { 0 } else { descend(depth + 1) ^ std::hint::black_box(1) }
}
