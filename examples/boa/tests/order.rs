//! Boa on the loop keeps Node's order.

use std::process::Command;

fn run(source: &str) -> (Vec<String>, Option<i32>) {
    let output = Command::new(env!("CARGO_BIN_EXE_on-boa")).arg(source).output().unwrap();
    (String::from_utf8(output.stdout).unwrap().lines().map(Into::into).collect(), output.status.code())
}

#[test]
fn promise_jobs_follow_the_ticks_of_each_callback() {
    let (lines, status) = run("
        const both = (where) => {
          Promise.resolve().then(() => { print(`${where} job`); nextTick(() => print(`${where} late tick`)); })
            .then(() => print(`${where} second job`));
          nextTick(() => print(`${where} tick`));
        };
        (async () => {
          await new Promise((resolve) => setTimeout(resolve, 5));
          setTimeout(() => both('timer'), 0);
          setImmediate(() => both('immediate'));
        })();
        both('main');
    ");
    let drain = |name| ["tick", "job", "second job", "late tick"].map(|step| format!("{name} {step}"));
    assert_eq!(lines, ["main", "immediate", "timer"].map(drain).concat());
    assert_eq!(status, Some(0));
}

#[test]
fn an_exception_ends_the_run() {
    let ran = run("setImmediate(() => { nextTick(() => print('tick')); throw new Error('boom'); }); print('main');");
    assert_eq!(ran, (vec!["main".into()], Some(1)));
}
