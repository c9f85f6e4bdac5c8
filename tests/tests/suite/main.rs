//! The behaviour of the public API, on each backend.

mod backends;
mod basics;
mod examples;
mod files;
mod handles;
mod immediates;
mod jobs;
mod lifecycle;
mod listeners;
mod panics;
mod remote;
mod simulator;
mod stream_callbacks;
mod stream_futures;
mod tasks;
mod timers;
