//! What things cost, in allocations, wake-ups and system calls.

use crate::{fail, heap};
use futures::{AsyncReadExt, AsyncWriteExt};
use phaseloop::{
    current_turn, fs, immediate, next_tick, queue_microtask, set_immediate, set_timeout, sleep, spawn, spawn_blocking,
};
use phaseloop_tests::net::{listen, pair, with_blocking_peer};
use phaseloop_tests::{Rig, apply, every_backend, in_own_process, ms, on_variants, pattern, real_backends};
use std::hint::black_box;
use std::io::Write;

macro_rules! on_iouring {
    ($($function:tt)*) => { on_variants! { [iouring: IoUring] $($function)* } };
}

/// How often the threads of this process have been woken or have given way.
fn context_switches() -> u64 {
    let threads = std::fs::read_dir("/proc/self/task").unwrap();
    let statuses: String =
        threads.flat_map(|task| std::fs::read_to_string(task.unwrap().path().join("status"))).collect();
    let counts = statuses.lines().filter_map(|line| line.strip_prefix("voluntary_ctxt_switches:"));
    counts.map(|count| count.trim().parse::<u64>().unwrap()).sum()
}

#[apply(real_backends)]
fn an_idle_loop_its_pool_and_its_watchdog_sleep(rig: &Rig) {
    let cpu_time = || std::time::Duration::try_from(rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime));
    in_own_process(&[], || {
        let diagnostics = phaseloop::diagnostics::Diagnostics::new().watchdog().metrics();
        let main = async {
            let ((listener, _), _connection) = (listen(), pair().await);
            listener.on_connection(|_, _| ());
            spawn_blocking(|| ()).await.unwrap();
            fs::metadata(".").await.unwrap();
            sleep(ms(100)).await;
            let (turn, switches, cpu) = (current_turn(), context_switches(), cpu_time().unwrap());
            sleep(ms(500)).await;
            assert!(cpu_time().unwrap() - cpu < ms(50), "something spins");
            assert!(context_switches() - switches <= 8 && current_turn() - turn <= 2, "something keeps waking");
        };
        rig.builder().diagnostics(diagnostics).build().unwrap().block_on(main).unwrap();
    });
}

#[apply(on_iouring)]
fn an_idle_turn_makes_no_system_call(rig: &Rig) {
    in_own_process(&[], || {
        let event_loop = rig.build();
        let main = async {
            let ((listener, _), _connection) = (listen(), pair().await);
            listener.on_connection(|_, _| ());
            // There is a poll between two immediates, which submits all that. A timer may come due before one.
            immediate().await;
            immediate().await;
            sleep(ms(10)).await;
            fail(&[libc::SYS_io_uring_enter], libc::EIO);
            for _ in 0..1000 {
                immediate().await;
            }
            rig.log.say("1000 turns");
            sleep(ms(1000)).await;
        };
        // The sleep does need the call, which shows that it was intercepted.
        assert_eq!(event_loop.block_on(main).unwrap_err().raw_os_error(), Some(libc::EIO));
        rig.log.expect(&["1000 turns"]);
    });
}

#[apply(every_backend)]
fn small_callbacks_need_no_allocation(rig: &Rig) {
    rig.block_on(async {
        set_timeout(ms(1_000_000), || ());
        let mut allocations = 0;
        // The first round makes the queues grow.
        for _ in 0..2 {
            let (before, captured) = (heap::allocations(), [0usize; 3]);
            for _ in 0..1000 {
                next_tick(move || _ = black_box(captured));
                queue_microtask(move || _ = black_box(captured));
                set_immediate(move || _ = black_box(captured));
                set_timeout(ms(1_000_000), move || _ = black_box(captured)).clear();
            }
            immediate().await;
            allocations = heap::allocations() - before;
        }
        assert_eq!(allocations, 0);
    });
}

/// On the loop's thread, once its queues have grown.
async fn allocations_for_each(mut operation: impl AsyncFnMut()) -> usize {
    let mut before = 0;
    for round in 0..1100 {
        if round == 100 {
            before = heap::allocations();
        }
        operation().await;
    }
    (heap::allocations() - before) / 1000
}

#[apply(real_backends)]
fn common_operations_need_few_allocations(rig: &Rig) {
    rig.block_on(async {
        let (client, server) = pair().await;
        let replies = phaseloop_tests::shared(0);
        server.on_data(|server, data| _ = server.send(data).unwrap());
        client.on_data(|_, data| replies.update(|replies| replies + data.len()));
        let echo = async || {
            client.send(b"?").unwrap();
            while replies.take() == 0 {
                immediate().await;
            }
        };
        assert_eq!(allocations_for_each(echo).await, 0);
        assert_eq!(allocations_for_each(async || spawn(async {}).await.unwrap()).await, 1);
        assert_eq!(allocations_for_each(async || spawn_blocking(|| ()).await.unwrap()).await, 2);
        assert_eq!(allocations_for_each(async || _ = fs::metadata(".").await.unwrap()).await, 3);
        // The content is one of them only if it is read on this thread.
        assert!(allocations_for_each(async || _ = fs::read("Cargo.toml").await.unwrap()).await <= 4);
    });
}

#[apply(every_backend)]
fn what_waits_in_its_millions_is_small(rig: &Rig) {
    let bytes_for_each = |start: fn()| {
        let before = heap::bytes();
        (0..1 << 14).for_each(|_| start());
        (heap::bytes() - before) >> 14
    };
    rig.run(|| {
        assert!(bytes_for_each(|| _ = set_timeout(ms(1), || ())) <= 88);
        assert!(bytes_for_each(|| _ = set_immediate(|| ())) <= 48);
        assert!(bytes_for_each(|| _ = spawn(async {})) <= 48);
    });
}

#[apply(real_backends)]
fn an_idle_connection_holds_no_buffer(rig: &Rig) {
    rig.block_on(async {
        let (mut kept, data, mut buffer) = (Vec::with_capacity(202), pattern(20_000), vec![0; 20_000]);
        let mut before = 0;
        for round in 0..202 {
            let (mut client, server) = pair().await;
            server.on_data(|server, data| _ = server.send(data).unwrap());
            client.write_all(&data).await.unwrap();
            client.read_exact(&mut buffer).await.unwrap();
            kept.push((client, server));
            // By then the buffers that the whole loop shares exist.
            if round == 1 {
                before = heap::bytes();
            }
        }
        let per_connection = (heap::bytes() - before) / 400;
        assert!(per_connection < 700, "{per_connection} bytes");
    });
}

#[apply(real_backends)]
fn a_stream_that_is_not_read_holds_little_and_starves_no_other(rig: &Rig) {
    rig.block_on(async {
        let ((mut stalled, mut peer), (mut a, mut b)) = (with_blocking_peer().await, pair().await);
        let writer = std::thread::spawn(move || peer.write_all(&pattern(64 << 20)));
        let before = heap::bytes();
        for _ in 0..50 {
            a.write_all(b"ping").await.unwrap();
            b.read_exact(&mut [0; 4]).await.unwrap();
            stalled.read_exact(&mut [0; 10_000]).await.unwrap();
            sleep(ms(1)).await;
        }
        assert!(!writer.is_finished());
        assert!(heap::bytes() - before < 4 << 20, "{} bytes", heap::bytes() - before);
    });
}

#[apply(real_backends)]
fn writing_to_a_half_closed_peer_that_does_not_read_costs_no_turns_and_no_threads(rig: &Rig) {
    let threads = || std::fs::read_dir("/proc/self/task").unwrap().count();
    in_own_process(&[], || {
        rig.block_on(async {
            let ((queued, first), (mut awaited, second)) = (with_blocking_peer().await, with_blocking_peer().await);
            [&first, &second].into_iter().for_each(|peer| peer.shutdown(std::net::Shutdown::Write).unwrap());
            let before = threads();
            queued.send(&pattern(24 << 20)).unwrap();
            spawn(async move { awaited.write_all(&pattern(24 << 20)).await });
            sleep(ms(300)).await;
            let turn = current_turn();
            sleep(ms(100)).await;
            assert!(current_turn() - turn < 20, "the loop spins");
            assert_eq!(threads(), before);
        });
    });
}

#[apply(real_backends)]
fn tasks_that_gave_up_on_a_stream_are_forgotten(rig: &Rig) {
    rig.block_on(async {
        let ((stream, _peer), mut before) = (pair().await, 0);
        for round in 0..2000 {
            let mut stream = stream.clone();
            let reader = spawn(async move { stream.read(&mut [0]).await });
            immediate().await;
            reader.abort();
            if round == 100 {
                before = heap::bytes();
            }
        }
        assert!(heap::bytes() - before < 2000, "{} bytes", heap::bytes() - before);
    });
}

#[apply(real_backends)]
fn copying_a_file_to_a_slow_socket_takes_constant_memory(rig: &Rig) {
    const SIZE: u64 = 128 << 20;
    let peak_kib = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        line.trim_end_matches("kB").trim().parse::<u64>().unwrap()
    };
    in_own_process(&[], || {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(SIZE).unwrap();
        rig.block_on(async {
            let ((mut socket, mut peer), before) = (with_blocking_peer().await, peak_kib());
            let reader = std::thread::spawn(move || {
                std::thread::sleep(ms(200));
                std::io::copy(&mut peer, &mut std::io::sink()).unwrap()
            });
            futures::io::copy_buf(fs::File::open(&file).await.unwrap(), &mut socket).await.unwrap();
            socket.close().await.unwrap();
            assert_eq!(reader.join().unwrap(), SIZE);
            assert!(peak_kib() - before < 16 << 10, "{} KiB", peak_kib() - before);
        });
    });
}
