//! Orders that need an exact clock, and the simulator's script. Node 24 prints the same lines for the timer cases.

#[cfg(unix)]
use phaseloop::os::unix::{Descriptor, UnixStream};
use phaseloop::process::Command;
use phaseloop::signal::Signal;
use phaseloop::sim::{Completion, Simulator};
use phaseloop::{Builder, fs, next_tick, set_immediate, set_interval, set_timeout, sleep, spawn_blocking};
use phaseloop_tests::{Rig, apply, ms, unix_only};
use std::io::ErrorKind;
use std::time::Duration;

macro_rules! simulated {
    ($($function:tt)*) => { phaseloop_tests::on_variants! { [sim: Sim] $($function)* } };
}

#[apply(simulated)]
fn a_list_is_served_to_its_end_past_an_earlier_deadline(rig: &Rig) {
    let (log, busy) = (rig.log, rig.busy());
    rig.run(|| {
        set_timeout(ms(10), log.says("10 ms, due at 10"));
        set_timeout(ms(30), log.says("30 ms, due at 30"));
        busy(40);
        set_timeout(ms(10), log.says("10 ms, due at 50"));
        busy(20);
    });
    log.expect(&["10 ms, due at 10", "10 ms, due at 50", "30 ms, due at 30"]);
}

#[apply(simulated)]
fn clearing_the_first_timer_leaves_its_list_in_place(rig: &Rig) {
    let (log, busy) = (rig.log, rig.busy());
    rig.run(|| {
        let first = set_timeout(ms(10), log.says("cleared"));
        set_timeout(ms(30), log.says("30 ms, due at 30"));
        busy(40);
        set_timeout(ms(10), log.says("10 ms, due at 50"));
        first.clear();
        busy(20);
    });
    log.expect(&["10 ms, due at 50", "30 ms, due at 30"]);
}

#[apply(simulated)]
fn only_a_referenced_timer_takes_its_emptied_list_along(rig: &Rig) {
    let (log, busy) = (rig.log, rig.busy());
    rig.run(|| {
        let (referenced, unreferenced) = (set_timeout(ms(5), || ()), set_timeout(ms(6), || ()));
        unreferenced.set_ref(false);
        set_timeout(ms(20), log.says("20 ms, due at 20"));
        referenced.clear();
        unreferenced.clear();
        busy(30);
        set_timeout(ms(5), log.says("5 ms, in a new list"));
        set_timeout(ms(6), log.says("6 ms, in the surviving list"));
        busy(15);
    });
    log.expect(&["6 ms, in the surviving list", "20 ms, due at 20", "5 ms, in a new list"]);
}

#[apply(simulated)]
fn a_tie_goes_to_the_list_that_took_its_place_first(rig: &Rig) {
    let (log, busy) = (rig.log, rig.busy());
    rig.run(|| {
        set_timeout(ms(40), || ());
        busy(20);
        set_timeout(ms(40), log.says("older timer, list keyed again"));
        busy(10);
        set_timeout(ms(30), log.says("younger timer"));
    });
    log.expect(&["younger timer", "older timer, list keyed again"]);
}

#[apply(simulated)]
fn an_interval_counts_from_the_start_of_its_callback(rig: &Rig) {
    let (log, busy, elapsed) = (rig.log, rig.busy(), rig.stopwatch());
    rig.run(|| {
        let mut work = [5, 70, 0, 0].into_iter();
        set_interval(ms(20), move |timer| {
            log.say(elapsed().as_millis());
            work.next().map_or_else(|| timer.clear(), busy);
        });
    });
    log.expect(&["20", "40", "110", "130", "150"]);
}

#[apply(simulated)]
fn an_unreferenced_immediate_does_not_shorten_the_wait(rig: &Rig) {
    let (log, elapsed) = (rig.log, rig.stopwatch());
    rig.run(|| {
        set_immediate(move || log.say(elapsed().as_millis())).set_ref(false);
        set_timeout(ms(100), log.says("timer"));
    });
    log.expect(&["100", "timer"]);
}

#[apply(simulated)]
fn requests_end_as_scripted(rig: &Rig) {
    let (log, world) = (rig.log, Simulator::new());
    world.script(Completion::after(ms(30)).with_bytes("content"));
    world.script(Completion::after(ms(10)).with_error(ErrorKind::StorageFull));
    world.script(Completion::after(ms(20)));
    let event_loop = Builder::new().scheduler(world.scheduler()).build().unwrap();
    let main = || {
        fs::read("a").on_done(move |read| {
            log.say(String::from_utf8(read.unwrap()).unwrap());
            set_timeout(ms(0), log.says("setTimeout"));
            set_immediate(log.says("setImmediate"));
            next_tick(log.says("nextTick"));
        });
        fs::write("b", "x").on_done(move |written| log.say(written.unwrap_err().kind()));
        spawn_blocking(|| "job").on_done(move |result| log.say(result.unwrap()));
        set_timeout(ms(25), log.says("timer"));
    };
    event_loop.run(main).unwrap();
    log.expect(&["no storage space", "job", "timer", "content", "nextTick", "setImmediate", "setTimeout"]);
    assert_eq!(world.elapsed(), ms(31));
}

#[apply(simulated)]
fn a_year_passes_exactly(rig: &Rig) {
    let (year, elapsed) = (Duration::from_secs(365 * 86_400), rig.stopwatch());
    rig.block_on(async { sleep(year).await });
    assert_eq!(elapsed(), year);
}

#[apply(unix_only)]
#[because = "it uses Unix sockets and devices"]
#[apply(simulated)]
fn what_is_not_simulated_is_an_error(rig: &Rig) {
    rig.block_on(async {
        let errors = [
            Command::new("true").spawn().err(),
            UnixStream::from_fd(std::os::unix::net::UnixStream::pair().unwrap().0).err(),
            UnixStream::pair().unwrap().0.try_clone_fd().err(),
            fs::read("/dev/urandom").await.err(),
            Simulator::current().unwrap().raise(Signal::Usr1).err(),
        ];
        assert_eq!(errors.map(|error| error.map(|error| error.kind())), [Some(ErrorKind::Unsupported); 5]);
        assert!(Simulator::current().unwrap().unsupported().unwrap().contains("child processes"));
    });
    assert_eq!(rig.build().block_on(async { sleep(Duration::MAX).await }).unwrap_err().kind(), ErrorKind::Deadlock);
}
