//! What several test targets share. Include it with `#[path = "../common/mod.rs"] mod common;`.
#![allow(dead_code, reason = "each test target uses its own part")]

pub mod contract;
pub mod stand_in;
