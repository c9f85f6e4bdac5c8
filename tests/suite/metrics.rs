//! A loop's figures.

use phaseloop::diagnostics::{Diagnostics, Metrics, metrics, take_metrics};
use phaseloop::{Loop, Phase, next_tick, set_immediate, set_timeout, spawn_blocking};
use phaseloop_tests::{Rig, Variant, apply, every_backend, ms, named_backends};
use std::sync::mpsc;

fn measured(rig: &Rig) -> Loop {
    rig.builder().job_threads(1).diagnostics(Diagnostics::new().metrics()).build().unwrap()
}

#[apply(every_backend)]
fn time_callbacks_delay_and_utilisation_are_counted(rig: &Rig) {
    let (event_loop, busy) = (measured(rig), rig.busy());
    let main = || {
        set_immediate(move || {
            next_tick(move || busy(10));
            set_timeout(ms(70), move || busy(30));
        });
    };
    event_loop.run(main).unwrap();
    let figures = event_loop.enter(take_metrics).unwrap();
    let of = |figures: &Metrics, phase| figures.phases.iter().find(|it| it.phase == phase).cloned().unwrap();
    let (check, timers) = (of(&figures, Phase::Check), of(&figures, Phase::Timers));
    assert_eq!([of(&figures, Phase::Main).callbacks, check.callbacks, timers.callbacks], [1, 2, 1]);
    assert!(check.time >= ms(10) && timers.time >= ms(30) && figures.delay.max() >= ms(28), "{figures}");
    assert!(figures.delay.count() >= 99 && figures.utilisation() <= 1.0, "{figures}");
    if rig.variant == Variant::Sim {
        assert!((0.39..0.41).contains(&figures.utilisation()), "{figures}");
        assert!(figures.delay.percentile(55.0).is_zero() && figures.delay.percentile(90.0) > ms(15), "{figures}");
    }
    assert_eq!(of(&event_loop.enter(metrics).unwrap(), Phase::Timers).callbacks, 0);
    rig.run(|| assert!(metrics().is_none()));
}

#[apply(named_backends)]
fn the_pools_queue_and_times_are_counted(rig: &Rig) {
    let main = async {
        let ((release, released), (start, started)) = (mpsc::channel(), mpsc::channel());
        let first = spawn_blocking(move || (start.send(()), released.recv()));
        started.recv().unwrap();
        let (second, cancelled) = (spawn_blocking(|| ()), spawn_blocking(|| ()));
        assert_eq!(metrics().unwrap().pool.queue_depth, 2);
        cancelled.cancel();
        phaseloop::sleep(ms(20)).await;
        release.send(()).unwrap();
        _ = futures::join!(first, second);
        metrics().unwrap().pool
    };
    let pool = measured(rig).block_on(main).unwrap();
    assert_eq!((pool.queue_depth, pool.deepest_queue, pool.time_running.count()), (0, 2, 2));
    assert!(pool.time_queued.max() >= ms(20) && pool.time_running.max() >= ms(20), "{pool:?}");
}
