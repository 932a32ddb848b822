//! `doctor`: what is missing, and what fixes it.

use std::time::Duration;

use serde::Serialize;

use super::output::{print, print_json};
use crate::deadline::Deadline;
use crate::decide::jev::Settings;
use crate::desktop::{self, Check, Health};
use crate::pilot::{Splitter, Status};

#[derive(Serialize)]
struct Findings {
    ok: bool,
    checks: Vec<Check>,
}

/// Reads settings only: it calls no model.
fn model_checks() -> [Check; 2] {
    let decider = match Settings::from_environment() {
        Ok(Some(jev)) => Check::ok("decider", format!("Jev: {} at {}", jev.model, jev.endpoint.host())),
        Ok(None) => Check::limited(
            "decider",
            "literal only, so instructions must name their control and value",
            "set TYPESAFE_API_KEY to use Jev",
        ),
        Err(stop) => Check::missing("decider", "Jev's settings cannot be used", stop.message),
    };
    let splitter = match Splitter::from_environment() {
        Ok(Some(llm)) => Check::ok("splitting", format!("by code, then by {} at {}", llm.model, llm.endpoint.host())),
        Ok(None) => Check::ok("splitting", "by code only; JEV_PILOT_LLM_MODEL adds an LLM"),
        Err(stop) => Check::missing("splitting", "the LLM's settings cannot be used", stop.message),
    };
    [decider, splitter]
}

pub async fn run(json: bool) -> u8 {
    let mut checks = desktop::checks(&Deadline::after(Duration::from_secs(10))).await;
    checks.extend(model_checks());
    report(checks, json)
}

/// Prints checks as a table, and gives the exit code that they call for.
pub fn report(checks: Vec<Check>, json: bool) -> u8 {
    let ok = checks.iter().all(|check| check.health != Health::Missing);
    let width = checks.iter().map(|check| check.name.len()).max().unwrap_or(0);
    for check in checks.iter().filter(|_| !json) {
        let mark = match check.health {
            Health::Ok => "ok     ",
            Health::Limited => "limited",
            Health::Missing => "MISSING",
        };
        print(&format!("{mark}  {:width$}  {}", check.name, check.found));
        check.fix.iter().for_each(|fix| print(&format!("{:indent$}fix: {fix}", "", indent = width + 11)));
    }
    if json {
        print_json(&Findings { ok, checks });
    }
    if ok { Status::Done } else { Status::Blocked }.exit_code()
}
