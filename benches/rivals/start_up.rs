//! A script of four lines, from start to exit, on `phaseloop-js` and on Node.

use phaseloop::Backend;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, io};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../js-host/tests/conformance/basics-four-lines.cjs");
const RUNS: u32 = 20;

pub(crate) fn millis(backend: Option<Backend>) -> io::Result<f64> {
    let began = Instant::now();
    (0..RUNS).try_for_each(|_| run(backend, &[]).map(drop))?;
    Ok(began.elapsed().as_secs_f64() * 1e3 / f64::from(RUNS))
}

pub(crate) fn peak_kib(backend: Option<Backend>) -> io::Result<f64> {
    run(backend, &["time", "-f", "%M"])?.trim().parse().map_err(io::Error::other)
}

/// Gives standard error.
fn run(backend: Option<Backend>, wrapper: &[&str]) -> io::Result<String> {
    let host = env::current_exe()?.with_file_name("../phaseloop-js").display().to_string();
    let words = [wrapper, &[if backend.is_some() { &host } else { "node" }, SCRIPT]].concat();
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).envs(backend.map(|backend| ("PHASELOOP_BACKEND", backend.to_string())));
    let output = command.stdin(Stdio::null()).output();
    match output {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stderr).into()),
        failure => Err(io::Error::other(format!("cannot run {words:?}: {failure:?}"))),
    }
}
