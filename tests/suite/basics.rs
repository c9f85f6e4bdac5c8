//! Twins of small Node programs. The expected lines are those that Node 24 prints.

use phaseloop::{fs, next_tick, queue_microtask, set_immediate, set_timeout};
use phaseloop_tests::{Log, Rig, apply, every_backend, ms};

#[apply(every_backend)]
fn blocked_timer(rig: &Rig) {
    let (log, elapsed) = (rig.log, rig.stopwatch());
    rig.run(|| {
        set_timeout(ms(10), move || {
            log.say(format!("the 10 ms timer sat out the whole busy loop: {}", elapsed() >= ms(500)));
        });
        rig.busy()(500);
        log.say("busy loop over");
    });
    log.expect(&["busy loop over", "the 10 ms timer sat out the whole busy loop: true"]);
}

#[apply(every_backend)]
fn four_lines(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        set_timeout(ms(0), log.says("setTimeout"));
        queue_microtask(log.says("promise"));
        next_tick(log.says("nextTick"));
        log.say("sync");
    });
    log.expect(&["sync", "nextTick", "promise", "setTimeout"]);
}

#[apply(every_backend)]
fn inside_io(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        fs::read("Cargo.toml").on_done(move |content| {
            content.unwrap();
            set_timeout(ms(0), log.says("setTimeout"));
            set_immediate(log.says("setImmediate"));
            next_tick(log.says("nextTick"));
        });
    });
    log.expect(&["nextTick", "setImmediate", "setTimeout"]);
}

#[apply(every_backend)]
fn split_work(rig: &Rig) {
    fn work(part: u32, log: Log, busy: impl Fn(u64) + 'static) {
        busy(50);
        log.say(format!("part {part} done"));
        if part < 3 {
            set_immediate(move || work(part + 1, log, busy));
        }
    }
    rig.run(|| {
        set_timeout(ms(0), rig.log.says("timer"));
        work(1, rig.log, rig.busy());
    });
    rig.log.expect(&["part 1 done", "timer", "part 2 done", "part 3 done"]);
}

#[apply(every_backend)]
fn unsplit_work(rig: &Rig) {
    rig.run(|| {
        set_timeout(ms(0), rig.log.says("timer"));
        for part in 1..=3 {
            rig.busy()(50);
            rig.log.say(format!("part {part} done"));
        }
    });
    rig.log.expect(&["part 1 done", "part 2 done", "part 3 done", "timer"]);
}

fn queue_promises_then_ticks(log: Log) {
    queue_microtask(move || {
        log.say("promise 1");
        queue_microtask(log.says("promise 2"));
    });
    next_tick(move || {
        log.say("tick 1");
        next_tick(log.says("tick from tick"));
    });
    next_tick(log.says("tick 2"));
}

#[apply(every_backend)]
fn ticks_then_promises(rig: &Rig) {
    rig.run(|| queue_promises_then_ticks(rig.log));
    rig.log.expect(&["tick 1", "tick 2", "tick from tick", "promise 1", "promise 2"]);
}

#[apply(every_backend)]
fn ticks_then_promises_esm(rig: &Rig) {
    rig.block_on(async { queue_promises_then_ticks(rig.log) });
    rig.log.expect(&["promise 1", "promise 2", "tick 1", "tick 2", "tick from tick"]);
}
