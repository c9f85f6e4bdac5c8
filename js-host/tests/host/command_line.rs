//! The program's options, bad scripts, and its standard streams.

use crate::rig::{converse, host, host_on, on_each_backend, run, run_source, save};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::time::Duration;

on_each_backend!(a_slow_pipe_gets_all_the_output, a_closed_pipe_is_an_error, input_is_read_only_while_it_is_wanted);

#[test]
fn help_and_version_work_and_a_bad_option_has_nodes_status() {
    assert!(run(host().arg("--help")).stdout.contains("--unhandled-rejections"));
    assert_eq!(run(host().arg("--version")).stdout, format!("phaseloop-js {}\n", env!("CARGO_PKG_VERSION")));
    for arguments in [&["--bogus", "a.js"][..], &["--unhandled-rejections=x", "a.js"], &[]] {
        assert_eq!(run(host().args(arguments)).status, 9);
    }
    let ran = run(&mut host_on("select", "a.js".as_ref()));
    assert!(ran.status == 1 && ran.stderr.contains("the valid names are"), "{ran:?}");
}

#[test]
fn all_that_follows_the_script_is_the_scripts() {
    let (_dir, script) = save("a.js", "console.log(process.argv[1] === __filename, ...process.argv.slice(2))");
    assert_eq!(run(host().arg(script).args(["--help", "--", "é f"])).stdout, "true --help -- é f\n");
}

#[test]
fn a_missing_script_is_named() {
    let ran = run(host().arg("missing.js"));
    assert!(
        ran.status == 1 && ran.stderr.contains("Cannot find module") && ran.stderr.contains("missing.js"),
        "{ran:?}"
    );
}

#[test]
fn a_fatal_error_names_its_file_and_line() {
    let cases = [
        ("a.js", "let b = ;", "SyntaxError"),
        ("a.mjs", "let b = ;", "SyntaxError"),
        ("a.js", "function f() {", "SyntaxError"),
        ("a.js", "null.x;", "TypeError"),
        ("a.js", "throw 'plain text';", "plain text"),
        ("a.mjs", "throw 'plain text';", "plain text"),
        ("a.js", "(function f() { f(); })();", "RangeError"),
        ("a.js", "setTimeout(async () => { await 1; throw new URIError('late'); });", "URIError: late"),
        ("a.js", "require('fs').stat('/missing', (error) => { throw error; });", "ENOENT"),
        ("a.js", "require('https').get();", "node:https.get is not supported"),
        ("a.mjs", "import { Script } from 'node:vm'; new Script();", "node:vm.Script is not supported"),
        ("a.js", "'a'.localeCompare('b', 'sv');", "localeCompare with a locale or options is not supported"),
        ("a.js", "require('express');", "Cannot find module 'express'"),
        ("a.mjs", "import express from 'express';", "Cannot find package 'express'"),
        ("a.mjs", "import './missing.js';", "ERR_MODULE_NOT_FOUND"),
        ("a.mjs", "import { nothing } from 'fs';", "'nothing'"),
    ];
    for (name, line, cause) in cases {
        let ran = run_source(&[], name, format!("// The first line.\n{line}"));
        let names_all = ran.stderr.contains(&format!("{name}:2\n{line}\n")) && ran.stderr.contains(cause);
        assert!(ran.status == 1 && names_all, "{line}\n{}", ran.stderr);
    }
}

#[test]
fn the_way_that_a_script_was_saved_changes_nothing() {
    let clean = "// é\nconsole.log(`a\nb`.length, 'é');\nthrow new Error('end');\n";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let with_shebang = clean.replace("// é", "#!/usr/bin/env node");
    let texts =
        [clean.into(), format!("\u{feff}{clean}"), clean.replace('\n', "\r\n"), format!("\u{feff}{with_shebang}")];
    for saved in texts.into_iter().chain([with_shebang.replace('\n', "\r\n")]).map(String::into_bytes).chain([utf16]) {
        for name in ["a b.cjs", "a#%.mjs"] {
            let ran = run_source(&[], name, &saved);
            assert!(ran.stdout == "3 é\n" && ran.stderr.contains("js:4\nthrow new Error('end');\n"), "{ran:?}");
        }
    }
}

#[test]
fn each_mode_for_rejections_is_nodes() {
    let heard = "process.on('unhandledRejection', () => console.log('heard'));";
    let caught = "process.on('uncaughtException', () => console.log('caught'));";
    let modes = [
        ("throw", "", "", 1, false),
        ("throw", heard, "heard\nlater\n", 0, false),
        ("strict", heard, "", 1, false),
        ("strict", caught, "caught\nlater\n", 0, true),
        ("warn", heard, "heard\nlater\n", 0, true),
        ("warn-with-error-code", "", "later\n", 1, true),
        ("warn-with-error-code", heard, "heard\nlater\n", 0, false),
        ("none", "", "later\n", 0, false),
    ];
    for (mode, listeners, stdout, status, warns) in modes {
        let source =
            format!("{listeners} Promise.reject(new Error('boom')); setImmediate(() => console.log('later'));");
        let ran = run_source(&[&format!("--unhandled-rejections={mode}")], "a.js", source);
        let has_warned = ran.stderr.contains("UnhandledPromiseRejectionWarning");
        assert_eq!((&*ran.stdout, ran.status, has_warned), (stdout, status, warns), "{mode}: {listeners}");
    }
}

#[test]
fn warnings_can_be_silenced_and_are_still_emitted() {
    let source =
        "process.on('warning', (w) => console.log(w.code)).emitWarning('careful', { code: 'C1', detail: 'more' })";
    let (loud, silent) = (run_source(&[], "a.js", source), run_source(&["--no-warnings"], "a.js", source));
    assert!(loud.stderr.ends_with(") [C1] Warning: careful\nmore\n"), "{loud:?}");
    assert_eq!([&*loud.stdout, &silent.stdout, &silent.stderr], ["C1\n", "C1\n", ""]);
}

#[test]
fn a_script_that_breaks_its_world_ends_with_a_status() {
    let cases = [
        ("new Promise(() => process.exit(3)); console.log('after'); for (;;);", 3),
        ("process.on('uncaughtException', function again() { again(); }); throw 1;", 7),
        ("for (const name of Object.getOwnPropertyNames(globalThis)) delete globalThis[name]; throw 1;", 1),
        ("Array.prototype[Symbol.iterator] = Map.prototype.get = null; throw 1;", 7),
        ("let deep = []; for (let i = 0; i < 200000; i++) deep = [deep]; structuredClone(deep);", 1),
        ("(function f() { try { f(); } catch { require('fs').statSync('.'); new URL('http://a'); } })();", 0),
        ("process.exit(2 ** 40 + 3);", 3),
    ];
    for (source, status) in cases {
        let ran = run_source(&[], "a.js", source);
        assert!(ran.status == status && ran.stdout.is_empty() && !ran.stderr.contains("panicked"), "{source}\n{ran:?}");
    }
}

#[test]
fn timers_leak_nothing() {
    let source = "
        const round = () => new Promise((resolve) => {
          for (let i = 0; i < 5000; i++) {
            +setTimeout(() => {}, 1 + (i % 3));
            clearTimeout(+setInterval(() => {}, i + 1));
            setImmediate(() => process.nextTick(() => {}));
          }
          setTimeout(resolve, 3);
        });
        const heap = async () => { for (let i = 0; i < 3; i++) await round(); return process.memoryUsage().heapUsed; };
        console.log(await heap() > 0, Math.abs(await heap() - await heap()) < 50_000, process.getActiveResourcesInfo().length);";
    assert_eq!(run_source(&[], "a.mjs", source).stdout, "true true 0\n");
}

#[test]
fn connections_leak_nothing() {
    let source = "
        import net from 'net'; import fs from 'fs'; import { once } from 'events';
        const server = net.createServer((peer) => peer.pipe(peer));
        await once(server.listen(0, '127.0.0.1'), 'listening');
        const measure = async () => {
          for (let i = 0; i < 150; i++) await once(net.connect(server.address().port, '127.0.0.1').end('x').resume(), 'close');
          await new Promise((resolve) => setTimeout(resolve, 10));
          return [process.memoryUsage().heapUsed, fs.readdirSync('/dev/fd').length];
        };
        await measure();
        const [before, after] = [await measure(), await measure()];
        console.log(after[0] - before[0] < 20_000, after[1] - before[1]);
        server.close();";
    assert_eq!(run_source(&[], "a.mjs", source).stdout, "true 0\n");
}

fn a_slow_pipe_gets_all_the_output(backend: &str) {
    let source = "for (let i = 0; i < 300; i++) console.log('x'.repeat(999));
                  const accepted = process.stdout.write('y'.repeat(100_000));
                  process.stdout.once('drain', () => console.error('drain'));
                  setImmediate(() => console.error('running on', accepted));";
    let (_dir, script) = save("a.js", source);
    let ran = converse(&mut host_on(backend, &script), |child| {
        let first = BufReader::new(child.stderr.as_mut().unwrap()).lines().next();
        assert_eq!(first.unwrap().unwrap(), "running on false");
    });
    assert_eq!((ran.stdout.len(), ran.status, &*ran.stderr), (400_000, 0, "drain\n"));
}

fn a_closed_pipe_is_an_error(backend: &str) {
    let cases = [
        ("setInterval(() => console.log('x'), 1)", 1),
        ("setInterval(() => process.stdout.write('x'), 1)", 1),
        ("process.stdout.on('error', (e) => process.exit(e.code === 'EPIPE' ? 5 : 6)); setInterval(console.log, 1)", 5),
        ("for (let i = 0; i < 20000; i++) console.log('0123456789')", 0),
    ];
    for (source, status) in cases {
        let (_dir, script) = save("a.js", source);
        let ran = converse(&mut host_on(backend, &script), |child| {
            child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        });
        assert_eq!((ran.status, ran.stderr.contains("EPIPE")), (status, status == 1), "{source}\n{ran:?}");
    }
}

fn input_is_read_only_while_it_is_wanted(backend: &str) {
    let cases = [
        ("process.stdin.pipe(process.stdout)", true),
        ("for await (const chunk of process.stdin) process.stdout.write(chunk)", true),
        ("process.stdout.write((await import('fs')).readFileSync(0))", true),
        (
            "process.stdin.once('data', (chunk) => { process.stdout.write(chunk); setImmediate(() => process.stdin.pause()); })",
            false,
        ),
        ("process.stdin.once('data', (chunk) => { process.stdout.write(chunk); process.stdin.destroy(); })", false),
    ];
    for (source, needs_the_end) in cases {
        let (_dir, script) = save("a.mjs", source);
        let mut stdin = None;
        let ran = converse(host_on(backend, &script).stdin(Stdio::piped()), |child| {
            stdin = child.stdin.take();
            std::thread::sleep(Duration::from_millis(20));
            stdin.as_mut().unwrap().write_all("héllo".as_bytes()).unwrap();
            stdin.take_if(|_| needs_the_end);
        });
        assert_eq!(ran.stdout, "héllo", "{source}");
    }
}

#[test]
fn a_test_file_runs_in_order_and_fails_if_one_of_its_tests_does() {
    let source = "const { describe, it, test, before, afterEach } = require('node:test');
        describe('cart', () => {
          before(() => console.log('before'));
          afterEach(() => console.log('after each'));
          it('waits', (_, done) => setTimeout(done, 2));
          it.skip('is left out', () => console.log('never'));
        });
        test('mocks', async (t) => {
          t.mock.method(Math, 'max', () => 7);
          await t.test('inner', () => t.assert.deepEqual([Math.max(1), Math.max.mock.callCount()], [7, 1]));
        });
        test('throws later', () => new Promise(() => setTimeout(() => { throw new RangeError('late'); })));
        test('hangs', () => new Promise(() => {}));
        test('still runs', () => require('assert').equal(Math.max(1), 1));";
    let ran = run_source(&[], "main.js", source);
    let lines = ran.stdout.lines().map(|line| line.split(" (").next().unwrap().trim());
    let lines = Vec::from_iter(lines.filter(|line| !line.starts_with("at ") && !line.contains("Error: ")));
    let expected = "▶ cart|before|after each|✔ waits|﹣ is left out|✔ cart|▶ mocks|✔ inner|✔ mocks|✖ throws later|✖ hangs|\
        ✔ still runs|ℹ tests 7|ℹ suites 1|ℹ pass 4|ℹ fail 2|ℹ cancelled 0|ℹ skipped 1|ℹ todo 0";
    assert_eq!((&*lines.join("|"), ran.status), (expected, 1));
}

/// Node gives each of these the same status, but for the first, on which it waits forever.
#[test]
fn no_failure_in_a_test_file_is_lost_and_none_is_made_up() {
    let cases = [
        (1, "before((t, done) => {}); test('a');"),
        (1, "afterEach(() => (setImmediate(fail), sleep(20))); test('a', () => {});"),
        (1, "test('a', (t, done) => { done(); fail(); });"),
        (1, "test('a', (t, done) => { done(); done(); });"),
        (1, "test('a', { plan: 2 }, (t) => t.assert.ok(true));"),
        (1, "before(() => sleep(300), { timeout: 1 }); test('a', () => {});"),
        (1, "test('a', { signal: AbortSignal.abort() }, () => {});"),
        (1, "test('a', fail); test('b', () => { process.exitCode = 0; });"),
        (1, "test('a', () => void setTimeout(fail, 5)); test.todo('b', () => sleep(50));"),
        (1, "test('a', (t) => void setTimeout(() => t.test('late', () => {}), 5));"),
        (1, "test('a'); process.on('exit', fail);"),
        (1, "test('a', fail); test('b', () => void process.removeAllListeners('exit'));"),
        (0, "test('a', { todo: true, timeout: 1 }, (t) => sleep(1e5, 0, { signal: t.signal }));"),
        (0, "describe.todo('a', () => test('b', fail));"),
        (0, "beforeEach(() => sleep(400)); test('a', { timeout: 300 }, () => {});"),
        (0, "test('a', (t) => { t.plan(1, { wait: true }); setTimeout(() => t.assert.ok(true), 5); });"),
        (0, "test('a', { plan: 2 }, async (t) => { t.assert.ok(true); await t.test('b'); });"),
        (0, "describe('a', async () => { await sleep(1); beforeEach(fail); }); describe('b', () => test('c'));"),
        (0, "describe('a', async () => { await test('b'); await test('c'); });"),
        (0, "test('a', (t, on = t.mock.fn(() => {}, fail, { times: 1 })) => (t.assert.throws(on), on()));"),
    ];
    let prelude = "const { test, describe, before, beforeEach, afterEach } = require('node:test');
        const [sleep, fail] = [require('timers/promises').setTimeout, () => { throw new Error('fails'); }];";
    for (status, source) in cases {
        let (_dir, script) = save("main.js", format!("{prelude}{source}"));
        let ran = run(host().arg(script));
        assert_eq!(ran.status, status, "{source}\n{}", ran.stdout);
    }
}
