//! Shows which callback runs in which phase: `cargo run --example order`.

use phaseloop::net::{TcpListener, TcpStream};
use phaseloop::{fs, next_tick, queue_microtask, set_immediate, set_timeout};
use std::io;
use std::time::Duration;

fn show(what: &str) {
    println!("{:>4}  {:<11}  {what}", phaseloop::current_turn(), phaseloop::current_phase());
}

fn main() -> io::Result<()> {
    phaseloop::run(|| {
        println!("backend: {}\n\nturn  phase        callback", phaseloop::backend_name());

        // These four run in the reverse of the order they are written in.
        set_timeout(Duration::ZERO, || {
            show("timeout");
            fs::metadata(".").on_done(|_| after_io());
        });
        queue_microtask(|| show("microtask"));
        next_tick(|| show("tick"));
        show("main");

        phaseloop::on_before_exit(|| show("nothing holds the loop"));
    })?;
    Ok(())
}

/// Seen from the poll phase, the check phase comes before the timers.
fn after_io() {
    show("file metadata");
    set_timeout(Duration::ZERO, || {
        show("timeout, set from poll");
        phaseloop::spawn(async { end_a_connection().await.expect("a loopback connection works") });
    });
    set_immediate(|| show("immediate, set from poll"));
    next_tick(|| show("tick, set from poll"));
}

/// Sockets are what the pending and close phases are for.
async fn end_a_connection() -> io::Result<()> {
    show("task starts, as a microtask");
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let client = TcpStream::connect(listener.local_addr()?).await?;
    show("task resumes, connected");
    client.on_close(move |_, _| {
        show("socket closed");
        listener.close();
    });
    client.on_finish(|client| {
        show("socket finished writing");
        client.destroy();
        set_immediate(|| show("immediate, set from pending"));
    });
    client.end();
    Ok(())
}
