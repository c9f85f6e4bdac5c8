//! The runtime inside a Rust program.

use crate::rig::save;
use phaseloop::Loop;
use phaseloop_js::{CodeCache, Error, Runtime, Script};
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

#[test]
fn a_program_gets_its_arguments_and_gives_its_exit_code() {
    let script = Script::commonjs("process.exitCode = divide(+process.argv[2], process.execArgv.length)");
    let runtime = runtime().options(["--no-warnings", "--unhandled-rejections=warn"]);
    assert_eq!(runtime.run_program(&Loop::new().unwrap(), script.arguments(["10"])).unwrap(), 5);
}

#[test]
fn a_cache_compiles_each_file_once_and_again_when_it_has_changed() {
    let (dir, main) = save("main.mjs", "import { all } from './first.mjs'; export default all();");
    let write = |name, source: &str| std::fs::write(dir.path().join(name), source).unwrap();
    write(
        "first.mjs",
        "export * from './second.mjs'; export { default as data } from './data.json' with { type: 'json' };",
    );
    let second = "import { data } from './first.mjs'; import old from './old.cjs'; export const all = () => data + old";
    write("second.mjs", second);
    write("data.json", "1");
    write("old.cjs", "module.exports = 2");
    let cache = CodeCache::new();
    let run = || Runtime::new().code_cache(cache.clone()).run::<u8>(&Loop::new().unwrap(), Script::file(&main));
    let first = (run().unwrap(), cache.compiled());
    assert_eq!((first.0, run().unwrap(), cache.compiled()), (3, 3, first.1));
    write("second.mjs", &format!("{second} + 4"));
    assert_eq!((run().unwrap(), cache.compiled()), (7, first.1 + 1));
    write("second.mjs", "let = ;");
    assert!(run().unwrap_err().to_string().contains("second.mjs:1"));
}

#[test]
fn two_scripts_in_one_process_share_no_threads() {
    let source = "module.exports = new (require('worker_threads').Worker)('', { eval: true }).threadId";
    for _ in 0..2 {
        assert_eq!(Runtime::new().run::<u8>(&Loop::new().unwrap(), Script::commonjs(source)).unwrap(), 1);
    }
}

#[test]
fn an_import_that_fails_in_a_cycle_fails_the_same_way_with_a_cache() {
    let attempts = "['first', 'second', 'typed'].map((name) => import(`./${name}.mjs`).catch((error) => error.code ?? error.name))";
    let (dir, main) = save("main.mjs", format!("export default String(await Promise.all({attempts}));"));
    let write = |name, source: &str| std::fs::write(dir.path().join(name), source).unwrap();
    write("first.mjs", "import './second.mjs'; import './missing.mjs';");
    write("second.mjs", "import './first.mjs'; import './broken.mjs';");
    write("broken.mjs", "let = ;");
    write("typed.mjs", "import './data.json' with { type: 'json' }; await import('./data.json');");
    write("data.json", "1");
    let [plain, cached] = [Runtime::new(), Runtime::new().code_cache(CodeCache::new())]
        .map(|runtime| runtime.run::<String>(&Loop::new().unwrap(), Script::file(&main)).unwrap());
    assert!(plain.starts_with("SyntaxError,") && plain.ends_with(",ERR_IMPORT_ATTRIBUTE_MISSING"), "{plain}");
    assert_eq!(cached, plain);
}
