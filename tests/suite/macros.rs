//! The attributes.

use phaseloop::{backend_name, fs, sleep};
use phaseloop_tests::ms;
use std::cell::Cell;
use std::io;

#[phaseloop::main]
async fn length_of(path: &str) -> io::Result<usize> {
    Ok(fs::read(path).await?.len())
}

#[test]
fn main_keeps_the_arguments_and_the_result() {
    assert_eq!(length_of("Cargo.toml").unwrap(), std::fs::read("Cargo.toml").unwrap().len());
    assert_eq!(length_of("missing").unwrap_err().kind(), io::ErrorKind::NotFound);
}

phaseloop_tests::skipped_on_windows! { a_test_can_have_tokio: "`tokio_runtime` needs Unix", }

#[cfg(unix)]
#[phaseloop::test(tokio_runtime)]
async fn a_test_can_have_tokio() -> Result<(), tokio::task::JoinError> {
    assert_eq!(tokio::spawn(async { 7 }).await?, 7);
    Ok(())
}

#[phaseloop::test(explore)]
async fn a_test_can_be_explored() -> io::Result<()> {
    assert_eq!(backend_name(), "sim");
    fs::write("only-in-the-simulator", "").await
}

#[phaseloop::test(explore)]
#[should_panic = "the timer came first"]
async fn exploring_finds_a_race() {
    let has_read = Cell::new(false);
    let timer = async { (sleep(ms(1)).await, assert!(has_read.get(), "the timer came first")) };
    futures::join!(async { has_read.set(fs::read("Cargo.toml").await.is_ok()) }, timer);
}
