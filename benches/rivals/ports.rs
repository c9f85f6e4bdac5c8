//! Small messages through a port, and through Node's `MessageChannel`. Each side counts them in a callback.

use phaseloop::worker::{Port, channel};
use phaseloop::{Backend, Builder, Worker};
use std::io;
use std::time::Instant;

const MESSAGES: u32 = 300_000;

pub(crate) fn rate_on_one_thread(backend: Option<Backend>) -> io::Result<f64> {
    backend.map_or_else(
        || node("const { port1: port, port2 } = new MessageChannel(); send(port2);"),
        |backend| {
            time(backend, || {
                let (port, other) = channel();
                count(&port);
                send(other);
            })
        },
    )
}

pub(crate) fn rate_from_a_worker(backend: Option<Backend>) -> io::Result<f64> {
    backend.map_or_else(
        || {
            node(
                "const source = `(${send})(require('worker_threads').parentPort)`;
                 const port = new (require('worker_threads').Worker)(source, { eval: true });
                 port.once('online', () => { began = performance.now(); });",
            )
        },
        |backend| time(backend, || count(Worker::spawn(send).port())),
    )
}

fn send(port: Port<u32>) {
    (1..=MESSAGES).for_each(|number| port.post(number).unwrap());
}

fn count(port: &Port<u32>) {
    let mut expected = 0;
    port.on_message(move |_, number| {
        expected += 1;
        assert_eq!(number, expected);
    });
}

fn time(backend: Backend, main: impl FnOnce()) -> io::Result<f64> {
    let (event_loop, began) = (Builder::new().backend(backend).build()?, Instant::now());
    event_loop.run(main)?;
    Ok(f64::from(MESSAGES) / began.elapsed().as_secs_f64())
}

/// `setup` starts to `send`, and names the receiving `port`.
fn node(setup: &str) -> io::Result<f64> {
    let script = format!(
        "const send = (port) => {{ for (let i = 1; i <= {MESSAGES}; i++) port.postMessage(i); }};
         let began = performance.now();
         {setup}
         port.on('message', (number) => {{
           if (number < {MESSAGES}) return;
           console.log(String({MESSAGES} * 1000 / (performance.now() - began)));
           process.exit();
         }});"
    );
    Ok(crate::output("node", &["-e", &script])?.trim().parse().unwrap())
}
