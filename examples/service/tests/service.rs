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

struct Service(Child);

impl Drop for Service {
    fn drop(&mut self) {
        _ = self.0.kill(Signal::Kill);
    }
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
        let mut command = Command::new(env!("CARGO_BIN_EXE_notes-service"));
        command.env("PORT", "0").env("WEBHOOK_URL", format!("http://{}/", webhook.local_addr()?)).env("NO_PROXY", "*");
        phaseloop::spawn(phaseloop::hyper::serve(webhook, Router::new().route("/", post(hear))).into_future());
        let mut service = Service(command.stdout(Stdio::Piped).spawn()?);
        let greeting =
            service.0.stdout.as_mut().unwrap().next_line().await?.expect("it needs DATABASE_URL and REDIS_URL");
        let address = greeting.split_once("http://").unwrap().1;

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
            service.0.kill(Signal::Term).unwrap();
            while phaseloop::net::TcpStream::connect(address).await.is_ok() {}
            assert_eq!(service.0.status(), None);
        };
        assert_eq!(tokio::join!(create("last"), terminate).0?.status(), StatusCode::CREATED);
        assert!(service.0.wait().await?.success());
        Ok(())
    })
    .await?
}
