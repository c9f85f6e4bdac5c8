//! phaseloop as a guest of calloop, on one thread that sleeps when there is nothing to do:
//! `cargo run --example inside_calloop`.

#[cfg(not(unix))]
fn main() -> Result<(), &'static str> {
    Err("calloop waits for a descriptor, which needs Unix")
}

#[cfg(unix)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use calloop::generic::Generic;
    use calloop::timer::{TimeoutAction, Timer};
    use calloop::{EventLoop, Interest, Mode, PostAction};
    use phaseloop::{Loop, Wait, fs, next_tick, set_timeout};
    use std::cell::Cell;
    use std::rc::Rc;
    use std::time::Duration;

    let (mut host, guest) = (EventLoop::<Loop>::try_new()?, &mut Loop::new()?);
    let is_done = Rc::new(Cell::new(false));

    // Waking the host is all that the descriptor is for. The turn follows below.
    let wake_up = Generic::new(guest.wait_fd()?, Interest::READ, Mode::Level);
    host.handle().insert_source(wake_up, |_, _, _| Ok(PostAction::Continue))?;

    let finished = is_done.clone();
    let give_work = move |_, _: &mut (), guest: &mut Loop| {
        println!("calloop's timer");
        let finished = finished.clone();
        guest.enter(|| {
            next_tick(|| println!("phaseloop's tick"));
            set_timeout(Duration::from_millis(100), move || {
                println!("phaseloop's timer");
                fs::metadata(".").on_done(move |_| {
                    println!("phaseloop's file call");
                    finished.set(true);
                });
            });
        });
        TimeoutAction::Drop
    };
    host.handle().insert_source(Timer::from_duration(Duration::from_millis(100)), give_work).map_err(|e| e.error)?;

    let mut wake_ups = 0;
    while !is_done.get() {
        host.dispatch(guest.prepare_wait()?.timeout(), guest)?;
        guest.turn(Wait::No)?;
        wake_ups += 1;
    }
    println!("the thread woke {wake_ups} times");
    Ok(())
}
