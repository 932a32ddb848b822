//! Runs `fixtures/tasks.toml`, which explains its fields.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::common::contract::Request;
use crate::common::stand_in::{Answers, Pick, StandIn, answer, flat};
use crate::support::Task;

#[derive(Deserialize)]
struct Listed {
    #[serde(flatten)]
    task: Task,
    #[serde(default)]
    picks: Vec<Pick>,
    #[serde(default)]
    stand_in: Manner,
}

/// How the stand-in answers the question of which control to use.
#[derive(Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Manner {
    #[default]
    Sure,
    /// Evenly between the options that fit its pick.
    Torn,
    Flat,
    Unoffered,
}

fn answers(picks: &[Pick], manner: Manner, request: &Request) -> Answers {
    let mut answers = answer(picks, request);
    for (id, given) in answers.iter_mut().filter(|(id, _)| id.starts_with("target_")) {
        let options = request.options(id);
        let fits = |text: &Value| text.as_str().is_some_and(|text| text.split('"').nth(1) == Some(&picks[0].target));
        match manner {
            Manner::Sure => {}
            Manner::Torn => {
                given["probabilities"] =
                    options.iter().map(|(name, text)| (*name, if fits(text) { 0.49 } else { 0.0 })).collect()
            }
            Manner::Flat => *given = flat(request, id),
            Manner::Unoffered => {
                *given = json!({"type": "choice", "choice": "launch", "confidence": 1, "probabilities": {"launch": 1}})
            }
        }
    }
    answers
}

impl Listed {
    fn run(&self, through_jev: bool) {
        let (picks, manner) = (self.picks.clone(), self.stand_in);
        let jev = through_jev.then(|| StandIn::answering(move |request| answers(&picks, manner, request)));
        self.task.run(&jev.iter().map(|jev| ("TYPESAFE_BASE_URL", jev.url())).collect::<Vec<_>>());
        assert!(self.task.exit != 0 || jev.is_none_or(|jev| !jev.requests().is_empty()), "Jev was never asked");
    }
}

fn run_group(group: &str, through_jev: bool) {
    let groups: BTreeMap<String, Vec<Listed>> = toml::from_str(include_str!("../../fixtures/tasks.toml")).unwrap();
    let tasks = groups[group].iter().filter(|task| through_jev || matches!(task.stand_in, Manner::Sure | Manner::Torn));
    let failed: Vec<_> = tasks
        .filter(|task| catch_unwind(AssertUnwindSafe(|| task.run(through_jev))).is_err())
        .map(|task| &task.task.name)
        .collect();
    assert!(failed.is_empty(), "failed: {failed:#?}");
}

macro_rules! groups {
    ($($group:ident),*) => {$(
        mod $group {
            #[test]
            fn literal() {
                super::run_group(stringify!($group), false);
            }

            #[test]
            fn through_jev() {
                super::run_group(stringify!($group), true);
            }
        }
    )*};
}

groups!(forms, calculators, editors, toolkits, refusals);
