//! A program for the tests of the standard streams. The argument says what it does with them.

use futures::{AsyncBufReadExt, AsyncWriteExt};
use phaseloop::stdio::{stderr, stdin, stdout};
use phaseloop::stream::Flow;
use phaseloop::{set_timeout, spawn};
use phaseloop_tests::{ms, pattern};

fn main() {
    let main: fn() = match std::env::args().nth(1).unwrap().as_str() {
        "copy-with-callbacks" => copy_with_callbacks,
        "copy-with-futures" => || drop(spawn(copy_with_futures())),
        "two-lines" => || drop(spawn(two_lines())),
        "hand-over" => || drop(spawn(hand_over())),
        "flood" => flood,
        "flood-under-block-on" => return phaseloop::block_on(async { flood() }).unwrap(),
        other => panic!("{other} is not a mode"),
    };
    assert!(phaseloop::run(main).unwrap().unfinished_tasks().is_empty());
}

fn copy_with_callbacks() {
    stdout().unwrap().on_drain(|_| stdin().unwrap().resume());
    stdin().unwrap().on_data(|input, data| {
        if stdout().unwrap().send(data).unwrap() == Flow::Full {
            input.pause();
        }
    });
}

async fn copy_with_futures() {
    futures::io::copy_buf(stdin().unwrap(), &mut stdout().unwrap()).await.unwrap();
}

async fn two_lines() {
    let mut lines = format!("terminal: {}\n", stdin().unwrap().is_terminal());
    for _ in 0..2 {
        stdin().unwrap().read_line(&mut lines).await.unwrap();
    }
    stderr().unwrap().write_all(lines.as_bytes()).await.unwrap();
}

/// Gives up a read, and leaves the input to a child.
async fn hand_over() {
    let mut input = stdin().unwrap();
    assert!(phaseloop::timeout(ms(30), input.next_line()).await.is_err() && !input.is_terminal());
    input.destroy();
    let child = phaseloop::process::Command::new(std::env::current_exe().unwrap()).arg("copy-with-futures").spawn();
    println!("handed over");
    child.unwrap().wait().await.unwrap();
}

fn flood() {
    let output = stdout().unwrap();
    output.on_error(|_, error| eprintln!("{:?}", error.kind()));
    output.send(&pattern(4 << 20)).unwrap();
    set_timeout(ms(1), || eprintln!("timer"));
}
