//! What a simulated loop can ask of its world.

use crate::call::Work;
use crate::fs::{FolderSet, StandardFile};
use crate::readiness::{READABLE, WRITABLE};
use crate::scheduler::Simulated;
use crate::world::{Body, World};
use crate::{codes, errno, lock};
use phaseloop_scheduler::{
    BindOptions, CHUNK_SIZE, Endpoint, ExitStatus, FileCall, FileSystem, Files, IoId, Job, Label, Left, Lookup, Notice,
    OpId, OpenFile, Processes, Program, Signal, Site, SocketOption, SocketQuery, Sockets, Spawned, Streams, Threads,
    WatchSet, WorkerStart, Written,
};
use std::any::Any;
use std::io::{self, IoSlice};
use std::net::SocketAddr;
use std::sync::Arc;

const OTHER_PROCESSES: &str = "child processes or other processes";

impl Streams for Simulated {
    fn read(&mut self, io: IoId, buffer: &mut [u8]) -> io::Result<(usize, Left)> {
        let mut world = self.world();
        let read = |world: &mut World, key| world.stream(key).map_or(Ok(0), |stream| stream.read(buffer));
        let count = world.take_input(io, "received", read)?;
        if count == 0 || count == buffer.len() {
            return Ok((count, Left::MaybeMore));
        }
        // As in libuv, a short read is the last of its turn.
        world.arm(io.0, READABLE);
        Ok((count, Left::Nothing))
    }

    /// Clearing a whole chunk would be much of a short run.
    fn read_chunk(&mut self, io: IoId, chunk: &mut Vec<u8>) -> io::Result<Left> {
        let unread = self.world().stream(io.0).map_or(0, |stream| stream.unread());
        chunk.resize(CHUNK_SIZE.min(unread + 1), 0);
        let read = self.read(io, chunk);
        chunk.truncate(read.as_ref().map_or(0, |(count, _)| *count));
        read.map(|(_, left)| left)
    }

    fn write(&mut self, io: IoId, data: &[IoSlice<'_>]) -> io::Result<Written> {
        let mut world = self.world();
        if let Some(&Body::Standard(number)) = world.objects.get(io.0).map(|object| &object.body) {
            drop(world);
            return data
                .iter()
                .map(|slice| self.simulator.print(number, slice))
                .sum::<io::Result<_>>()
                .map(Written::Done);
        }
        world.write(io.0, data).map(Written::Done).inspect_err(|_| _ = world.arm(io.0, WRITABLE))
    }

    fn write_file(&mut self, io: IoId, file: &Arc<dyn OpenFile>, offset: u64, len: usize) -> io::Result<usize> {
        match &file.read(Some(offset), len.min(CHUNK_SIZE))?[..] {
            [] => Ok(0),
            data => self.write(io, &[IoSlice::new(data)]).map(|(Written::Done(count) | Written::Begun(count))| count),
        }
    }

    fn shut_down(&mut self, io: IoId) -> io::Result<()> {
        self.world().shut_down(io.0)
    }

    fn open_standard(&mut self, number: u8) -> io::Result<IoId> {
        Ok(self.open(Body::Standard(number)))
    }

    fn open_standard_file(&mut self, number: u8) -> io::Result<Arc<dyn OpenFile>> {
        Ok(Arc::new(StandardFile { number, printed: self.printed.clone() }))
    }
}

impl Sockets for Simulated {
    fn listen(&mut self, on: &Endpoint, options: &BindOptions, site: Site) -> io::Result<IoId> {
        let mut world = self.world();
        world.listen(self.key, on, options, site).map(|key| world.arm(key, READABLE))
    }

    fn accept(&mut self, listener: IoId) -> io::Result<IoId> {
        let mut world = self.world();
        world.take_input(listener, "accepted", World::accept).map(|key| world.arm(key, READABLE))
    }

    fn connect(&mut self, to: &Endpoint, from: Option<SocketAddr>, site: Site) -> io::Result<IoId> {
        let mut world = self.world();
        world.connect(self.key, to.clone(), from, site).map(|key| world.arm(key, WRITABLE))
    }

    fn finish_connect(&mut self, io: IoId) -> io::Result<()> {
        let mut world = self.world();
        world.take_input(io, "connected", World::finish_connect).map(|()| _ = world.arm(io.0, READABLE))
    }

    fn pair(&mut self) -> io::Result<[IoId; 2]> {
        let mut world = self.world();
        Ok(world.socket_pair(self.key)?.map(|key| world.arm(key, READABLE)))
    }

    fn bind_udp(&mut self, address: SocketAddr, options: &BindOptions) -> io::Result<IoId> {
        let mut world = self.world();
        world.bind_udp(self.key, address, options).map(|key| world.arm(key, READABLE))
    }

    fn connect_udp(&mut self, io: IoId, peer: Option<SocketAddr>) -> io::Result<()> {
        self.world().udp(io.0).map(|udp| udp.peer = peer)
    }

    fn send_to(&mut self, io: IoId, data: &[u8], to: Option<SocketAddr>) -> io::Result<()> {
        self.world().send_datagram(io.0, data, to)
    }

    fn receive_from(&mut self, io: IoId, chunk: &mut Vec<u8>) -> io::Result<SocketAddr> {
        let (data, sender) = self.world().take_input(io, "received", |world, key| world.udp(key)?.take())?;
        chunk.extend(data);
        Ok(sender)
    }

    fn local_addr(&mut self, io: IoId) -> io::Result<Endpoint> {
        Ok(self.world().socket(io.0)?.1)
    }

    fn peer_addr(&mut self, io: IoId) -> io::Result<Endpoint> {
        self.world().socket(io.0)?.2.ok_or_else(|| errno(codes::ENOTCONN))
    }

    fn set_option(&mut self, io: IoId, option: SocketOption) -> io::Result<()> {
        self.world().socket(io.0)?.0.set(option)
    }

    fn option(&mut self, io: IoId, query: SocketQuery) -> io::Result<u64> {
        self.world().socket(io.0)?.0.get(query)
    }

    fn start_lookup(&mut self, id: OpId, lookup: Lookup, label: Label) -> io::Result<()> {
        self.start_work(id, Work::Lookup(lookup), label)
    }

    fn block_on_lookup(&mut self, lookup: Lookup) -> io::Result<()> {
        self.block_on_work(Work::Lookup(lookup))
    }
}

impl Files for Simulated {
    fn file_system(&self) -> io::Result<Arc<dyn FileSystem>> {
        Ok(Arc::new(self.world().disk.clone()))
    }

    fn start(&mut self, id: OpId, call: FileCall, label: Label) -> io::Result<()> {
        self.start_work(id, Work::File(call), label)
    }

    fn block_on(&mut self, call: FileCall) -> io::Result<()> {
        self.block_on_work(Work::File(call))
    }

    fn open_notices(&mut self, set: Arc<dyn WatchSet>) -> io::Result<IoId> {
        let set: &FolderSet = (&*set as &dyn Any).downcast_ref().ok_or_else(|| errno(codes::EBADF))?;
        let subject = self.world().chooser.cause("watcher", None, "file watcher");
        Ok(self.open(Body::Notices(set.watched.clone(), subject)))
    }

    fn take_notices(&mut self, io: IoId) -> io::Result<Vec<Notice>> {
        self.world().take_input(io, "saw a change", |world, key| match world.objects.get(key).map(|it| &it.body) {
            Some(Body::Notices(watched, _)) => {
                let notices = Vec::from(std::mem::take(&mut lock(watched).notices));
                if notices.is_empty() { Err(io::ErrorKind::WouldBlock.into()) } else { Ok(notices) }
            }
            _ => Err(errno(codes::EBADF)),
        })
    }
}

impl Processes for Simulated {
    fn spawn(&mut self, _: &Program) -> io::Result<Spawned> {
        Err(self.world().refuse(OTHER_PROCESSES))
    }

    fn reap(&mut self, _: IoId) -> io::Result<ExitStatus> {
        Err(self.world().refuse(OTHER_PROCESSES))
    }

    fn kill(&mut self, pid: u32, signal: Signal) -> io::Result<()> {
        let mut world = self.world();
        if pid != std::process::id() {
            return Err(world.refuse(OTHER_PROCESSES));
        }
        world.raise(signal).inspect_err(|refusal| _ = world.refused.get_or_insert_with(|| refusal.to_string()))
    }

    fn kill_group(&mut self, _: u32, _: Signal) -> io::Result<bool> {
        Err(self.world().refuse(OTHER_PROCESSES))
    }

    fn exists(&mut self, pid: u32) -> io::Result<bool> {
        if pid == std::process::id() { Ok(true) } else { Err(self.world().refuse(OTHER_PROCESSES)) }
    }

    fn group_exists(&mut self, _: u32) -> io::Result<bool> {
        Err(self.world().refuse(OTHER_PROCESSES))
    }

    fn open_signals(&mut self) -> io::Result<IoId> {
        Ok(self.open(Body::Signals(Default::default())))
    }

    fn catch(&mut self, queue: IoId, signal: Signal) -> io::Result<()> {
        self.world().network.catchers.push((queue.0, signal));
        Ok(())
    }

    fn stop_catching(&mut self, queue: IoId, signal: Signal) {
        self.world().network.catchers.retain(|&other| other != (queue.0, signal));
    }

    fn take_signals(&mut self, queue: IoId) -> io::Result<Vec<Signal>> {
        self.world().take_input(queue, "was caught", |world, key| match world.signals(key)? {
            caught if caught.is_empty() => Err(io::ErrorKind::WouldBlock.into()),
            caught => Ok(caught.drain(..).collect()),
        })
    }
}

impl Threads for Simulated {
    fn start_job(&mut self, id: OpId, job: Job, label: Label) -> io::Result<()> {
        self.start_work(id, Work::Job(job), label)
    }

    fn start_worker(&mut self, id: OpId, worker: WorkerStart, label: Label) -> io::Result<()> {
        self.simulator.start_worker(self.key, id, worker, label.site, self.counts)
    }
}

impl Simulated {
    fn open(&self, body: Body) -> IoId {
        let mut world = self.world();
        let key = world.add(self.key, body);
        world.arm(key, READABLE)
    }

    fn start_work(&self, id: OpId, work: Work, label: Label) -> io::Result<()> {
        self.world().start_call(self.key, id, work, label);
        Ok(())
    }
}
