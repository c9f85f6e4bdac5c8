//! Calls on a TCP connection, a Unix one and two UDP sockets. After each, all that follows from it has time to happen.

use crate::{digest, show};
use futures::{AsyncReadExt, FutureExt};
use phaseloop::net::{Tcp, TcpListener, TcpStream, UdpSocket};
use phaseloop::os::unix::{Unix, UnixListener, UnixStream};
use phaseloop::stream::ByteStream;
use phaseloop::{immediate, sleep};
use phaseloop_tests::pattern;
use proptest::prelude::*;
use proptest::sample::select;
use std::cell::RefCell;
use std::io;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

#[derive(Clone, Debug)]
pub(crate) enum Step {
    ConnectTcp,
    ConnectUnix,
    CloseUnixListener,
    Reset(usize),
    Tcp(usize, StreamCall),
    Unix(usize, StreamCall),
    Udp(usize, UdpCall),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum StreamCall {
    Send(usize),
    /// A read that is cancelled if it has to wait.
    Read(usize),
    Flush,
    OnData,
    OnEnd,
    Pause,
    Resume,
    End,
    Destroy,
    Drop,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum UdpCall {
    SendTo(usize),
    Send(usize),
    Receive,
    Connect,
    Disconnect,
}

pub(crate) fn step() -> impl Strategy<Value = Step> {
    use StreamCall::*;
    // Any kernel has room for all that one sequence sends.
    let on_stream = || {
        prop_oneof![
            3 => (0..500usize).prop_map(Send),
            3 => (1..500usize).prop_map(Read),
            5 => select(&[Flush, OnData, OnEnd, Pause, Resume, End, Destroy, Drop] as &[_]),
        ]
    };
    let len = || prop_oneof![9 => 0..500usize, 1 => Just(70_000)];
    let on_udp = prop_oneof![
        len().prop_map(UdpCall::SendTo),
        len().prop_map(UdpCall::Send),
        select(&[UdpCall::Receive, UdpCall::Receive, UdpCall::Connect, UdpCall::Disconnect] as &[_]),
    ];
    prop_oneof![
        4 => Just(Step::ConnectTcp),
        4 => Just(Step::ConnectUnix),
        1 => Just(Step::CloseUnixListener),
        2 => (0..2usize).prop_map(Step::Reset),
        40 => (0..2usize, on_stream()).prop_map(|(end, call)| Step::Tcp(end, call)),
        30 => (0..2usize, on_stream()).prop_map(|(end, call)| Step::Unix(end, call)),
        15 => (0..2usize, on_udp).prop_map(|(end, call)| Step::Udp(end, call)),
    ]
}

/// What the callbacks of one stream have been given. Between streams, their order is open.
#[derive(Debug, Default)]
struct Heard {
    data: Vec<u8>,
    events: Vec<String>,
}

struct End<Kind> {
    stream: Option<ByteStream<Kind>>,
    heard: Rc<RefCell<Heard>>,
}

impl<Kind: 'static> End<Kind> {
    fn new(stream: ByteStream<Kind>) -> Self {
        let end = Self { stream: Some(stream.clone()), heard: Rc::default() };
        let [finish, error, close] = [(); 3].map(|()| end.note());
        stream.on_finish(move |_| finish("finish".into()));
        stream.on_error(move |_, cause| error(show(Err::<(), _>(cause))));
        stream.on_close(move |_, result| close(format!("close {}", show(result))));
        end
    }

    fn note(&self) -> impl Fn(String) + use<Kind> {
        let heard = self.heard.clone();
        move |event| heard.borrow_mut().events.push(event)
    }

    async fn call(&mut self, call: StreamCall) -> String {
        let (note, heard) = (self.note(), self.heard.clone());
        let Some(stream) = &mut self.stream else { return String::new() };
        match call {
            StreamCall::Send(len) => return show(stream.send(&pattern(len))),
            StreamCall::Read(len) => {
                let mut buffer = vec![0; len];
                let read = stream.read(&mut buffer).now_or_never().transpose();
                return show(read.map(|count| count.map(|count| digest(&buffer[..count]))));
            }
            StreamCall::Flush => return show(stream.flushed().await),
            StreamCall::OnData => stream.on_data(move |_, data| heard.borrow_mut().data.extend(data)),
            StreamCall::OnEnd => stream.on_end(move |_| note("end".into())),
            StreamCall::Pause => stream.pause(),
            StreamCall::Resume => stream.resume(),
            StreamCall::End => stream.end(),
            StreamCall::Destroy => stream.destroy(),
            StreamCall::Drop => self.stream = None,
        }
        String::new()
    }

    fn news(&self) -> String {
        let Heard { data, events } = self.heard.take();
        format!("{:?} {events:?} {:?}", digest(data), self.stream.as_ref().map(ByteStream::is_closed))
    }
}

async fn connect_tcp(listener: &TcpListener) -> io::Result<[End<Tcp>; 2]> {
    let ends = [TcpStream::connect(listener.local_addr()?).await?, listener.accept().await?];
    ends.iter().try_for_each(|stream| stream.set_nodelay(true))?;
    Ok(ends.map(End::new))
}

async fn connect_unix(listener: &UnixListener, path: &Path) -> io::Result<[End<Unix>; 2]> {
    Ok([UnixStream::connect(path).await?, listener.accept().await?].map(End::new))
}

async fn on_udp(socket: &UdpSocket, other: &UdpSocket, call: UdpCall, patience: Duration) -> String {
    let peer = other.local_addr().unwrap();
    match call {
        UdpCall::SendTo(len) => show(socket.send_to(&pattern(len), peer).await),
        UdpCall::Send(len) => show(socket.send(&pattern(len)).await),
        UdpCall::Connect => show(socket.connect(peer)),
        UdpCall::Disconnect => show(socket.disconnect()),
        UdpCall::Receive => futures::select_biased! {
            received = socket.recv_from().fuse() => show(received.map(|(data, sender)| (digest(data), sender == peer))),
            () = settle(patience).fuse() => "nothing".into(),
        },
    }
}

async fn settle(patience: Duration) {
    if !patience.is_zero() {
        sleep(patience).await;
    }
    for _ in 0..10 {
        immediate().await;
    }
}

pub(crate) async fn run(root: &Path, steps: &[Step], patience: Duration) -> Vec<String> {
    phaseloop::fs::create_dir_all(root).await.unwrap();
    let path = root.join("socket");
    let listeners = (TcpListener::bind("127.0.0.1:0").unwrap(), UnixListener::bind(&path).unwrap());
    let (mut tcp, mut unix) =
        (connect_tcp(&listeners.0).await.unwrap(), connect_unix(&listeners.1, &path).await.unwrap());
    let (udp, mut seen) = ([(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap()), Vec::new());
    for step in steps {
        let result = match *step {
            Step::ConnectTcp => show(connect_tcp(&listeners.0).await.map(|ends| tcp = ends)),
            Step::ConnectUnix => show(connect_unix(&listeners.1, &path).await.map(|ends| unix = ends)),
            Step::CloseUnixListener => {
                listeners.1.close();
                show(listeners.1.local_path())
            }
            Step::Reset(end) => show(tcp[end].stream.as_ref().map(TcpStream::reset).transpose()),
            Step::Tcp(end, call) => tcp[end].call(call).await,
            Step::Unix(end, call) => unix[end].call(call).await,
            Step::Udp(end, call) => on_udp(&udp[end], &udp[1 - end], call, patience).await,
        };
        settle(patience).await;
        seen.push(format!("{result} {:?} {:?}", tcp.each_ref().map(End::news), unix.each_ref().map(End::news)));
    }
    seen.push(show(phaseloop::fs::exists(path).await));
    seen
}
