//! `--explore` and `--seed`.

use crate::recorded::difference;
use crate::rig::{ANY_BACKEND, Ran, host, run, run_source, save, scripts_in};
use std::{env, fs};

/// Scripts of the corpus that lean on the machine. `docs/simulation.md` says how.
const LEANING: [&str; 4] =
    ["dgram-read-burst", "net-half-close", "net-refused-phase", "pool-sync-blocks-async-does-not"];

const NOT_SIMULATED: [&str; 3] = ["child-event-order", "child-spawn-failure", "signal-default-restored"];

const TIMEOUT_AGAINST_IMMEDIATE: &str =
    "setTimeout(() => console.log('timeout'), 0); setImmediate(() => console.log('immediate'));";

fn explore(source: &str) -> Ran {
    run_source(&["--explore", "300"], "main.js", source)
}

fn verdict(ran: &Ran) -> (&str, i32) {
    (ran.stdout.lines().last().unwrap(), ran.status)
}

#[test]
fn a_timeout_races_an_immediate_only_in_the_main_script() {
    assert_eq!(verdict(&explore(TIMEOUT_AGAINST_IMMEDIATE)), ("2 distinct outputs in 300 runs", 1));
    let in_callback = format!("require('fs').readFile(__filename, () => {{ {TIMEOUT_AGAINST_IMMEDIATE} }});");
    assert_eq!(verdict(&explore(&in_callback)), ("1 distinct output in 300 runs", 0));
}

#[test]
fn three_file_calls_end_in_any_order_and_each_seed_replays_its_own() {
    let source = "for (const number of [1, 2, 3]) require('fs').stat('.', () => console.log(number));";
    let ran = explore(source);
    assert_eq!(verdict(&ran), ("6 distinct outputs in 300 runs", 1));
    for (place, output) in ran.stdout.split("\n\n").take(6).enumerate() {
        assert_eq!(output.contains("first differs from output 1 at line"), place > 0);
        let seed = output.split_once("--seed ").unwrap().1.split([';', '\n']).next().unwrap();
        let shown: String = output.lines().filter_map(|line| Some(format!("{}\n", line.split_once("| ")?.1))).collect();
        assert_eq!(run_source(&["--seed", seed], "main.js", source).stdout, shown);
    }
}

#[test]
fn a_seed_goes_the_same_way_whichever_thread_runs_it_and_whoever_has_compiled_its_modules() {
    let (dir, main) =
        save("main.mjs", "import './other.mjs'; console.log(process.umask(0), Math.random(), performance.now());");
    let other = "import './main.mjs'; import { Worker } from 'worker_threads'; console.log(new Worker('', { eval: true }).threadId);";
    fs::write(dir.path().join("other.mjs"), other).unwrap();
    let [first, second] = [(); 2].map(|()| run(host().args(["--explore", "20"]).arg(&main)).stdout);
    assert_eq!(first, second);
    for output in first.split("\n\n").take(5) {
        let seed = output.split_once("--seed ").unwrap().1.split([';', '\n']).next().unwrap();
        let shown: String = output.lines().filter_map(|line| Some(format!("{}\n", line.split_once("| ")?.1))).collect();
        assert!(shown.starts_with("1\n18 "), "{shown}");
        assert_eq!(run(host().args(["--seed", seed]).arg(&main)).stdout, shown);
    }
}

#[test]
fn threads_that_broadcast_and_notify_at_once_do_not_deadlock() {
    let source = "const { Worker, BroadcastChannel, isMainThread, workerData } = require('worker_threads');
        const cell = new Int32Array(isMainThread ? new SharedArrayBuffer(4) : workerData);
        if (isMainThread) for (const _ of [1, 2]) new Worker(__filename, { workerData: cell.buffer });
        const channel = new BroadcastChannel('all');
        let left = 30;
        const timer = setInterval(() => {
          channel.postMessage(left);
          Atomics.notify(cell, 0);
          Atomics.waitAsync(cell, 0, 0, 5);
          if (--left === 0) clearInterval(timer), channel.close();
        }, 5);";
    assert_eq!(verdict(&run_source(&["--explore", "20"], "main.js", source)), ("1 distinct output in 20 runs", 0));
}

#[test]
fn time_and_chance_follow_the_seed() {
    let source =
        "setTimeout(() => console.log(new Date().toISOString(), performance.now(), Math.random()), 3_600_000);";
    let [first, again, other] = ["1", "1", "2"].map(|seed| run_source(&["--seed", seed], "main.js", source).stdout);
    assert!(first.starts_with("2030-01-01T01:00:00"), "{first}");
    assert_eq!(first, again);
    assert_ne!(first.rsplit(' ').next(), other.rsplit(' ').next());
}

#[test]
fn each_run_sees_the_real_files_and_none_of_the_writes_before_it() {
    let (dir, script) = save(
        "main.js",
        "const fs = require('fs'), path = `${__dirname}/notes`;
         globalThis.runs = (globalThis.runs ?? 0) + 1;
         fs.appendFileSync(path, ' and simulated');
         console.log(fs.readFileSync(path, 'utf8'), runs);",
    );
    fs::write(dir.path().join("notes"), "real").unwrap();
    let ran = run(host().args(["--explore", "3"]).arg(script));
    assert!(ran.stdout.contains("| real and simulated 1\n") && ran.status == 0, "{ran:?}");
    assert_eq!(fs::read_to_string(dir.path().join("notes")).unwrap(), "real");
}

#[test]
fn a_script_that_never_ends_or_cannot_be_simulated_proves_nothing() {
    let endless = run_source(&["--explore", "2", "--budget", "1000"], "main.js", "setInterval(() => {}, 1);");
    assert_eq!(verdict(&endless), ("1 distinct output in 2 runs", 2));
    for option in ["--explore", "--seed"] {
        let ran = run_source(&[option, "2"], "main.js", "require('child_process').execSync('true');");
        let text = ran.stdout + &ran.stderr;
        assert!(
            text.contains("in full: the sim backend does not support child") && text.contains("ENOSYS (the sim"),
            "{text}"
        );
        assert_ne!(ran.status, 0);
    }
}

#[test]
fn a_run_that_fails_is_never_a_pass() {
    let ran = explore("require('net').connect(5432, '127.0.0.1');");
    assert_eq!(verdict(&ran), ("1 distinct output in 300 runs", 1));
    assert!(
        ran.stdout.contains("300 of 300 runs failed") && ran.stdout.contains("the network is simulated"),
        "{ran:?}"
    );
}

#[test]
fn output_can_be_ignored_and_the_report_stays_short() {
    let source = "require('fs').stat('.', () => console.log(performance.now(), require('crypto').randomUUID()));";
    let ran = explore(source);
    assert_eq!(verdict(&ran), ("300 distinct outputs in 300 runs", 1));
    assert!(ran.stdout.lines().count() < 64, "{ran:?}");
    let ignoring = |source| run_source(&["--explore", "300", "--ignore-output"], "main.js", source);
    assert_eq!(verdict(&ignoring(source)), ("1 distinct outcome in 300 runs", 0));
    let missed_deadline = "const deadline = setTimeout(() => process.exit(3), 50);
        setImmediate(() => setImmediate(() => setImmediate(clearTimeout, deadline)));";
    assert_eq!(verdict(&ignoring(missed_deadline)), ("2 distinct outcomes in 300 runs", 1));
    let ran = explore(missed_deadline);
    let seed = ran.stdout.split_once("such as --ignore-output --seed ").unwrap().1.split(';').next().unwrap();
    assert_eq!(
        (ran.status, run_source(&["--ignore-output", "--seed", seed], "main.js", missed_deadline).status),
        (1, 3)
    );
}

#[test]
fn slow_work_can_miss_a_deadline_and_what_only_a_long_pause_prints_is_noted() {
    let with_work = |runs, work| {
        run_source(
            &["--explore", runs],
            "main.js",
            format!(
                "let isDone = false; setTimeout(() => console.log(isDone ? 'in time' : 'late'), 20);
             setImmediate(() => {{ {work}; setImmediate(() => setImmediate(() => (isDone = true))); }});"
            ),
        )
    };
    let ran = with_work("30", "require('crypto').pbkdf2Sync('a', 'b', 30_000, 8, 'sha256')");
    assert_eq!(verdict(&ran), ("2 distinct outputs in 30 runs", 1));
    let ran = with_work("300", "");
    assert_eq!(verdict(&ran), ("1 distinct output in 300 runs", 0));
    assert!(ran.stdout.contains("the first line that differs is: late"), "{ran:?}");
}

#[test]
fn failures_are_grouped_by_their_line_and_explained_with_the_users_line_beside_a_packages() {
    let (dir, script) = save(
        "main.js",
        "const fs = require('fs'), file = fs.mkdtempSync(`${__dirname}/run-`) + '/file';
         require('saver')(file);
         setTimeout(() => fs.statSync(file), 10);",
    );
    fs::create_dir(dir.path().join("node_modules")).unwrap();
    let saver = "const fs = require('fs');\nmodule.exports = (file) => fs.writeFile(file, '', () => {});";
    fs::write(dir.path().join("node_modules/saver.js"), saver).unwrap();
    let ran = run(host().args(["--explore", "100"]).arg(script));
    assert_eq!(verdict(&ran), ("2 distinct outputs in 100 runs", 1));
    let reasons = ran.stdout.split_once("takes only this:").unwrap().1;
    assert!(reasons.contains("main.js:2 through saver.js:2") && reasons.contains("main.js:3"), "{reasons}");
}

/// `PHASELOOP_SEEDS` makes it more thorough.
#[test]
fn the_corpus_has_no_output_but_nodes() {
    let seeds = env::var("PHASELOOP_SEEDS").unwrap_or_else(|_| "10".into());
    let faults = Vec::from_iter(scripts_in("tests/conformance").into_iter().filter_map(|script| {
        let name = script.file_stem().unwrap().to_str().unwrap();
        let ran = run(host().args(["--explore", &seeds]).arg(&script));
        let under = |seed: u32| difference(ANY_BACKEND, &["--seed", &seed.to_string()], &script);
        let is_meant_to_fail = !fs::read_to_string(script.with_extension("out")).unwrap().ends_with("exit 0\n");
        match ran.status {
            1 if LEANING.contains(&name) => (0..20).all(|seed| under(seed).is_some()).then(|| format!("{name}: never")),
            2 if NOT_SIMULATED.contains(&name) => None,
            0 if !LEANING.contains(&name) && !is_meant_to_fail => under(0),
            1 if is_meant_to_fail && verdict(&ran).0.starts_with("1 distinct") => under(0),
            _ => Some(format!("{name}: {}", ran.stdout)),
        }
    }));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
