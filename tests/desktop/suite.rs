//! The goal suite of `fixtures/goals`: is the right option on offer, and in how many round trips?
//!
//! The stand-in replays picks that a model made blind, so this measures the offer and not Jev's accuracy.
//! `scripts/goals --live` asks the real service instead.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use serde::Deserialize;
use serde_json::Value;

use crate::common::stand_in::{Pick, StandIn};
use crate::support::Task;

#[derive(Deserialize)]
struct Suite {
    goal: Vec<Goal>,
}

#[derive(Deserialize)]
struct Goal {
    #[serde(flatten)]
    task: Task,
    wording: String,
    /// A bound on its requests.
    most_requests: Option<u64>,
    /// One of the eight tasks whose average cost is compared with a peer's.
    #[serde(default)]
    compared: bool,
}

#[derive(Deserialize)]
struct Picks {
    picks: BTreeMap<String, Vec<Pick>>,
}

impl Goal {
    fn run(&self, picks: &Picks, live: bool) -> Value {
        if live {
            let names = ["TYPESAFE_API_KEY", "JEV_API_KEY", "TYPESAFE_BASE_URL", "JEV_PILOT_JEV_TIMEOUT"];
            let settings: Vec<_> =
                names.into_iter().filter_map(|name| Some((name, std::env::var(name).ok()?))).collect();
            assert!(!settings.is_empty(), "a live run needs TYPESAFE_API_KEY");
            return self.task.run(&settings);
        }
        let jev = StandIn::picking(picks.picks[&self.task.name].clone());
        let result = self.task.run(&[("TYPESAFE_BASE_URL", jev.url())]);
        assert!(self.most_requests.is_none_or(|most| result["jev_calls"].as_u64().unwrap() <= most), "{result}");
        result
    }
}

#[test]
fn every_goal_is_reached_through_what_is_on_offer() {
    let suite: Suite = toml::from_str(include_str!("../../fixtures/goals/suite.toml")).unwrap();
    let picks: Picks = serde_json::from_str(include_str!("../../fixtures/goals/picks.json")).unwrap();
    let setting = |name: &str| std::env::var(name).ok();
    let (live, only) = (setting("GOALS_LIVE").is_some(), setting("GOALS_ONLY").unwrap_or_default());
    let waiting =
        Mutex::new(suite.goal.iter().filter(|goal| only.split('|').any(|name| goal.task.name.contains(name))));
    let results = Mutex::new(Vec::new());
    let next = || waiting.lock().unwrap().next();
    let work = || {
        while let Some(goal) = next() {
            let result = catch_unwind(AssertUnwindSafe(|| goal.run(&picks, live))).ok();
            results.lock().unwrap().push((goal, result));
        }
    };
    let at_once = setting("GOALS_AT_ONCE").map_or(2, |count| count.parse().unwrap());
    std::thread::scope(|scope| (0..at_once).for_each(|_| _ = scope.spawn(work)));

    let results = results.into_inner().unwrap();
    let count =
        |result: &Option<Value>, field: &str| result.as_ref().map_or(0.0, |result| result[field].as_f64().unwrap());
    println!("result  actions  requests  tokens  wording   goal");
    for (goal, result) in &results {
        let [actions, requests, tokens] = ["actions", "jev_calls", "input_tokens"].map(|field| count(result, field));
        let verdict = if result.is_some() { "pass" } else { "FAIL" };
        println!("{verdict:6}  {actions:7}  {requests:8}  {tokens:6}  {:8}  {}", goal.wording, goal.task.name);
    }
    let compared: Vec<_> = results.iter().filter(|(goal, _)| goal.compared).collect();
    let mean = |field: &str| {
        compared.iter().map(|(_, result)| count(result, field)).sum::<f64>() / compared.len().max(1) as f64
    };
    println!(
        "{} compared tasks: {:.2} requests and {:.0} tokens a task",
        compared.len(),
        mean("jev_calls"),
        mean("input_tokens")
    );

    let failed: Vec<_> =
        results.iter().filter(|(_, result)| result.is_none()).map(|(goal, _)| &goal.task.name).collect();
    assert!(failed.is_empty(), "failed: {failed:#?}");
    assert!(live || compared.len() < 8 || (mean("jev_calls") <= 3.0 && mean("input_tokens") <= 8000.0));
}
