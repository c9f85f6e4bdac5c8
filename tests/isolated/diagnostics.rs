//! Diagnostics that the environment switches on.

use phaseloop::{Loop, set_interval, set_timeout};
use phaseloop_tests::{in_own_process, ms, own_process_status};

#[test]
fn variables_switch_on_reports_to_standard_error() {
    let variables = [("PHASELOOP_DIAGNOSE", "20ms"), ("PHASELOOP_HOLDERS", "50ms"), ("PHASELOOP_METRICS", "1")];
    let line = line!() + 3;
    let (_, output) = own_process_status(&variables, || {
        let main = || {
            set_timeout(ms(1), || std::thread::sleep(ms(500)));
            set_timeout(ms(1000), || ());
        };
        phaseloop::run(main).unwrap();
        std::process::exit(0);
    });
    let blocked = format!("\n  by the timer from {}:{line}\n", file!());
    let held = format!("the loop is held by:\n  1 from {}:{}\n    a timeout of 1000 ms", file!(), line + 1);
    assert!(
        ["in the timers phase\n", &blocked, &held, "running again", "% busy"].iter().all(|part| output.contains(part)),
        "{output}"
    );
}

#[test]
fn a_trace_of_all_loops_survives_an_early_exit() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (status, _) = own_process_status(&[("PHASELOOP_TRACE", file.path().to_str().unwrap())], || {
        phaseloop::run(|| phaseloop::next_tick(|| ())).unwrap();
        phaseloop::run(|| _ = set_interval(ms(1), |_| std::process::exit(3))).unwrap();
    });
    let events: Vec<serde_json::Value> = serde_json::from_reader(file).unwrap();
    let has = |start| events.iter().any(|event| event["name"].as_str().is_some_and(|name| name.starts_with(start)));
    assert!(status.code() == Some(3) && has("tick ") && has("timer "));
}

#[test]
fn a_threshold_that_does_not_parse_is_an_error() {
    in_own_process(&[("PHASELOOP_DIAGNOSE", "250")], || {
        let error = Loop::new().unwrap_err().to_string();
        assert!(error.starts_with("PHASELOOP_DIAGNOSE: \"250\" is not a time such as 250ms"), "{error}");
    });
}

#[test]
fn a_loop_can_ignore_the_variables() {
    in_own_process(&[("PHASELOOP_METRICS", "1"), ("PHASELOOP_TRACE", "/")], || {
        let diagnostics = phaseloop::diagnostics::Diagnostics::new().ignore_environment();
        let event_loop = phaseloop::Builder::new().diagnostics(diagnostics).build().unwrap();
        assert!(event_loop.enter(phaseloop::diagnostics::metrics).is_none());
    });
}
