//! Real apps on private desktops, judged from outside the product. `scripts/test` installs what these need.
#![cfg(target_os = "linux")]

mod automations;
mod backend;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod faults;
mod phrasings;
mod sandbox;
mod self_test;
mod soak;
mod suite;
mod support;
mod tasks;
