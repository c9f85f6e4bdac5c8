//! Errors that the system seldom gives keep their cause. Node 24 prints the same.

use crate::rig::{ANY_BACKEND, host_on, run, save};
use nix::libc;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

#[test]
fn an_error_from_close_reaches_the_script() {
    let is_high = SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Ge, 100).unwrap();
    let rules = [(libc::SYS_close, vec![SeccompRule::new(vec![is_high]).unwrap()])].into();
    let (failure, architecture) =
        (SeccompAction::Errno(libc::ENOSPC as u32), std::env::consts::ARCH.try_into().unwrap());
    let filter =
        BpfProgram::try_from(SeccompFilter::new(rules, SeccompAction::Allow, failure, architecture).unwrap()).unwrap();
    let dir = tempfile::tempdir().unwrap();
    let mut command = host_on(ANY_BACKEND, "tests/host/failing_close.cjs".as_ref());
    // SAFETY: applying a filter only makes system calls.
    unsafe { command.pre_exec(move || seccompiler::apply_filter(&filter).map_err(|_| io::Error::last_os_error())) };
    let ran = run(command.arg(dir.path()));
    assert_eq!(ran.stdout, include_str!("failing_close.out"), "{}", ran.stderr);
}

#[test]
fn a_failed_lookup_keeps_its_cause() {
    let source = "
        for (const host of ['busy.invalid', 'missing.invalid', 'full.invalid']) {
          const [error] = await once(net.connect(1, host), 'error');
          console.log(error.message, error.code, error.errno);
        }";
    let (dir, script) = save("a.mjs", format!("import net from 'net'; import {{ once }} from 'events'; {source}"));
    let resolver = dir.path().join("resolver.so");
    let compiled =
        Command::new("cc").args(["-shared", "-fPIC", "tests/host/failing_resolver.c", "-o"]).arg(&resolver).status();
    assert!(compiled.unwrap().success());
    let ran = run(host_on(ANY_BACKEND, &script).env("LD_PRELOAD", resolver));
    let expected = [
        "getaddrinfo EAI_AGAIN busy.invalid EAI_AGAIN -3001",
        "getaddrinfo ENOTFOUND missing.invalid ENOTFOUND -3008",
        "getaddrinfo EMFILE full.invalid EMFILE -24",
    ];
    assert_eq!(Vec::from_iter(ran.stdout.lines()), expected, "{}", ran.stderr);
}
