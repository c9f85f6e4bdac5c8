//! `phaseloop-js`: runs a Node.js script on phaseloop and QuickJS.

fn main() -> std::process::ExitCode {
    phaseloop_js::command::main()
}
