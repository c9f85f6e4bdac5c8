//! Ten programs with a race, of the kinds that bug reports tell of. Each has its corrected twin in it.

use futures::AsyncBufReadExt;
use futures::channel::oneshot;
use futures::future::try_join;
use futures::lock::Mutex;
use phaseloop::net::{TcpListener, TcpStream};
use phaseloop::os::unix::{UnixListener, UnixStream};
use phaseloop::worker::Port;
use phaseloop::{Worker, block_on, fs, run, set_timeout, sleep, spawn, spawn_blocking};
use std::cell::{Cell, RefCell};
use std::io;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Twin {
    Racy,
    Corrected,
}

use Twin::{Corrected, Racy};

/// It is given an empty directory. A panic or an error is a failure.
pub(crate) type Program = fn(Twin, &Path) -> io::Result<()>;

pub(crate) const PROGRAMS: [(&str, Program); 10] = [
    ("check then create", check_then_create),
    ("lost update", lost_update),
    ("replies assumed in order", replies_assumed_in_order),
    ("timeout against reply", timeout_against_reply),
    ("use after close", use_after_close),
    ("listener added too late", listener_added_too_late),
    ("message assumed whole", message_assumed_whole),
    ("writes not awaited", writes_not_awaited),
    ("last started assumed last finished", last_started_assumed_last_finished),
    ("connect before listen", connect_before_listen),
];

const MILLISECOND: Duration = Duration::from_millis(1);

/// Two parts of a program make sure of the same directory.
fn check_then_create(twin: Twin, dir: &Path) -> io::Result<()> {
    let cache = &dir.join("cache");
    let ensure = async || match twin {
        Racy if fs::exists(cache).await? => Ok(()),
        Racy => fs::create_dir(cache).await,
        Corrected => fs::create_dir_all(cache).await,
    };
    let later = async {
        sleep(MILLISECOND).await;
        ensure().await
    };
    block_on(try_join(ensure(), later))?.map(drop)
}

/// Two requests count a visit in a file.
fn lost_update(twin: Twin, dir: &Path) -> io::Result<()> {
    let (path, lock) = (&dir.join("visits"), Mutex::new(()));
    let visit = async |delay| {
        sleep(delay).await;
        let _held = if twin == Corrected { Some(lock.lock().await) } else { None };
        let visits = fs::read(path).await?;
        fs::write(path, [&visits[..], b"|"].concat()).await
    };
    block_on(async {
        fs::write(path, "").await?;
        try_join(visit(MILLISECOND), visit(5 * MILLISECOND)).await?;
        assert_eq!(fs::read(path).await?, b"||");
        Ok(())
    })?
}

/// A page is put together from two servers' replies, as they come.
fn replies_assumed_in_order(twin: Twin, _: &Path) -> io::Result<()> {
    let parts = Rc::new(RefCell::new(Vec::new()));
    let fetch = |place: usize, content: &'static str| {
        let (server, parts) = (TcpListener::bind("127.0.0.1:0")?, parts.clone());
        let connecting = TcpStream::connect(server.local_addr()?);
        spawn(async move { server.accept().await?.send(content.as_bytes()) });
        io::Result::Ok(spawn(async move {
            let mut reply = String::new();
            connecting.await?.read_to_string(&mut reply).await?;
            let mut parts = parts.borrow_mut();
            let place = if twin == Corrected { place.min(parts.len()) } else { parts.len() };
            parts.insert(place, reply);
            io::Result::Ok(())
        }))
    };
    let (head, body) = block_on(async { try_join(fetch(0, "head")?, fetch(1, "body")?).await })??;
    assert_eq!(*parts.borrow(), ["head", "body"]);
    head.and(body)
}

/// The reply clears the timeout, but the timeout does not stop the reply.
fn timeout_against_reply(twin: Twin, dir: &Path) -> io::Result<()> {
    let answers = Rc::new(Cell::new(0));
    let counter = answers.clone();
    let answer = move || counter.update(|count| if twin == Corrected && count > 0 { count } else { count + 1 });
    run(|| {
        let timeout = set_timeout(20 * MILLISECOND, answer.clone());
        fs::metadata(dir).on_done(move |_| {
            timeout.clear();
            answer();
        });
    })?;
    assert_eq!(answers.get(), 1);
    Ok(())
}

/// A server closes an idle connection while the reply to it is being read from disk.
fn use_after_close(twin: Twin, dir: &Path) -> io::Result<()> {
    block_on(async {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let (_client, connection) = try_join(TcpStream::connect(listener.local_addr()?), listener.accept()).await?;
        let idle = connection.clone();
        set_timeout(10 * MILLISECOND, move || idle.destroy());
        let entries = fs::read_dir(dir).await?;
        if twin == Racy || !connection.is_closed() {
            connection.send(format!("{} files\n", entries.len()).as_bytes())?;
        }
        Ok(())
    })?
}

/// A plug-in loads its settings, and only then asks to be told when the database is ready.
fn listener_added_too_late(twin: Twin, dir: &Path) -> io::Result<()> {
    let listeners = Rc::new(RefCell::new(Vec::<oneshot::Sender<()>>::new()));
    let emitter = listeners.clone();
    let on_ready = move || {
        let (listener, ready) = oneshot::channel();
        listeners.borrow_mut().push(listener);
        ready
    };
    let was_told = Rc::new(Cell::new(false));
    run(|| {
        let (was_told, early) = (was_told.clone(), (twin == Corrected).then(&on_ready));
        set_timeout(3 * MILLISECOND, move || emitter.take().into_iter().for_each(|listener| _ = listener.send(())));
        let settings = fs::exists(dir.join("settings"));
        spawn(async move {
            _ = settings.await;
            was_told.set(early.unwrap_or_else(on_ready).await.is_ok());
        });
    })?;
    assert!(was_told.get(), "the plug-in never started");
    Ok(())
}

/// A server takes what one read gives it for one line.
fn message_assumed_whole(twin: Twin, _: &Path) -> io::Result<()> {
    block_on(async {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let (client, mut server) = try_join(TcpStream::connect(listener.local_addr()?), listener.accept()).await?;
        client.send(b"SET colour blue\n")?;
        let mut line = Vec::new();
        match twin {
            Racy => line.extend(server.fill_buf().await?),
            Corrected => _ = server.read_until(b'\n', &mut line).await?,
        }
        assert_eq!(line.escape_ascii().to_string(), "SET colour blue\\n");
        Ok(())
    })?
}

/// Each change is saved at once, without waiting for the save before it.
fn writes_not_awaited(twin: Twin, dir: &Path) -> io::Result<()> {
    let path = &dir.join("draft");
    block_on(async {
        let mut first = Some(fs::write(path, "old"));
        if let Some(first) = first.take_if(|_| twin == Corrected) {
            first.await?;
        }
        fs::write(path, "new").await?;
        if let Some(first) = first {
            first.await?;
        }
        assert_eq!(fs::read_to_string(path).await?, "new");
        Ok(())
    })?
}

/// A total is reported when the last job of the list is done.
fn last_started_assumed_last_finished(twin: Twin, _: &Path) -> io::Result<()> {
    let (total, left) = (Rc::new(Cell::new(0)), Rc::new(Cell::new(4)));
    let start = |number: u32| {
        let (total, left) = (total.clone(), left.clone());
        spawn_blocking(move || number * number).on_done(move |square| {
            total.update(|total| total + square.unwrap());
            left.update(|left| left - 1);
            let is_last = if twin == Racy { number == 4 } else { left.get() == 0 };
            if is_last {
                assert_eq!(total.get(), 30);
            }
        });
    };
    run(|| (1..=4).for_each(start)).map(drop)
}

/// A worker is given a moment to start listening.
fn connect_before_listen(twin: Twin, dir: &Path) -> io::Result<()> {
    let (path, own_path) = (dir.join("socket"), dir.join("socket"));
    block_on(async {
        let worker = Worker::spawn(move |parent: Port<(), ()>| {
            UnixListener::bind(own_path).unwrap().on_connection(|_, _| ());
            _ = parent.post(());
        });
        match twin {
            Racy => sleep(5 * MILLISECOND).await,
            Corrected => _ = worker.port().recv().await,
        }
        UnixStream::connect(path).await.map(drop)
    })?
}
