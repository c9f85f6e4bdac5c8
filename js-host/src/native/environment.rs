//! Environment variables: those of the process, and those that threads share.

use super::{Exports, Family, Text};
use crate::lock;
use rquickjs::Result;
use rquickjs::convert::List;
use std::collections::BTreeMap;
use std::sync::Mutex;

/// By the thread that first shared each.
pub(super) type Shared = Mutex<BTreeMap<u32, Vec<(String, String)>>>;

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("environment", || {
        let text = |word: std::ffi::OsString| word.to_string_lossy().into_owned();
        Vec::from_iter(std::env::vars_os().map(|(name, value)| List((text(name), text(value)))))
    })?;
    exports.add("sharedVariables", |environment: u32| {
        let family = Family::current();
        Vec::from_iter(lock(&family.environments).entry(environment).or_default().iter().cloned().map(List))
    })?;
    exports.add("setSharedVariable", set_shared)
}

fn set_shared(environment: u32, Text(name): Text, value: Option<Text>) {
    let family = Family::current();
    let mut environments = lock(&family.environments);
    let variables = environments.entry(environment).or_default();
    let place = variables.iter().position(|(known, _)| *known == name);
    let old = place.map_or(variables.len()..variables.len(), |place| place..place + 1);
    variables.splice(old, value.map(|Text(value)| (name, value)));
}
