//! Chrome traces, and spans.

use phaseloop::diagnostics::Diagnostics;
use phaseloop::{Loop, Worker, next_tick, set_timeout, spawn_blocking};
use phaseloop_tests::{Rig, apply, every_backend, ms, real_backends};
use serde_json::Value;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::registry::{LookupSpan, Registry};

#[derive(Debug)]
struct Slice {
    /// The names from its thread's down to its own.
    path: String,
    track: u64,
    time: std::ops::RangeInclusive<f64>,
}

fn traced(rig: &Rig, path: &Path) -> Loop {
    rig.builder().diagnostics(Diagnostics::new().trace(path)).build().unwrap()
}

/// The slices, and each arrow as the paths of its two ends.
fn read(path: &Path) -> (Vec<Slice>, Vec<[String; 2]>) {
    let events: Vec<Value> = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let (mut slices, mut open) = (Vec::new(), HashMap::<u64, Vec<(String, f64)>>::new());
    for event in &events[1..] {
        let (track, time) = (event["tid"].as_u64().unwrap(), event["ts"].as_f64().unwrap());
        let stack = open.entry(track).or_default();
        match event["ph"].as_str().unwrap() {
            "M" => stack.push((event["args"]["name"].as_str().unwrap().into(), time)),
            "B" => stack.push((format!("{} > {}", stack.last().unwrap().0, event["name"].as_str().unwrap()), time)),
            "E" => slices.extend(stack.pop().map(|(path, began)| Slice { path, track, time: began..=time })),
            _ => {}
        }
    }
    assert!(open.values().all(|stack| stack.len() == 1) && slices.iter().all(|slice| !slice.time.is_empty()));
    let ends = |phase: &'static str| events.iter().filter(move |event| event["ph"] == phase);
    let under = |end: &Value| {
        let is_under = |slice: &&Slice| end["tid"] == slice.track && slice.time.contains(&end["ts"].as_f64().unwrap());
        slices.iter().find(is_under).map_or(String::new(), |slice| slice.path.clone())
    };
    let arrows = ends("s").zip(ends("f")).map(|(from, to)| [under(from), under(to)]).collect();
    (slices, arrows)
}

#[apply(real_backends)]
fn callbacks_jobs_and_workers_have_slices_tracks_and_arrows(rig: &Rig) {
    let (file, line) = (tempfile::NamedTempFile::new().unwrap(), line!() + 2);
    let main = || {
        set_timeout(ms(1), || {
            next_tick(|| ());
            drop(spawn_blocking(|| ()));
            Worker::<()>::spawn(drop);
        });
    };
    traced(rig, file.path()).run(main).unwrap();
    let (slices, arrows) = read(file.path());
    let at = |name: &str, offset| format!("{name} {}:{}", file!(), line + offset);
    let timer = at("timers > timer", 0);
    let expected = [
        [at("turn 0 > main > main script", 6), timer.clone()],
        [timer.clone(), at("timers > tick", 1)],
        [timer.clone(), at("phaseloop-job > job", 2)],
        [timer.clone(), at("phaseloop-worker > turn 1 > poll > callback", 3)],
    ];
    for [from, to] in expected {
        assert!(arrows.iter().any(|[a, b]| a.ends_with(&from) && b.ends_with(&to)), "{from} to {to}: {arrows:#?}");
    }
    assert_eq!(slices.iter().map(|slice| slice.track).max(), Some(3));
}

#[apply(every_backend)]
fn the_file_is_whole_during_a_callback_and_after_a_panic(rig: &Rig) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, [b'x'; 100_000]).unwrap();
    let (event_loop, path) = (traced(rig, file.path()), file.path().to_owned());
    let fail = move || {
        let events: Vec<Value> = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        std::panic::resume_unwind(Box::new(events.last().unwrap()["name"].as_str().unwrap().to_owned()));
    };
    let payload = catch_unwind(AssertUnwindSafe(|| event_loop.run(|| _ = set_timeout(ms(1), fail)))).unwrap_err();
    assert!(payload.downcast_ref::<String>().unwrap().starts_with("timer "));
    assert!(read(file.path()).0.iter().any(|slice| slice.path.contains("> timer ")));
}

#[apply(every_backend)]
fn a_file_that_cannot_be_written_and_a_zero_threshold_are_errors(rig: &Rig) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let _first = traced(rig, file.path());
    let missing = std::fs::File::create("/missing/trace.json").unwrap_err();
    let cases = [
        (
            Diagnostics::new().trace("/missing/trace.json"),
            &*format!("cannot write the trace \"/missing/trace.json\": {missing}"),
        ),
        (Diagnostics::new().trace(file.path()), "another loop is writing it"),
        (Diagnostics::new().threshold(ms(0)), "at least 1 ms"),
    ];
    for (diagnostics, cause) in cases {
        let error = rig.builder().diagnostics(diagnostics).build().unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[apply(every_backend)]
fn spans_nest_and_follow_from_the_scheduling_callback(rig: &Rig) {
    struct Recorder(std::sync::mpsc::Sender<String>);

    impl<S: tracing::Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Recorder {
        fn on_follows_from(&self, span: &tracing::Id, cause: &tracing::Id, context: Context<'_, S>) {
            let path =
                |id| Vec::from_iter(context.span_scope(id).unwrap().from_root().map(|span| span.name())).join(">");
            // A subscriber is user code, and may use the loop.
            phaseloop::set_immediate(|| ()).clear();
            self.0.send(format!("{} after {}", path(span), path(cause))).unwrap();
        }
    }

    let (sender, followed) = std::sync::mpsc::channel();
    let _default = tracing::subscriber::set_default(Registry::default().with(Recorder(sender)));
    let event_loop = rig.builder().diagnostics(Diagnostics::new().spans()).build().unwrap();
    event_loop.run(|| _ = set_timeout(ms(1), || ())).unwrap();
    assert_eq!(Vec::from_iter(followed.try_iter()), ["turn>phase>callback after turn>phase>callback"]);
}
