//! Two HTTP servers behind one port at 127.0.0.1: `cargo run --example cluster PORT`.
//!
//! On `SIGHUP` it replaces them one by one, and drops no connection. It replaces one that has crashed too. `SIGINT` and `SIGTERM` end it.
//!
//! The first process owns the listener and never accepts. It hands the socket to each server over a channel, so a client that one
//! server has not accepted is still there for the next. A server that loses its channel finishes its connections and exits.

#[cfg(unix)]
#[path = "../support/mod.rs"]
mod support;
#[cfg(unix)]
mod unix;

#[cfg(unix)]
fn main() -> std::process::ExitCode {
    unix::main()
}

#[cfg(not(unix))]
fn main() -> Result<(), &'static str> {
    Err("passing a socket to a child needs Unix")
}
