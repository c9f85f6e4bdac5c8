//! A backend that cannot write without waiting, as on Windows.

use futures::AsyncWriteExt;
use phaseloop::scheduler::{Event, IoId, Left, OpenFile, Readiness, Streams, Written, unsupported};
use phaseloop::{Builder, PhaseScheduler, Wait, fs, stdio};
use phaseloop_tests::pattern;
use std::cell::RefCell;
use std::io::{self, ErrorKind, IoSlice};
use std::num::NonZeroU32;
use std::rc::Rc;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

#[derive(Default)]
struct Overlapped {
    in_flight: Option<(IoId, Vec<u8>)>,
    event: Option<Event>,
    written: Rc<RefCell<Vec<u8>>>,
}

impl PhaseScheduler for Overlapped {
    fn name(&self) -> &'static str {
        "overlapped"
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn notifier(&self) -> Waker {
        Waker::noop().clone()
    }

    fn poll_phase(&mut self, wait: Wait) -> io::Result<()> {
        let Some((io, data)) = self.in_flight.take() else {
            return if wait == Wait::No { Ok(()) } else { Err(ErrorKind::Deadlock.into()) };
        };
        self.written.borrow_mut().extend(data);
        self.event = Some(Event::Ready(io, Readiness { readable: false, writable: true }));
        Ok(())
    }

    fn next_event(&mut self) -> Option<Event> {
        self.event.take()
    }

    fn streams(&mut self) -> io::Result<&mut dyn Streams> {
        Ok(self)
    }
}

impl Streams for Overlapped {
    fn read(&mut self, _: IoId, _: &mut [u8]) -> io::Result<(usize, Left)> {
        Err(ErrorKind::WouldBlock.into())
    }

    fn write(&mut self, io: IoId, data: &[IoSlice<'_>]) -> io::Result<Written> {
        let taken = &data[0][..data[0].len().min(1000)];
        assert!(self.in_flight.replace((io, taken.into())).is_none(), "two writes are in flight");
        Ok(Written::Begun(taken.len()))
    }

    fn shut_down(&mut self, _: IoId) -> io::Result<()> {
        Ok(())
    }

    fn open_standard(&mut self, number: u8) -> io::Result<IoId> {
        Ok(IoId::new(number.into(), NonZeroU32::MIN))
    }

    fn open_standard_file(&mut self, _: u8) -> io::Result<Arc<dyn OpenFile>> {
        Err(unsupported(self.name(), "files"))
    }
}

#[test]
fn both_ways_to_write_keep_their_order_and_are_finished() {
    let (backend, data) = (Overlapped::default(), pattern(30_000));
    let written = backend.written.clone();
    let main = async {
        let mut output = stdio::stdout().unwrap();
        output.send(&data[..10_000]).unwrap();
        assert_eq!(output.unsent(), 10_000);
        output.write_all(&data[10_000..20_000]).await.unwrap();
        output.flush().await.unwrap();
        assert_eq!(written.borrow().len(), 20_000);
        output.send(&data[20_000..]).unwrap();
        assert_eq!(fs::blocking::read("Cargo.toml").unwrap_err().kind(), ErrorKind::Unsupported);
    };
    Builder::new().scheduler(Box::new(backend)).build().unwrap().block_on(main).unwrap();
    assert!(*written.borrow() == data);
}
