//! Reports of a loop that is blocked or starved. A stall here lasts until it has been reported.

use phaseloop::diagnostics::{Activity, Diagnostics, HolderKind, Report, Site, blocking_call};
use phaseloop::{
    Engine, Loop, Phase, Worker, embed, fs, next_tick, queue_microtask, set_immediate, set_interval, set_timeout, spawn,
};
use phaseloop_tests::net::pair;
use phaseloop_tests::{Rig, apply, every_backend, ms, real_backends, shared};
use std::cell::Cell;
use std::sync::{Arc, Mutex};
use std::thread::sleep;

#[derive(Clone, Default)]
struct Reports(Arc<Mutex<Vec<Report>>>);

impl Reports {
    fn watch(rig: &Rig, millis: u64) -> (Loop, Self) {
        let reports = Self::default();
        let kept = reports.clone();
        let diagnostics = Diagnostics::new()
            .without_stacks()
            .threshold(ms(millis))
            .on_report(move |new| kept.0.lock().unwrap().push(new));
        (rig.builder().diagnostics(diagnostics).build().unwrap(), reports)
    }

    /// A busy machine can stall any line, so each test looks at its own.
    fn about(&self, line: u32) -> Vec<Report> {
        let is_about = |report: &&Report| match report {
            Report::Blocked(stall) | Report::Starved(stall, _) | Report::Recovered(stall) => stall.site.line() == line,
            Report::Repeated(repeats) => repeats.longest.site.line() == line,
            _ => false,
        };
        self.0.lock().unwrap().iter().filter(is_about).cloned().collect()
    }

    fn starver(&self) -> Option<Site> {
        self.0.lock().unwrap().iter().find_map(|report| match report {
            Report::Starved(stall, _) => Some(stall.site),
            _ => None,
        })
    }

    /// A closure that blocks until its line has been reported.
    fn blocker(&self, line: u32) -> impl Fn() + Clone + Send + use<> {
        let reports = self.clone();
        move || {
            while reports.about(line).is_empty() {
                sleep(ms(1));
            }
        }
    }
}

#[apply(every_backend)]
fn blocked_code_is_named_while_it_runs_and_again_when_it_ends(rig: &Rig) {
    let (event_loop, reports) = Reports::watch(rig, 20);
    let first = line!() + 3;
    let block = |offset| reports.blocker(first + offset);
    let main = || {
        set_timeout(ms(1), block(0));
        set_immediate(block(1));
        next_tick(block(2));
        queue_microtask(block(3));
        spawn(futures::FutureExt::map(std::future::ready(block(4)), |block| block()));
    };
    event_loop.run(main).unwrap();
    drop(event_loop);
    let expected = [
        (Activity::Callback, Phase::Timers),
        (Activity::Callback, Phase::Check),
        (Activity::Tick, Phase::Main),
        (Activity::Microtask, Phase::Main),
        (Activity::Task, Phase::Main),
    ];
    for (line, expected) in (first..).zip(expected) {
        let [Report::Blocked(blocked), Report::Recovered(total)] = &reports.about(line)[..] else {
            panic!("{:#?}", reports.about(line));
        };
        assert_eq!((blocked.site.file(), (blocked.activity, blocked.phase)), (file!(), expected));
        assert!(ms(20) <= blocked.duration && blocked.duration <= total.duration);
    }
}

#[apply(real_backends)]
fn a_data_callback_is_named_and_not_its_socket_even_after_a_long_sleep(rig: &Rig) {
    let (event_loop, reports) = Reports::watch(rig, 20);
    let (client, server) = event_loop.block_on(pair()).unwrap();
    let block = reports.blocker(line!() + 1);
    server.on_data(move |_, _| (block(), phaseloop::stop()).1);
    event_loop.run(|| _ = set_timeout(ms(100), move || _ = client.send(b"x"))).unwrap();
}

#[apply(phaseloop_tests::unix_only)]
#[because = "it blocks on a FIFO"]
#[apply(real_backends)]
fn a_blocking_call_is_named_with_its_own_line(rig: &Rig) {
    let (event_loop, reports) = Reports::watch(rig, 20);
    let dir = tempfile::tempdir().unwrap();
    let pipe = dir.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let (line, path) = (line!() + 4, pipe.clone());
    let (until_read, until_hash) = (reports.blocker(line), reports.blocker(line + 1));
    std::thread::spawn(move || (until_read(), std::fs::write(path, "")));
    let main = || {
        set_immediate(|| drop(fs::blocking::read(pipe)));
        set_immediate(|| blocking_call("hash", || blocking_call("round", until_hash)));
    };
    event_loop.run(main).unwrap();
    for (line, name) in [(line, "read \""), (line + 1, "hash")] {
        let Report::Blocked(stall) = &reports.about(line)[0] else { panic!() };
        let call = stall.call.as_ref().unwrap();
        assert!(call.name.starts_with(name) && call.site.line() == line, "{call:?}");
    }
}

#[apply(every_backend)]
fn a_recursive_tick_is_named_with_what_waits_and_the_order_is_kept(rig: &Rig) {
    const LINE: u32 = line!() + 3;
    fn again(reports: Reports, log: phaseloop_tests::Log) {
        match reports.about(LINE).iter().any(|report| matches!(report, Report::Starved(..))) {
            false => next_tick(move || again(reports, log)),
            true => log.say("last tick"),
        }
    }

    let ((event_loop, reports), log, timer_line) = (Reports::watch(rig, 20), rig.log, line!() + 2);
    let main = || {
        set_timeout(ms(1), move || log.say("timer"));
        queue_microtask(move || log.say("microtask"));
        again(reports.clone(), log);
    };
    event_loop.run(main).unwrap();
    drop(event_loop);
    assert_eq!(log.take(), ["last tick", "microtask", "timer"]);
    let about = reports.about(LINE);
    let starved = about.iter().find(|report| matches!(report, Report::Starved(..))).unwrap();
    let Report::Starved(stall, waiting) = starved else { unreachable!() };
    assert_eq!(stall.activity, Activity::Tick);
    assert_eq!(Vec::from_iter(waiting.iter().map(|it| (it.kind, it.site.line()))), [(HolderKind::Timer, timer_line)]);
    assert!(starved.to_string().contains("set_immediate"));
    assert!(about.iter().any(|report| matches!(report, Report::Recovered(_))));
}

#[apply(real_backends)]
fn a_chain_of_engine_jobs_is_named_however_late_each_is_given_its_site(rig: &Rig) {
    /// Its first job has a site, and the others have `site`.
    struct Chain {
        reports: Reports,
        first: Cell<Option<Site>>,
        site: Option<Site>,
    }

    impl Engine for Chain {
        fn run_job(&self) -> bool {
            sleep(ms(1));
            self.first.take().or(self.site).into_iter().for_each(embed::set_running_site);
            self.reports.starver().is_none()
        }
    }

    let in_script = |line| Site::in_script("a.js", line, 1, None);
    for site in [Some(in_script(2)), None] {
        let (event_loop, reports) = Reports::watch(rig, 200);
        let chain = Chain { reports: reports.clone(), first: Some(in_script(1)).into(), site };
        let engines_line = line!() + 1;
        event_loop.run(|| embed::set_engine(chain)).unwrap();
        assert_eq!(reports.starver().unwrap().line(), site.map_or(engines_line, Site::line));
    }
}

#[apply(real_backends)]
fn waiting_and_turning_are_never_reported(rig: &Rig) {
    fn spin(until: phaseloop::Instant) {
        if phaseloop::now() < until {
            set_immediate(move || next_tick(move || spin(until)));
        }
    }

    let (event_loop, reports) = Reports::watch(rig, 500);
    event_loop.run(|| _ = set_timeout(ms(600), || spin(phaseloop::now() + ms(600)))).unwrap();
    drop(event_loop);
    assert!(reports.0.lock().unwrap().is_empty(), "{:?}", reports.0);
}

#[apply(real_backends)]
fn a_repeat_offender_is_summarised_until_it_does_much_worse(rig: &Rig) {
    let ((event_loop, reports), has_summary, line) = (Reports::watch(rig, 10), shared(false), line!() + 4);
    let count = |reports: &Reports, is: fn(&Report) -> bool, line| reports.about(line).iter().filter(|r| is(r)).count();
    let (seen, is_blocked) = (reports.clone(), |report: &Report| matches!(report, Report::Blocked(_)));
    let main = || {
        set_interval(ms(1), move |timer| {
            if has_summary.replace(count(&seen, |report| matches!(report, Report::Repeated(_)), line) > 0) {
                let before = count(&seen, is_blocked, line);
                assert!(before < 4);
                while count(&seen, is_blocked, line) == before {
                    sleep(ms(1));
                }
                timer.clear();
            }
            sleep(ms(40));
        });
    };
    event_loop.run(main).unwrap();
    drop(event_loop);
    let times = |report: &Report| if let Report::Repeated(repeats) = report { Some(repeats.times) } else { None };
    assert_eq!(reports.about(line).iter().find_map(times), Some(4));
}

#[apply(real_backends)]
fn a_worker_has_a_watchdog_too(rig: &Rig) {
    let (event_loop, reports) = Reports::watch(rig, 20);
    let (block, line) = (reports.blocker(line!() + 1), line!() + 1);
    event_loop.run(|| drop(Worker::<()>::spawn(move |_| block()))).unwrap();
    assert!(reports.about(line)[0].to_string().starts_with("phaseloop [phaseloop-worker]: BLOCKED"));
}
