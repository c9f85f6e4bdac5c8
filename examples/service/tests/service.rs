//! The service as a process, against real servers. `.ci/service` starts those, and runs this on each backend.

use axum::{Json, Router, routing::post};
use futures_util::StreamExt;
use phaseloop::net::TcpListener;
use phaseloop::process::{Child, Command, Stdio};
use phaseloop::signal::Signal;
use reqwest::StatusCode;
use serde_json::{Value, json};
use std::time::Duration;
use tokio::sync::{mpsc, oneshot};

/// Gives the process, and the address that it listens on.
async fn start(configure: impl FnOnce(&mut Command) -> &mut Command) -> anyhow::Result<(Child, String)> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_notes-service"));
    command.env("PORT", "0").env("NO_PROXY", "*").stdout(Stdio::Piped).kill_on_drop(true);
    let mut service = configure(&mut command).spawn()?;
    let greeting = service.stdout.as_mut().unwrap().next_line().await?.expect("it needs DATABASE_URL and REDIS_URL");
    Ok((service, greeting.split_once("http://").unwrap().1.into()))
}

#[phaseloop::test(tokio_runtime)]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
async fn the_watchdog_names_the_handler_that_blocks_under_both_versions_of_http() -> anyhow::Result<()> {
    use reqwest::{Client, Version};
    let line = include_str!("../src/notes.rs").lines().position(|line| line.contains("thread::sleep")).unwrap() + 1;
    let named = format!("  in notes_service::notes::slow at src/notes.rs:{line}");
    for (client, version) in
        [(Client::builder(), Version::HTTP_11), (Client::builder().http2_prior_knowledge(), Version::HTTP_2)]
    {
        let (mut service, address) = start(|it| it.env("PHASELOOP_DIAGNOSE", "1").stderr(Stdio::Piped)).await?;
        assert_eq!(client.no_proxy().build()?.get(format!("http://{address}/slow")).send().await?.version(), version);
        let reports = service.stderr.as_mut().unwrap();
        while phaseloop::timeout(Duration::from_secs(60), reports.next_line()).await??.expect("it still runs") != named
        {
        }
    }
    Ok(())
}

#[phaseloop::test(tokio_runtime)]
async fn a_note_is_stored_counted_and_announced_and_sigterm_waits_for_it() -> anyhow::Result<()> {
    phaseloop::timeout(Duration::from_secs(60), async {
        // The webhook answers when the test lets it.
        let ((called, mut calls), webhook) = (mpsc::unbounded_channel(), TcpListener::bind("127.0.0.1:0")?);
        let hear = async move |Json(note): Json<Value>| {
            let (answer, answered) = oneshot::channel::<()>();
            _ = called.send((note, answer));
            _ = answered.await;
        };
        let url = format!("http://{}/", webhook.local_addr()?);
        phaseloop::spawn(phaseloop::hyper::serve(webhook, Router::new().route("/", post(hear))).into_future());
        let (service, address) = start(|it| it.env("WEBHOOK_URL", url)).await?;

        let client = reqwest::Client::builder().no_proxy().build()?;
        let create = |text: &str| client.post(format!("http://{address}/notes")).json(&json!({ "text": text })).send();
        let (mut live, _) = tokio_tungstenite::connect_async(format!("ws://{address}/live")).await?;
        let text = "Grüße'); DROP TABLE notes; --";
        let (created, heard) = tokio::join!(create(text), async { calls.recv().await.unwrap().0 });
        let note: Value = created?.error_for_status()?.json().await?;
        assert_eq!((&heard, &note["text"]), (&note, &json!(text)));
        assert_eq!(live.next().await.unwrap()?.to_text()?, text);

        for views in 1..=2 {
            let viewed: Value =
                client.get(format!("http://{address}/notes/{}", note["id"])).send().await?.json().await?;
            assert_eq!(viewed, json!({ "id": note["id"], "text": text, "views": views }));
        }
        assert_eq!(client.get(format!("http://{address}/notes/0")).send().await?.status(), StatusCode::NOT_FOUND);
        assert_eq!(create("\0").await?.status(), StatusCode::UNPROCESSABLE_ENTITY);

        let terminate = async {
            let _held_back = calls.recv().await;
            service.kill(Signal::Term).unwrap();
            while phaseloop::net::TcpStream::connect(&address).await.is_ok() {}
            assert_eq!(service.status(), None);
        };
        assert_eq!(tokio::join!(create("last"), terminate).0?.status(), StatusCode::CREATED);
        assert!(service.wait().await?.success());
        Ok(())
    })
    .await?
}
