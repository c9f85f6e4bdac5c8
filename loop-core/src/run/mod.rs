//! A loop and its run. [`turn`] decides what runs when, and [`state`] holds all that a loop owns.

pub(crate) mod config;
pub(crate) mod current;
pub(crate) mod event_loop;
pub(crate) mod exit;
pub(crate) mod lifecycle;
pub(crate) mod panic;
pub(crate) mod phase;
mod simulation;
pub(crate) mod state;
pub(crate) mod turn;
