//! Generated scripts whose order Node guarantees. `prelude.js` has the functions that they call.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use std::fmt::{self, Write};

/// Functions of the prelude that take a body, and run it later. Those that are listed twice are twice as likely.
const SCHEDULERS: &[&str] = &[
    "tick",
    "tick",
    "microtask",
    "reaction",
    "afterAwaits",
    "immediate",
    "immediate",
    "immediate",
    "immediatePromise",
    "timeout(1)",
    "timeout(1)",
    "timeout(2)",
    "interval(1)",
    "interval(2)",
    "sleep(1)",
    "abortedSleep",
    "message(0)",
    "message(1)",
    "refusal",
    "closing",
    "signal",
];

/// Functions that take the number of an earlier timer, immediate or rejected promise.
const CHANGES: &[&str] = &["clear", "clear", "refresh", "unref", "ref", "reject", "handleRejection"];

/// Ways to start a later part of the script, once the loop has run dry.
const RESTARTS: &[&str] = &["atOnce", "afterStat", "afterStatPromise"];

#[derive(Clone, Debug)]
enum Action {
    Schedule(&'static str, Body),
    Change(&'static str, u8),
}

#[derive(Clone, Debug)]
struct Body {
    actions: Vec<Action>,
    throws: bool,
}

#[derive(Clone)]
pub(crate) struct Program {
    pub(crate) is_module: bool,
    handles_errors: bool,
    main: Body,
    restarts: Vec<(&'static str, Body)>,
}

fn body_of(action: impl Strategy<Value = Action>, most: usize) -> impl Strategy<Value = Body> {
    (vec(action, 0..=most), prop::bool::weighted(0.08)).prop_map(|(actions, throws)| Body { actions, throws })
}

fn action(depth: u32) -> BoxedStrategy<Action> {
    let change = (select(CHANGES), 0..6u8).prop_map(|(name, target)| Action::Change(name, target));
    let Some(depth) = depth.checked_sub(1) else { return change.boxed() };
    let body = body_of(action(depth), depth as usize + 1);
    let schedule = (select(SCHEDULERS), body).prop_map(|(name, body)| Action::Schedule(name, body));
    prop_oneof![1 => change, 4 => schedule].boxed()
}

pub(crate) fn programs() -> impl Strategy<Value = Program> {
    let restarts = vec((select(RESTARTS), body_of(action(2), 4)), 0..3);
    (any::<bool>(), prop::bool::weighted(0.85), body_of(action(3), 6), restarts)
        .prop_map(|(is_module, handles_errors, main, restarts)| Program { is_module, handles_errors, main, restarts })
}

impl Program {
    pub(crate) fn source(&self) -> String {
        format!("{}\n{self:?}", include_str!("prelude.js"))
    }
}

/// The script without its prelude, which is what a failure shows.
impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels = &mut (0..);
        writeln!(f, "// {}", if self.is_module { "An ES module" } else { "CommonJS" })?;
        if self.handles_errors {
            writeln!(f, "$.handleErrors();")?;
        }
        for (name, body) in &self.restarts {
            writeln!(f, "$.restart($.{name}, () => {{\n{}}});", body.source(name, labels, 1)?)?;
        }
        f.write_str(&self.main.source("main", labels, 0)?)
    }
}

impl Body {
    fn source(&self, name: &str, labels: &mut impl Iterator<Item = u32>, depth: usize) -> Result<String, fmt::Error> {
        let (indent, label) = ("  ".repeat(depth), labels.next().unwrap_or_default());
        let mut source = format!("{indent}$.log('{name} {label}');\n");
        for action in &self.actions {
            match action {
                Action::Change(name, target) => writeln!(source, "{indent}$.{name}({target});")?,
                Action::Schedule(name, body) => {
                    writeln!(
                        source,
                        "{indent}$.{name}(() => {{\n{}{indent}}});",
                        body.source(name, labels, depth + 1)?
                    )?;
                }
            }
        }
        if self.throws {
            writeln!(source, "{indent}throw new Error('from {label}');")?;
        }
        Ok(source)
    }
}
