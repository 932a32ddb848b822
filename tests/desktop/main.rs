//! Real apps on private desktops, judged from outside the product. `scripts/test` installs what these need.
#![cfg(target_os = "linux")]

mod backend;
mod self_test;
mod support;
