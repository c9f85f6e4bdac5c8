//! A cached file, copied to a loopback socket whose other end is on the loop too.

use crate::{compare, in_lanes};
use criterion::Criterion;
use phaseloop::fs::File;
use phaseloop::net::{TcpListener, TcpStream};
use std::path::Path;
use std::rc::Rc;

const FILE_SIZE: usize = 8 << 20;

pub(crate) fn benchmarks(criterion: &mut Criterion) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), vec![7; FILE_SIZE]).unwrap();
    let prepare = async || {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let socket = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        listener.accept().await.unwrap().on_data(|_, _| ());
        [(Rc::<Path>::from(file.path()), socket)]
    };
    compare(criterion, "stream an 8 MiB file to a socket", prepare, |event_loop, lane, count| {
        in_lanes(event_loop, lane, count, async |(path, socket)| {
            let copied = futures::io::copy_buf(File::open(path).await.unwrap(), socket).await;
            assert_eq!(copied.unwrap(), FILE_SIZE as u64);
        });
    });
}
