//! Exploring seeds.

mod explorer;
mod faults;
mod programs;
mod races;
mod seeds;
mod service;
