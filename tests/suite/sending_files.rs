//! Sending part of a file on a stream.

use futures::FutureExt;
use phaseloop::fs::{self, File};
#[cfg(unix)]
use phaseloop::os::unix::{Descriptor, UnixStream};
use phaseloop::stream::{ByteStream, PipeStream};
use phaseloop_tests::net::{pair, read_all};
use phaseloop_tests::{Rig, apply, every_backend, pattern, real_backends, unix_only};
use std::io::ErrorKind;

const LEN: usize = 6_000_000;

async fn file_of(len: usize) -> File {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("file"), pattern(len)).await.unwrap();
    File::open(dir.path().join("file")).await.unwrap()
}

async fn keeps_its_place<Kind: 'static>((from, to): (ByteStream<Kind>, ByteStream<Kind>)) {
    let (file, data) = (file_of(LEN).await, pattern(LEN));
    from.send(b"head").unwrap();
    let large = from.send_file(&file, 7..LEN as u64);
    from.send(b"middle").unwrap();
    assert!(from.send_file(&file, 0..3).now_or_never().is_none());
    let (empty, last) = (from.send_file(&file, 5..5), from.send_file(&file, 1..2));
    from.send(b"tail").unwrap();
    from.end();
    assert!(read_all(to).await == [b"head", &data[7..], b"middle", &data[..3], &data[1..2], b"tail"].concat());
    futures::try_join!(large, empty, last).unwrap();
    assert_eq!(file.read_next(2).await.unwrap(), data[..2]);
}

#[apply(every_backend)]
fn a_file_keeps_its_place_among_the_bytes_of_a_socket(rig: &Rig) {
    rig.block_on(async {
        keeps_its_place(pair().await).await;
        #[cfg(unix)]
        keeps_its_place(UnixStream::pair().unwrap()).await;
    });
}

#[apply(unix_only)]
#[because = "Windows has no descriptors to adopt"]
#[apply(real_backends)]
fn a_pipe_and_a_file_take_it_too(rig: &Rig) {
    rig.block_on(async {
        let (reader, writer) = std::io::pipe().unwrap();
        keeps_its_place((PipeStream::from_fd(writer).unwrap(), PipeStream::from_fd(reader).unwrap())).await;
        let copy = tempfile::NamedTempFile::new().unwrap();
        let stream = PipeStream::from_fd(std::fs::File::create(&copy).unwrap()).unwrap();
        stream.send_file(&file_of(100).await, 10..100).await.unwrap();
        assert_eq!(std::fs::read(copy).unwrap(), pattern(100)[10..]);
    });
}

#[apply(every_backend)]
fn a_file_that_is_too_short_fails_the_stream_and_a_wrong_range_only_the_call(rig: &Rig) {
    rig.block_on(async {
        let ((from, to), file) = (pair().await, file_of(10).await);
        assert_eq!(from.send_file(&file, 0..u64::MAX).await.unwrap_err().kind(), ErrorKind::InvalidInput);
        let error = from.send_file(&file, 4..11).await.unwrap_err();
        assert_eq!(error.to_string(), "cannot send a file: the file ends before offset 11");
        assert_eq!(read_all(to).await, pattern(10)[4..]);
    });
}

#[apply(unix_only)]
#[because = "Windows has no Unix sockets here"]
#[apply(every_backend)]
fn a_peer_that_goes_away_fails_it(rig: &Rig) {
    rig.block_on(async {
        let (from, to) = UnixStream::pair().unwrap();
        let sent = from.send_file(&file_of(LEN).await, 0..LEN as u64);
        to.destroy();
        assert!(matches!(sent.await.unwrap_err().kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset));
    });
}
