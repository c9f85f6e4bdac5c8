//! `--diagnose`, `--trace` and `--explain`.

use crate::rig::{ANY_BACKEND, Ran, converse, host, on_each_backend, run, run_source, save};
use nix::sys::signal::{SIGINT, SIGTERM, kill};
use nix::unistd::Pid;
use serde_json::Value;
use std::io::Read;
use std::process::{Child, Stdio};

on_each_backend!(an_endless_loop_is_named, endless_chains_are_named, a_forgotten_interval_is_named_on_ctrl_c);

/// Standard error, up to `cue` or its end.
fn read_until(child: &mut Child, cue: &str) -> String {
    let (mut seen, mut byte) = (Vec::new(), [0]);
    while !seen.ends_with(cue.as_bytes()) && child.stderr.as_mut().unwrap().read(&mut byte).unwrap() > 0 {
        seen.push(byte[0]);
    }
    String::from_utf8(seen).unwrap()
}

/// For a script that never ends. Its standard input stays open and empty.
fn diagnosed_until(source: &str, cue: &str) -> String {
    let ((dir, _), mut seen) = (save("a.js", source), String::new());
    converse(host().current_dir(&dir).args(["--diagnose", "a.js"]).stdin(Stdio::piped()), |child| {
        seen = read_until(child, cue);
        child.kill().unwrap();
    });
    seen
}

/// Presses Ctrl-C once standard error has shown `cue`.
fn interrupted(backend: &str, name: &str, source: &str, cue: &str) -> Ran {
    let ((dir, _), mut early) = (save(name, source), String::new());
    let mut command = host();
    // An `await` is found by sampling, which takes longer on a busy machine.
    command
        .env("PHASELOOP_BACKEND", backend)
        .current_dir(&dir)
        .args([if source.contains("await") { "--diagnose=1s" } else { "--diagnose" }, name]);
    let ran = converse(&mut command, |child| {
        early = read_until(child, cue);
        kill(Pid::from_raw(child.id() as i32), SIGINT).unwrap();
    });
    let stderr = early + &ran.stderr;
    assert!(ran.status == 130 && stderr.contains(cue), "{stderr}");
    Ran { stderr, ..ran }
}

#[track_caller]
fn assert_shows(ran: &Ran, parts: &[&str]) {
    assert!(parts.iter().all(|part| ran.stderr.contains(part)), "{parts:#?}\n{}", ran.stderr);
}

fn an_endless_loop_is_named(backend: &str) {
    let source = "function spin() { for (;;) Math.sqrt(2); }\nsetTimeout(spin, 1);\nsetInterval(() => {}, 9e6);";
    let ran = interrupted(backend, "a.js", source, "just after:\n    a.js:1\n      | function spin");
    let blocked = "in the timers phase\n  by the timer from a.js:2\n      | setTimeout(spin, 1);\n";
    assert_shows(&ran, &[blocked, "held by:\n  1 from a.js:3\n"]);
}

fn endless_chains_are_named(backend: &str) {
    let chains = [
        ("a.js", "tick", "function again() { process.nextTick(again); }"),
        ("a.mjs", "promise job", "function again() { Promise.resolve().then(again); }"),
        ("a.js", "promise job", "async function again() { for (;;) await null; }"),
    ];
    for (name, kind, chain) in chains {
        let source = format!("setTimeout(() => {{}}, 1);\n{chain}\nagain();");
        let ran = interrupted(backend, name, &source, "overdue by");
        let culprit = format!("one {kind} after another is queued from {name}:2\n      | {chain}\n");
        assert_shows(&ran, &["STARVED", &culprit, "setImmediate", &format!("behind it:\n  1 from {name}:1\n")]);
    }
}

fn a_forgotten_interval_is_named_on_ctrl_c(backend: &str) {
    let source = "setInterval(() => {}, 150);
        setInterval(() => {}, 150).unref();
        require('net').createServer().listen(0, '127.0.0.1');
        require('child_process').spawn('cat', { stdio: ['pipe', 'ignore', 'ignore'] });
        new (require('worker_threads').Worker)('setInterval(() => {}, 1000)', { eval: true });
        setTimeout(() => console.error('ready'), 400);";
    let ran = interrupted(backend, "a.js", source, "ready\n");
    let interval = "1 from a.js:1\n      | setInterval(() => {}, 150);\n    an interval of 150 ms";
    assert_shows(
        &ran,
        &[interval, "from a.js:3\n", "a listener on 127.0.0.1:", "from a.js:4\n", "the child \"", "from a.js:5\n"],
    );
    assert!(!ran.stderr.contains("a.js:2") && !ran.stderr.contains(".rs:"), "{}", ran.stderr);
}

#[test]
fn a_script_that_only_waits_prints_nothing() {
    let source = "let left = 3; const timer = setInterval(() => --left || clearInterval(timer), 1100);";
    let ran = run_source(&["--diagnose=1s"], "a.js", source);
    assert_eq!((&*ran.stderr, ran.status), ("", 0));
}

#[test]
fn a_call_that_blocks_a_listener_is_named() {
    let calls = [
        ("readFileSync", "require('fs').readFileSync(0)"),
        ("pbkdf2Sync", "require('crypto').pbkdf2Sync('a', 'b', 2e9, 8, 'sha256')"),
    ];
    for (name, call) in calls {
        let source = format!(
            "const net = require('net');
             const server = net.createServer((peer) => {{
               peer.on('data', () => {{
                 {call};
               }});
             }}).listen(0, '127.0.0.1', () => net.connect(server.address().port, '127.0.0.1').end('x'));"
        );
        let expected =
            format!("by the callback from a.js:3\n      | peer.on('data', () => {{\n  in {name}, called at a.js:4\n");
        let seen = diagnosed_until(&source, &expected);
        assert!(seen.ends_with(&expected), "{seen}");
    }
}

#[test]
fn the_line_of_an_await_is_soon_found_wherever_the_engines_count_of_steps_stands() {
    for steps in 0..8 {
        let source = format!(
            "const fs = require('fs'); new Uint8Array({steps}).forEach(Math.abs);
async function chain() {{ for (let i = 0; i < 15000; i++) await null; fs.readFileSync(0); }}
chain();"
        );
        let seen = diagnosed_until(&source, "in readFileSync");
        let (_, report) = seen.rsplit_once("BLOCKED").expect(&seen);
        assert!(report.contains("by the promise job from a.js:2\n"), "{seen}");
    }
}

#[test]
fn names_and_source_lines_stay_text() {
    let (name, line) = ("a\x1b[31m\n\"é.js", "setTimeout(() => { for (;;); }); // \x1b]0;x\x07 \u{202e}\"\\");
    let ran = interrupted(ANY_BACKEND, name, line, "\\u{202e}");
    assert_shows(&ran, &["from a\\u{1b}[31m\\n\"é.js:1\n"]);
    assert!(!ran.stderr.contains(['\x1b', '\x07', '\u{202e}']));

    let line = line.replace("for (;;);", "process.exit(3);");
    let (dir, _) = save(name, &line);
    assert_eq!(run(host().current_dir(&dir).args(["--trace", "t.json", name])).status, 3);
    let events: Vec<Value> = serde_json::from_slice(&std::fs::read(dir.path().join("t.json")).unwrap()).unwrap();
    assert!(events.iter().any(|event| event["args"]["file"] == name && event["args"]["source"] == *line));
    assert!(!events.iter().any(|event| event["args"]["file"].as_str().is_some_and(|file| file.ends_with(".rs"))));
}

#[test]
fn bad_settings_are_refused_before_anything_runs() {
    let cases =
        [("--diagnose=soon", 9, "not a time"), ("--diagnose=0s", 9, "at least 1 ms"), ("--trace=/", 1, "trace")];
    for (option, status, cause) in cases {
        let ran = run_source(&[option], "a.js", "console.log('ran')");
        assert!(ran.status == status && ran.stdout.is_empty() && ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
fn each_callback_is_explained_beside_its_output() {
    let source = "require('fs').stat('.', async () => {
          setTimeout(() => console.error('timer'), 0);
          setImmediate(() => {});
          Promise.resolve().then(() => console.error('promise'));
          process.nextTick(console.error, 'tick');
          await null;
          console.error('await');
          for (const end = Date.now() + 3; Date.now() < end; );
        });";
    let (dir, _) = save("a.js", source);
    let expected = "--> turn 0, main: the main script at a.js:1
--> turn 1, poll: stat at a.js:1
--> turn 1, poll: nextTick at a.js:5
tick
--> turn 1, poll: then at a.js:4
promise
--> turn 1, poll: a microtask (await, or a module), now at a.js:7
await
--> turn 1, check: setImmediate at a.js:3
--> turn 1, timers: setTimeout at a.js:2
timer
";
    let explained = run(host().current_dir(&dir).args(["--explain", "a.js"])).stderr;
    // The first turn does not wait for the file call.
    assert_eq!(explained.replace("turn 2", "turn 1"), expected);
}

#[test]
fn a_signal_lists_the_holders_and_ends_only_a_script_that_does_not_handle_it() {
    let source = "const timer = setInterval(() => {}, 9e6);
        process.once('SIGINT', () => setTimeout(() => console.error('flushed'), 50));
        console.error('ready');";
    let (dir, _) = save("a.js", source);
    let ran = converse(host().current_dir(&dir).args(["--diagnose=1000s", "a.js"]), |child| {
        for (cue, signal) in [("ready", SIGINT), ("flushed", SIGTERM)] {
            assert!(read_until(child, cue).ends_with(cue));
            kill(Pid::from_raw(child.id() as i32), signal).unwrap();
        }
    });
    assert!(ran.status == 143 && ran.stderr.contains("interrupted"), "{ran:?}");
}

#[test]
fn a_function_that_is_two_listeners_is_shown_at_each_of_its_lines() {
    let source = "const show = () => console.log('event');
        require('fs').createReadStream(__filename).resume().on('close', show);
        process.on('exit', show);";
    let ran = run_source(&["--explain"], "a.js", source);
    let place_of = |event: &str| ran.stderr.lines().find(|line| line.contains(event)).unwrap();
    assert!(place_of("'close'").contains("a.js:2") && place_of("'exit'").contains("a.js:3"), "{ran:?}");
}

#[test]
fn a_long_call_of_the_engine_after_an_await_is_named() {
    let source = "(async () => {
        await require('timers/promises').setTimeout(1);
        JSON.parse('0', () => { for (;;); });
    })();";
    let seen = diagnosed_until(source, "a.js:3");
    assert!(seen.contains("BLOCKED") && seen.ends_with("a.js:3"), "{seen}");
}
