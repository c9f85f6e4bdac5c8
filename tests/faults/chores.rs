//! Small programs that pass on each error, and check their data if there is none.

use futures::future::{LocalBoxFuture, try_join, try_join_all};
use futures::{AsyncWriteExt, FutureExt};
use phaseloop::diagnostics::Diagnostics;
use phaseloop::fs::{self, Change, File};
use phaseloop::net::{TcpListener, TcpStream, UdpSocket};
use phaseloop::os::unix::{Channel, Descriptor, UnixListener, UnixStream, Watch};
use phaseloop::process::{self, Command, Stdio};
use phaseloop::signal::{self, Signal};
use phaseloop::stream::{ByteStream, PipeStream};
use phaseloop::terminal::WindowSize;
use phaseloop::{Builder, Wait, Worker, sleep, spawn_blocking};
use phaseloop_tests::{Rig, ms, pattern};
use std::io;
use std::net::Ipv4Addr;
use std::path::Path;

#[derive(Clone, Copy)]
pub(crate) struct Chore {
    pub(crate) name: &'static str,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Building(fn(Builder, &Path) -> io::Result<()>),
    Running(fn(&Path) -> LocalBoxFuture<'_, io::Result<()>>),
}

macro_rules! chores {
    (building: $($building:ident)*, running: $($running:ident)*) => {&[
        $(Chore { name: stringify!($building), kind: Kind::Building($building) },)*
        $(Chore { name: stringify!($running), kind: Kind::Running(|dir| $running(dir).boxed_local()) },)*
    ]};
}

pub(crate) const CHORES: &[Chore] = chores! {
    building: diagnosed embedded,
    running: tcp unix udp pipes whole_files open_file jobs worker child signals watch file_to_socket channel terminal pipeline
};

impl Chore {
    /// Faults start at `begin`.
    pub(crate) fn run(self, rig: &Rig, dir: &Path, begin: impl FnOnce()) -> io::Result<()> {
        let builder = rig.builder().resolver(|_| Ok(vec![Ipv4Addr::LOCALHOST.into()]));
        match self.kind {
            Kind::Building(chore) => (begin(), chore(builder, dir)).1,
            Kind::Running(chore) => (builder.build().unwrap(), begin()).0.block_on(chore(dir))?,
        }
    }
}

fn diagnosed(builder: Builder, dir: &Path) -> io::Result<()> {
    let diagnostics = Diagnostics::new().watchdog().metrics().trace(dir.join("trace")).on_report(drop);
    builder.diagnostics(diagnostics).build()?.block_on(async { sleep(ms(1)).await })
}

fn embedded(builder: Builder, _: &Path) -> io::Result<()> {
    let event_loop = builder.build()?;
    event_loop.wait_fd()?;
    event_loop.prepare_wait()?;
    event_loop.turn(Wait::No).map(drop)
}

/// More than a Unix socket or a pipe holds, so that a write has to wait.
async fn transfer<Kind: 'static>(mut from: ByteStream<Kind>, to: ByteStream<Kind>) -> io::Result<()> {
    let (data, mut received) = (pattern(300_000), Vec::new());
    let send = async {
        from.send(&data[..250_000])?;
        from.write_all(&data[250_000..]).await?;
        from.close().await
    };
    let result = try_join(send, futures::io::copy_buf(to, &mut received)).await;
    assert!(data.starts_with(&received));
    result.map(|_| assert_eq!(received.len(), data.len()))
}

async fn tcp(_: &Path) -> io::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let (client, server) =
        try_join(TcpStream::connect(("here", listener.local_addr()?.port())), listener.accept()).await?;
    transfer(client, server).await
}

async fn unix(dir: &Path) -> io::Result<()> {
    let (listener, _pair) = (UnixListener::bind(dir.join("socket"))?, UnixStream::pair()?);
    let (client, server) = try_join(UnixStream::connect(dir.join("socket")), listener.accept()).await?;
    transfer(client, server).await
}

async fn udp(_: &Path) -> io::Result<()> {
    let socket = UdpSocket::bind("127.0.0.1:0")?;
    socket.send_to(b"first", socket.local_addr()?).await?;
    socket.connect(socket.local_addr()?)?;
    socket.send(b"second").await?;
    assert_eq!([socket.recv_from().await?.0, socket.recv_from().await?.0].concat(), b"firstsecond");
    Ok(())
}

async fn pipes(_: &Path) -> io::Result<()> {
    let (reader, writer) = io::pipe()?;
    Watch::writable(&writer)?.ready().await?;
    transfer(PipeStream::from_fd(writer)?, PipeStream::from_fd(reader)?).await
}

async fn whole_files(dir: &Path) -> io::Result<()> {
    let (first, second) = (dir.join("first"), dir.join("second"));
    fs::write(&first, "one").await?;
    fs::append(&first, "two").await?;
    fs::copy(&first, &second).await?;
    // The second is from the cache.
    assert_eq!([fs::read(&second).await?, fs::read(&second).await?].concat(), b"onetwoonetwo");
    assert_eq!(fs::blocking::read(&first)?, b"onetwo");
    Ok(())
}

async fn open_file(dir: &Path) -> io::Result<()> {
    let file = File::create_new(dir.join("file")).await?;
    try_join(file.write_next("hello"), file.write_at(5, ", world")).await?;
    try_join(file.set_len(9), file.sync_all()).await?;
    assert_eq!([file.read_at(0, 5).await?, file.read_next(100).await?].concat(), b"hello, wo");
    assert_eq!(file.metadata().await?.len(), 9);
    file.release().await
}

async fn jobs(_: &Path) -> io::Result<()> {
    assert_eq!(try_join_all((0..6).map(|number| spawn_blocking(move || number))).await?, [0, 1, 2, 3, 4, 5]);
    Ok(())
}

async fn worker(_: &Path) -> io::Result<()> {
    let worker = Worker::<u8>::spawn(|parent| _ = parent.post(7));
    assert_eq!(worker.join().await?, 0);
    assert_eq!(worker.port().recv().await, Some(7));
    Ok(())
}

async fn child(_: &Path) -> io::Result<()> {
    let mut child = Command::new("cat").stdin(Stdio::Piped).stdout(Stdio::Piped).stderr(Stdio::Null).spawn()?;
    transfer(child.stdin.take().unwrap(), child.stdout.take().unwrap()).await?;
    assert!(child.closed().await?.success());
    Ok(())
}

async fn signals(_: &Path) -> io::Result<()> {
    let signals = signal::listen([Signal::Winch])?;
    process::kill(std::process::id(), Signal::Winch)?;
    assert_eq!(signals.recv().await?, Signal::Winch);
    Ok(())
}

async fn watch(dir: &Path) -> io::Result<()> {
    let root = fs::create_temp_dir(dir.join("watched-")).await?;
    assert!(fs::disk_space(&root).await?.total > 0);
    let watcher = fs::watch(&root).await?;
    fs::blocking::create_dir_all(root.join("a/b"))?;
    for path in ["a", "a/b"] {
        assert_eq!(watcher.recv().await?, Change::Created(root.join(path)));
    }
    Ok(())
}

async fn file_to_socket(dir: &Path) -> io::Result<()> {
    let (data, (from, to), mut received) = (pattern(300_000), UnixStream::pair()?, Vec::new());
    fs::write(dir.join("file"), data.clone()).await?;
    let sent = from.send_file(&File::open(dir.join("file")).await?, 0..300_000);
    from.end();
    let result = try_join(sent, futures::io::copy_buf(to, &mut received)).await;
    assert!(data.starts_with(&received));
    result.map(|_| assert_eq!(received.len(), data.len()))
}

async fn channel(_: &Path) -> io::Result<()> {
    let (first, second) = UnixStream::pair()?;
    let (first, second) = (Channel::new(first)?, Channel::new(second)?);
    let child = Command::new("sh").args(["-c", "exec cat <&3 >&3"]).channel(true).kill_on_drop(true).spawn()?;
    let (to_child, ended) = (child.channel.as_ref().unwrap(), || io::Error::other("the channel has closed"));
    first.send_with_descriptors("hello", [io::pipe()?.0.into()])?;
    let message = second.recv().await?.ok_or_else(ended)?;
    assert_eq!(message.descriptors.len(), 1);
    to_child.send(message.data)?;
    assert_eq!(to_child.recv().await?.ok_or_else(ended)?.data, b"hello");
    Ok(())
}

async fn terminal(_: &Path) -> io::Result<()> {
    let child = Command::new("cat").terminal(WindowSize { columns: 80, rows: 24 }).kill_on_drop(true).spawn()?;
    let (keys, mut screen) = (child.stdin.as_ref().unwrap(), child.stdout.clone().unwrap());
    let _raw_mode = keys.raw_mode()?;
    keys.send(b"typed\n")?;
    assert_eq!(screen.next_line().await?.unwrap(), "typed");
    Ok(())
}

async fn pipeline(_: &Path) -> io::Result<()> {
    let mut children =
        process::pipeline([Command::new("cat").stdin(Stdio::Piped), Command::new("cat").stdout(Stdio::Piped)])?;
    transfer(children[0].stdin.take().unwrap(), children[1].stdout.take().unwrap()).await
}
