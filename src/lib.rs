//! jev-pilot operates real apps through their accessibility trees, and proves each effect.

pub mod automation;
pub mod cli;
pub mod control;
pub mod deadline;
pub mod decide;
pub mod desktop;
pub mod mcp;
pub mod pilot;
pub mod screen;
pub mod toolbox;
