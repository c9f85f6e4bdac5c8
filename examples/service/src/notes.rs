//! The routes.
//!
//! | Request | What it does |
//! |---|---|
//! | `POST /notes` | Stores a note in PostgreSQL, and tells the WebSockets and the webhook |
//! | `GET /notes/{id}` | Gives a note, and counts the view in Redis |
//! | `GET /live` | A WebSocket that gets the text of each new note |
//! | `GET /slow` | Blocks the loop on purpose. With `PHASELOOP_DIAGNOSE=1`, the watchdog names its line |

use anyhow::Context;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use redis::AsyncCommands;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::broadcast;
use tokio_postgres::{NoTls, Statement};
use tower_http::timeout::TimeoutLayer;

const TIME_LIMIT: Duration = Duration::from_secs(10);

struct Notes {
    database: tokio_postgres::Client,
    select: Statement,
    views: redis::aio::MultiplexedConnection,
    webhook: Option<(reqwest::Client, String)>,
    news: broadcast::Sender<String>,
}

#[derive(Deserialize)]
struct Draft {
    text: String,
}

#[derive(Serialize)]
struct Note {
    id: i64,
    text: String,
    views: u64,
}

pub(crate) async fn router(database: &str, redis: &str, webhook: Option<String>) -> anyhow::Result<Router> {
    let (database, connection) = tokio_postgres::connect(database, NoTls).await.context("cannot reach PostgreSQL")?;
    tokio::spawn(connection);
    database.batch_execute("CREATE TABLE IF NOT EXISTS notes (id bigserial PRIMARY KEY, text text NOT NULL)").await?;
    let notes = Notes {
        select: database.prepare("SELECT text FROM notes WHERE id = $1").await?,
        database,
        views: redis::Client::open(redis)?.get_multiplexed_async_connection().await.context("cannot reach Redis")?,
        webhook: webhook.map(|url| (reqwest::Client::new(), url)),
        news: broadcast::Sender::new(64),
    };
    Ok(Router::new()
        .route("/notes", post(create))
        .route("/notes/{id}", get(view))
        .route("/live", get(live))
        .route("/slow", get(slow))
        .layer(TimeoutLayer::with_status_code(StatusCode::GATEWAY_TIMEOUT, TIME_LIMIT))
        .with_state(Arc::new(notes)))
}

async fn create(State(notes): State<Arc<Notes>>, Json(Draft { text }): Json<Draft>) -> Result<Response, Failure> {
    if text.contains('\0') {
        return Ok((StatusCode::UNPROCESSABLE_ENTITY, "a note cannot contain a zero byte").into_response());
    }
    let row = notes.database.query_one("INSERT INTO notes (text) VALUES ($1) RETURNING id", &[&text]).await?;
    let note = Note { id: row.get(0), text, views: 0 };
    _ = notes.news.send(note.text.clone());
    // The note has been stored, so its author hears that even if the webhook fails.
    if let Some((client, url)) = &notes.webhook
        && let Err(error) = client.post(url).json(&note).timeout(TIME_LIMIT / 2).send().await
    {
        eprintln!("cannot call the webhook: {error}");
    }
    Ok((StatusCode::CREATED, Json(note)).into_response())
}

async fn view(State(notes): State<Arc<Notes>>, Path(id): Path<i64>) -> Result<Response, Failure> {
    let Some(row) = notes.database.query_opt(&notes.select, &[&id]).await? else {
        return Ok(StatusCode::NOT_FOUND.into_response());
    };
    let views = notes.views.clone().incr(format!("views:{id}"), 1).await?;
    Ok(Json(Note { id, text: row.get(0), views }).into_response())
}

async fn slow() {
    std::thread::sleep(Duration::from_secs(1));
}

async fn live(State(notes): State<Arc<Notes>>, upgrade: WebSocketUpgrade) -> Response {
    let news = notes.news.subscribe();
    upgrade.on_upgrade(|socket| pass_on(news, socket))
}

/// Ends when the client leaves, or falls too far behind.
async fn pass_on(mut news: broadcast::Receiver<String>, mut socket: WebSocket) {
    loop {
        let goes_on = tokio::select! {
            text = news.recv() => match text {
                Ok(text) => socket.send(Message::text(text)).await.is_ok(),
                Err(_) => false,
            },
            message = socket.recv() => matches!(message, Some(Ok(_))),
        };
        if !goes_on {
            return;
        }
    }
}

struct Failure(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        eprintln!("{:#}", self.0);
        StatusCode::INTERNAL_SERVER_ERROR.into_response()
    }
}
