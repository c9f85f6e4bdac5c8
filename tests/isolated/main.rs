//! Tests that change the limits of a process or count its resources. Each runs in a process of its own.

#![cfg(target_os = "linux")]

mod children;
mod costs;
mod data_path;
mod descriptors;
mod diagnostics;
mod fuse;
mod heap;
mod held_writes;
mod host_state;
mod other_kernels;
mod refusals;
mod signals;
mod watching;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

/// From now on, these system calls meet `action` on this thread and those that it starts.
fn intercept(calls: &[i64], action: SeccompAction) {
    let rules = calls.iter().map(|&call| (call, Vec::new())).collect();
    let architecture = std::env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, action, architecture).unwrap();
    seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();
}

fn fail(calls: &[i64], errno: i32) {
    intercept(calls, SeccompAction::Errno(errno as u32));
}
