//! The runtime inside a Rust program.

use crate::rig::save;
use phaseloop::Loop;
use phaseloop_js::{Error, Runtime, Script};
use std::convert::Infallible;
use std::time::Duration;

fn runtime() -> Runtime {
    Runtime::new()
        .modules(["events"])
        .function("name", |()| Ok::<_, Infallible>("Zoë"))
        .function("divide", |(left, right): (i32, i32)| left.checked_div(right).ok_or("by zero"))
        .async_function("later", |(text,): (String,)| async {
            phaseloop::sleep(Duration::from_millis(1)).await;
            if text.is_empty() { Err("it is empty") } else { Ok(text) }
        })
}

#[test]
fn each_kind_of_script_gives_its_result_on_one_loop() {
    let result = "Promise.all([name(), divide(7, 2), later('x'), later('').catch(String)]).then(String)";
    let (_dir, file) = save("main.mjs", format!("import 'events'; export default await {result};"));
    let event_loop = Loop::new().unwrap();
    let texts =
        [Script::commonjs(format!("module.exports = {result}")), Script::module(format!("export default {result}"))];
    for script in texts.into_iter().chain([Script::file(file)]) {
        assert_eq!(runtime().run::<String>(&event_loop, script).unwrap(), "Zoë,3,x,Error: it is empty");
    }
}

#[test]
fn each_way_of_failing_is_an_error_that_names_the_cause() {
    let cases = [
        ("divide(1, 0)", "Error: by zero"),
        ("divide('1')", "wrong arguments"),
        ("require('fs')", "does not offer 'node:fs'"),
        ("let = ;", "SyntaxError"),
        ("(function f() { f(); })()", "RangeError"),
        ("module.exports = 1; setTimeout(() => { throw new URIError('late'); })", "URIError: late"),
        ("process.exit(3)", "ended with code 3"),
        ("module.exports = new Promise(() => {})", "ended with code 0"),
        ("module.exports = 'text'", "does not fit"),
    ];
    for (source, cause) in cases {
        let error: Error = runtime().run::<u8>(&Loop::new().unwrap(), Script::commonjs(source)).unwrap_err();
        assert!(error.to_string().contains(cause), "{source}: {error}");
    }
}
