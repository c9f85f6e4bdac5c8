//! Scripts beside what Node 24 did with them. `tests/record` writes such a file.

use crate::rig::{ANY_BACKEND, host, on_each_backend, run, scripts_in};
use std::fs;
use std::io::Write;
use std::path::Path;

on_each_backend!(conformance, scripts);

#[test]
fn diagnostics_change_no_order() {
    all_match(ANY_BACKEND, &["--diagnose=1ms", "--explain", "--trace=/dev/null"], "tests/conformance");
}

/// The order of the loop.
fn conformance(backend: &str) {
    all_match(backend, &[], "tests/conformance");
}

/// The modules.
fn scripts(backend: &str) {
    all_match(backend, &[], "tests/scripts");
}

fn all_match(backend: &str, options: &[&str], dir: &str) {
    let differences = Vec::from_iter(scripts_in(dir).iter().filter_map(|script| difference(backend, options, script)));
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// Other systems have the same numbers only for the first 34 errors.
fn is_only_for_linux(output: &str) -> bool {
    let number = |rest: &str| {
        rest.trim_start_matches([':', '=', ' ', '-']).split(|it: char| !it.is_ascii_digit()).next()?.parse::<u32>().ok()
    };
    output.contains("linux") || output.split("errno").skip(1).filter_map(number).any(|number| number > 34)
}

pub(crate) fn difference(backend: &str, options: &[&str], script: &Path) -> Option<String> {
    let (expected, ran) = (
        fs::read_to_string(script.with_extension("out")).unwrap(),
        run(host().env("PHASELOOP_BACKEND", backend).args(options).arg(script)),
    );
    if !cfg!(target_os = "linux") && is_only_for_linux(&expected) {
        // Past the harness's capture, so that it is seen.
        _ = writeln!(std::io::stderr(), "SKIPPED {}: it was recorded on Linux, and shows that", script.display());
        return None;
    }
    let actual = format!("{}exit {}\n", ran.stdout, ran.status);
    let (line, (expected, actual)) =
        (1..).zip(expected.split('\n').zip(actual.split('\n'))).find(|(_, (a, b))| a != b)?;
    Some(format!("{}:{line}: expected {expected:?}, got {actual:?}\n{}", script.display(), ran.stderr))
}
