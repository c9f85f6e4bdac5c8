//! Choosing a backend, and the builder's checks.

use phaseloop::{Backend, Builder, Loop};
use phaseloop_tests::{Rig, Variant, apply, every_backend, in_own_process};
use std::io::ErrorKind;

const KQUEUE: &str = if cfg!(target_os = "linux") { "polling" } else { "kqueue" };

#[apply(every_backend)]
fn a_loop_knows_its_backend(rig: &Rig) {
    let name = match rig.variant {
        Variant::Epoll => "epoll",
        Variant::IoUring | Variant::TinyRings => "io_uring",
        Variant::Kqueue | Variant::FakeKqueue => KQUEUE,
        Variant::Iocp => "iocp",
        Variant::Sim => "sim",
    };
    let event_loop = Builder::new().backend(rig.backend()).build().unwrap();
    assert_eq!(event_loop.backend_name(), name);
    assert_eq!(event_loop.block_on(async { phaseloop::backend_name() }).unwrap(), name);
    assert!(event_loop.passed_over().is_empty());
}

#[test]
fn names_parse_in_any_letter_case() {
    let names = [("EPOLL", Backend::Epoll), ("iouring", Backend::IoUring), ("IO_uring\r", Backend::IoUring)];
    for (name, backend) in names {
        assert_eq!(name.parse::<Backend>().unwrap(), backend);
    }
    for name in ["", "auto", "sim", "polling"] {
        assert_eq!(name.parse::<Backend>().unwrap_err().kind(), ErrorKind::InvalidInput);
    }
}

#[test]
fn the_variable_replaces_auto_but_not_a_named_backend() {
    let (value, name) = if cfg!(windows) { ("IOCP", "iocp") } else { ("KQueue", KQUEUE) };
    in_own_process(&[("PHASELOOP_BACKEND", value)], || {
        assert_eq!(Loop::new().unwrap().backend_name(), name);
        assert_eq!(Builder::new().backend(Backend::Sim).build().unwrap().backend_name(), "sim");
    });
}

#[test]
fn an_unknown_name_lists_the_valid_ones() {
    in_own_process(&[("PHASELOOP_BACKEND", "select")], || {
        assert_eq!(
            phaseloop::run(|| unreachable!()).unwrap_err().to_string(),
            "PHASELOOP_BACKEND: \"select\" is not a backend; the valid names are epoll, iouring (or io_uring), kqueue and iocp"
        );
    });
}

#[test]
fn a_setting_of_zero_is_refused_by_name() {
    let builder = || Builder::new().backend(Backend::Sim);
    let settings = [
        ("job_threads", builder().job_threads(0)),
        ("file_threads", builder().file_threads(0)),
        ("accepts_per_turn", builder().accepts_per_turn(0)),
        ("reads_per_turn", builder().reads_per_turn(0)),
        ("high_water_mark", builder().high_water_mark(0)),
        ("task_budget", builder().task_budget(0)),
    ];
    for (name, builder) in settings {
        assert_eq!(builder.build().unwrap_err().to_string(), format!("`{name}` must be at least 1"));
    }
}
