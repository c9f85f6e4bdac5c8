//! What the explorer says about a service.

use axum::{Router, extract::State, routing::get};
use futures::{AsyncWriteExt, FutureExt};
use hyper_util::client::legacy::Client;
use phaseloop::hyper::{Connector, Executor, serve};
use phaseloop::net::TcpStream;
use phaseloop::sim::{Explorer, Settings};
use phaseloop::{block_on, immediate, sleep, spawn, timeout};
use phaseloop_tests::net::listen;
use phaseloop_tests::{ms, shared};
use std::collections::BTreeSet;
use std::net::SocketAddr;

/// Sends a line to the store, and gives the number that it then has.
async fn ask(store: SocketAddr, command: String) -> u32 {
    let mut stream = TcpStream::connect(store).await.unwrap();
    stream.write_all(format!("{command}\n").as_bytes()).await.unwrap();
    stream.next_line().await.unwrap().unwrap().parse().unwrap()
}

async fn sell(State(store): State<SocketAddr>) {
    let stock = ask(store, "GET".into()).await;
    ask(store, format!("SET {}", stock - 1)).await;
}

fn start_store() -> SocketAddr {
    let ((listener, address), stock) = (listen(), shared(10));
    listener.on_connection(move |_, client| {
        let mut client = client.unwrap();
        spawn(async move {
            let command = client.next_line().await.unwrap().unwrap();
            command.strip_prefix("SET ").into_iter().for_each(|number| stock.set(number.parse().unwrap()));
            client.send(format!("{}\n", stock.get()).as_bytes()).unwrap();
        });
    });
    address
}

async fn two_sales() {
    let (store, (listener, address)) = (start_store(), listen());
    spawn(serve(listener, Router::new().route("/", get(sell)).with_state(store)).into_future());
    let client = Client::builder(Executor).build::<_, String>(Connector::new());
    let buy = || client.get(format!("http://{address}/").parse().unwrap()).map(Result::unwrap);
    futures::join!(buy(), sleep(ms(20)).then(|()| buy()));
    assert_eq!(ask(store, "GET".into()).await, 8);
}

#[test]
fn a_lost_update_between_two_handlers_shows_both_lines_side_by_side() {
    let settings = Settings::new().longest_pause(ms(2));
    for first_seed in [0, 100, 200] {
        let explorer = Explorer::new().settings(settings).seeds(first_seed..1000);
        let failure = explorer.run(|| block_on(two_sales())).unwrap_err();
        let (text, reasons) = (failure.to_string(), failure.reasons());
        println!("{text}");
        let column_of = |source| text.lines().filter_map(|line| line.find(source)).collect::<BTreeSet<_>>();
        assert_eq!(column_of("| let stock = ask(").len(), 2, "{text}");
        assert!(!column_of("| ask(store, format!(\"SET").is_empty(), "{text}");
        assert_eq!(BTreeSet::from_iter(reasons).len(), reasons.len());
        assert!(reasons.concat().contains("connection from 127.0.0.1:") && !text.contains("src/hyper"), "{text}");
    }
}

#[test]
fn a_delayed_message_is_shown_as_escaped_text() {
    let late_message = async || {
        let (client, mut server) = phaseloop_tests::net::pair().await;
        client.send(b"\x1b").unwrap();
        timeout(ms(50), futures::AsyncReadExt::read(&mut server, &mut [0])).await.map(drop)
    };
    let explorer = Explorer::new().settings(Settings::new().longest_pause(ms(0)));
    let failure = explorer.run(|| block_on(late_message()).unwrap()).unwrap_err();
    assert!(failure.reasons().concat().contains(r#""\x1b" from the connection"#), "{failure}");
}

#[test]
fn a_program_that_picks_at_random_is_called_that() {
    async fn pick() {
        tokio::select! {
                    () = std::future::ready(()) => sleep(ms(1)).await,
                    () = std::future::ready(()) => {
        immediate().await;
        panic!("the second branch");
        }
                }
    }
    // One time in a thousand, ten replays all pick alike.
    let mut reports = (0..5).map(|_| Explorer::new().run(|| block_on(pick())).unwrap_err().to_string());
    assert!(reports.any(|text| text.contains("Two runs part at step") && text.contains("`select!`")));
}

#[test]
fn a_deadline_that_a_slow_callback_makes_the_program_miss_is_found() {
    let program =
        || block_on(async { timeout(ms(100), async { (sleep(ms(1)).await, sleep(ms(1)).await) }).await }).unwrap();
    let failure = Explorer::new().run(program).unwrap_err();
    assert!(failure.reasons().concat().contains("passed before"), "{failure}");
    Explorer::new().settings(Settings::new().longest_pause(ms(2))).check(program);
}

#[test]
fn a_loop_that_wakes_late_and_finds_two_timers_due_is_explored() {
    let program = || {
        block_on(async {
            for _ in 0..300 {
                immediate().await;
            }
            let is_closed = shared(false);
            phaseloop::set_timeout(ms(50), move || _ = phaseloop::set_immediate(move || is_closed.set(true)));
            sleep(ms(56)).await;
            assert!(is_closed.get());
        })
    };
    let failure = Explorer::new().run(program).unwrap_err();
    assert!(failure.reasons().concat().contains("the loop woke"), "{failure}");
}
