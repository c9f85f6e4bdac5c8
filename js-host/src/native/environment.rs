//! Environment variables: those of the process, and those that threads share.

use super::{Exports, Text};
use crate::lock;
use rquickjs::Result;
use rquickjs::convert::List;
use std::collections::BTreeMap;
use std::sync::Mutex;

/// By the thread that first shared each.
static SHARED: Mutex<BTreeMap<u32, Vec<(String, String)>>> = Mutex::new(BTreeMap::new());

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("environment", || {
        let text = |word: std::ffi::OsString| word.to_string_lossy().into_owned();
        Vec::from_iter(std::env::vars_os().map(|(name, value)| List((text(name), text(value)))))
    })?;
    exports.add("sharedVariables", |environment: u32| {
        Vec::from_iter(lock(&SHARED).entry(environment).or_default().iter().cloned().map(List))
    })?;
    exports.add("setSharedVariable", set_shared)
}

pub(super) fn forget() {
    lock(&SHARED).clear();
}

fn set_shared(environment: u32, Text(name): Text, value: Option<Text>) {
    let mut environments = lock(&SHARED);
    let variables = environments.entry(environment).or_default();
    let place = variables.iter().position(|(known, _)| *known == name);
    let old = place.map_or(variables.len()..variables.len(), |place| place..place + 1);
    variables.splice(old, value.map(|Text(value)| (name, value)));
}
