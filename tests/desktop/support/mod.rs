//! What every desktop test uses. All of it blocks, and works in plain and in async tests.
//!
//! ```text
//! let desk = Desk::new();
//! let form = desk.form(Toolkit::Gtk3, &["note=todo:\n"]);
//! desk.pilot(&["--app", "order-form", "--goal", "click Save"]).assert_exit(0);
//! form.assert_changed(json!({"saves": 1}));
//! ```

mod board;
mod desk;
mod driver;
mod form;
mod judge;
mod run;
mod task;
mod trouble;

use std::fmt::Debug;
use std::time::{Duration, Instant};

pub use desk::Desk;
pub use driver::Driver;
pub use form::{Form, Toolkit};
use jev_pilot::deadline::Deadline;
pub use run::{BINARY, Run};
pub use task::Task;
pub use trouble::{Trouble, signal};

pub use crate::common::stand_in::block_on;

/// Generous, because tests share their cores. Only a failing test waits this long.
const LIMIT: Duration = Duration::from_secs(40);

pub fn deadline() -> Deadline {
    Deadline::after(LIMIT)
}

/// Looks until `look` gives `Ok`, and fails with what it saw last.
#[track_caller]
pub fn eventually<T, E: Debug>(what: &str, mut look: impl FnMut() -> Result<T, E>) -> T {
    let start = Instant::now();
    loop {
        match look() {
            Ok(value) => return value,
            Err(seen) if start.elapsed() > LIMIT => panic!("gave up waiting for {what}; last saw {seen:#?}"),
            Err(_) => std::thread::sleep(Duration::from_millis(40)),
        }
    }
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(what, || holds().then_some(()).ok_or("that it did not hold"));
}

#[track_caller]
pub fn until_eq<T: PartialEq<W> + Debug, W: Debug>(wanted: W, mut look: impl FnMut() -> T) {
    eventually(&format!("{wanted:?}"), || match look() {
        seen if seen == wanted => Ok(()),
        seen => Err(seen),
    });
}
