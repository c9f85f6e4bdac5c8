//! Scripts that run out of descriptors. Node 24 prints the same.

use crate::rig::{Ran, on_each_backend, run, save};
use std::process::{Command, Stdio};

on_each_backend!(
    the_soft_limit_is_raised,
    an_uncaught_error_is_still_reported,
    output_still_works,
    a_server_outlives_the_shortage,
    each_call_names_the_cause
);

/// Takes every descriptor that is left.
const HOARD: &str = "
    const fs = require('fs'), held = [];
    const hoard = () => { try { for (;;) held.push(fs.openSync(__filename)); } catch (error) { return error; } };
    const release = () => held.splice(0).forEach((fd) => fs.closeSync(fd));";

fn run_limited(backend: &str, limits: &str, source: &str) -> Ran {
    let (_dir, script) = save("a.cjs", format!("{HOARD}\n{source}"));
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!(r#"{limits}; exec "$0" "$1""#), env!("CARGO_BIN_EXE_phaseloop-js")]).arg(script);
    shell.env("PHASELOOP_BACKEND", backend).env_remove("FORCE_COLOR");
    run(shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()))
}

fn the_soft_limit_is_raised(backend: &str) {
    let source = "const reads = Array.from({ length: 300 }, () => fs.promises.readFile(__filename));
                  Promise.all(reads).then(() => console.log(require('child_process').execSync('ulimit -Sn') + ''));";
    let ran = run_limited(backend, "ulimit -n 500; ulimit -Sn 64", source);
    assert_eq!(ran.stdout, "500\n\n", "{ran:?}");
}

fn an_uncaught_error_is_still_reported(backend: &str) {
    for source in ["throw hoard();", "Promise.reject(hoard());"] {
        let ran = run_limited(backend, "ulimit -n 64", source);
        assert!(ran.status == 1 && ran.stderr.contains("Error: EMFILE: too many open files, open"), "{ran:?}");
    }
}

fn output_still_works(backend: &str) {
    let source = r"console.log(hoard().code); console.error('error');
                   process.stdout.write('stream\n'); fs.writeSync(1, 'file\n');
                   release(); console.log('after');";
    let ran = run_limited(backend, "ulimit -n 64", source);
    assert_eq!((&*ran.stdout, &*ran.stderr, ran.status), ("EMFILE\nstream\nfile\nafter\n", "error\n", 0));
}

fn a_server_outlives_the_shortage(backend: &str) {
    let source = "
        const net = require('net');
        const server = net.createServer((peer) => peer.on('error', () => {}).end('served'));
        server.listen(0, '127.0.0.1', () => {
          const connect = () => net.connect(server.address().port, '127.0.0.1');
          hoard();
          fs.closeSync(held.pop());
          // This takes the last one, and leaves none to accept it with.
          const early = connect().on('error', () => {}).on('connect', () => setTimeout(() => {
            release();
            early.destroy();
            connect().on('data', (data) => { console.log(`${data}`); server.close(); });
          }, 50));
        });";
    let ran = run_limited(backend, "ulimit -n 64", source);
    assert_eq!((&*ran.stdout, ran.status), ("served\n", 0), "{ran:?}");
}

fn each_call_names_the_cause(backend: &str) {
    let source = "
        const [net, dgram, { spawn, spawnSync }, { Worker }] = ['net', 'dgram', 'child_process', 'worker_threads'].map(require);
        const failure = (emitter) => new Promise((resolve) => emitter.on('error', resolve));
        hoard();
        Promise.all([
          fs.promises.readFile(__filename).catch((error) => error),
          failure(spawn('true')),
          spawnSync('true').error,
          failure(net.createServer().listen(0, '127.0.0.1')),
          failure(net.connect(`${__dirname}/socket`)),
          failure(dgram.createSocket('udp4').bind(0, '127.0.0.1')),
          failure(new Worker('', { eval: true })).then(({ message }) => ({ code: message.split(': ')[1] })),
        ]).then((errors) => console.log(errors.map((error) => error.code).join()));";
    let ran = run_limited(backend, "ulimit -n 64", source);
    assert_eq!(ran.stdout.trim(), ["EMFILE"; 7].join(","), "{ran:?}");
}
