//! `doctor --self-test`: operates a calculator and a scratch document, and prints what worked.

mod trial;

use std::time::Duration;

use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::console::Console;
use super::output::{print, print_json};
use crate::control::Control;
use crate::deadline::Deadline;
use crate::desktop::Venue;
use crate::pilot::{Request, Status};
use crate::screen::words::one_line;

const STEP_LIMIT: Duration = Duration::from_secs(45);

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Mark {
    Pass,
    Skip,
    Fail,
}

#[derive(Serialize)]
struct Row {
    check: &'static str,
    result: Mark,
    ms: u64,
    detail: String,
}

#[derive(Serialize)]
struct Table {
    ok: bool,
    version: &'static str,
    system: String,
    rows: Vec<Row>,
}

pub async fn run(venue: Venue, foreground: bool, json: bool, cancel: CancellationToken) -> u8 {
    let rows = async {
        let deadline = &Deadline::new(STEP_LIMIT, cancel.clone());
        let rules = Request { foreground, ..Request::default() }.rules().await;
        let control = Control::new(venue.open(deadline).await?, rules);
        let rows = trial::run(&control, &cancel).await;
        control.desktop().close().await;
        rows
    };
    let rows = match rows.await {
        Ok(rows) => rows,
        Err(stop) => return Console::new(json).finish(&stop.into()),
    };
    let ok = rows.iter().all(|row| row.result != Mark::Fail);
    let kernel = rustix::system::uname();
    let system = [kernel.sysname(), kernel.release(), kernel.machine()].map(|part| part.to_string_lossy()).join(" ");
    let table = Table { ok, version: env!("CARGO_PKG_VERSION"), system, rows };
    if json {
        print_json(&table)
    } else {
        print(&table.markdown())
    }
    let status = if ok { Status::Done } else { Status::Failed };
    if cancel.is_cancelled() { Status::Interrupted } else { status }.exit_code()
}

impl Table {
    fn markdown(&self) -> String {
        let width = self.rows.iter().map(|row| row.check.len()).max().unwrap_or(0);
        let mut text = format!("jev-pilot {} on {}\n\n", self.version, self.system);
        text +=
            &format!("| {:width$} | Result |    ms | Detail |\n|-{:-<width$}-|--------|------:|--------|", "Check", "");
        for Row { check, result, ms, detail } in &self.rows {
            let result = match result {
                Mark::Pass => "pass",
                Mark::Skip => "skip",
                Mark::Fail => "FAIL",
            };
            text += &format!("\n| {check:width$} | {result:6} | {ms:5} | {} |", one_line(detail).replace('|', "\\|"));
        }
        text
    }
}
