//! The portable core, the deciders and the goal loop. None of this needs a desktop.

#[path = "../common/mod.rs"]
mod common;
mod effects;
mod goal_loop;
mod jev_client;
mod llm;
mod policy;
mod properties;
mod scene;
mod snapshots;
