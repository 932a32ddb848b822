//! Runs `fixtures/tasks.toml`, which explains its fields.

use std::collections::BTreeMap;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::common::contract::Request;
use crate::common::stand_in::{Answers, Pick, StandIn, answer, flat};
use crate::support::{BINARY, Desk, Run, Toolkit, until_eq};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Task {
    name: String,
    form: Option<Toolkit>,
    initial: Vec<String>,
    start: Vec<String>,
    files: BTreeMap<String, String>,
    args: Vec<String>,
    goals: Vec<String>,
    picks: Vec<Pick>,
    stand_in: Manner,
    exit: i32,
    reasons: Vec<Value>,
    changed: Map<String, Value>,
    printed: Option<String>,
    saved: BTreeMap<String, String>,
    shows: Option<String>,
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

impl Task {
    fn run(&self, through_jev: bool) {
        let desk = Desk::new();
        self.files.iter().for_each(|(name, content)| _ = desk.file(name, content));
        let printed = desk.file("printed", "");
        let form =
            self.form.map(|toolkit| desk.form(toolkit, &self.initial.iter().map(String::as_str).collect::<Vec<_>>()));
        let started = self.start.split_first().map(|(program, arguments)| {
            desk.start_command(desk.command(program).args(arguments).stdout(fs::File::create(&printed).unwrap()))
        });
        let pid = started.or(form.as_ref().map(|form| form.pid));
        let user = desk.work_elsewhere();

        let mut command = desk.command(BINARY);
        command.arg("--json").args(&self.args).args(self.goals.iter().flat_map(|goal| ["--goal", goal]));
        if let Some(pid) = pid.filter(|_| self.args.is_empty()) {
            command.args(["--pid", &pid.to_string()]);
        }
        let (picks, manner) = (self.picks.clone(), self.stand_in);
        let jev = through_jev.then(|| StandIn::answering(move |request| answers(&picks, manner, request)));
        if let Some(jev) = &jev {
            command.env("TYPESAFE_BASE_URL", jev.url()).env("TYPESAFE_API_KEY", "stand-in");
        }
        let run = Run::of(&mut command);

        let result = run.assert_exit(self.exit).result();
        assert!(self.exit == 0 || (self.reasons.contains(&result["reason"]) && result["actions"] == 0), "{result}");
        assert!(self.exit != 0 || jev.is_none_or(|jev| !jev.requests().is_empty()), "Jev was never asked");
        if let Some(form) = form {
            form.assert_changed(Value::Object(self.changed.clone()));
        }
        if let Some(wanted) = &self.printed {
            until_eq(wanted.as_str(), || fs::read_to_string(&printed).unwrap());
        }
        for (name, wanted) in &self.saved {
            assert_eq!(&fs::read_to_string(desk.home().join(name)).unwrap(), wanted);
        }
        if let Some(wanted) = &self.shows {
            let app = desk.windows().into_iter().find(|window| window.id != user.0).unwrap();
            let texts: Vec<_> =
                desk.judge(app.pid).into_iter().filter(|node| node.role == "text").map(|node| node.text).collect();
            assert!(texts.iter().any(|text| text.lines().next().map(str::trim) == Some(wanted)), "{texts:?}");
        }
        assert_eq!(desk.focus_and_pointer(), user, "the user's focus or pointer moved");
    }
}

fn run_group(group: &str, through_jev: bool) {
    let groups: BTreeMap<String, Vec<Task>> = toml::from_str(include_str!("../../fixtures/tasks.toml")).unwrap();
    let tasks = groups[group].iter().filter(|task| through_jev || matches!(task.stand_in, Manner::Sure | Manner::Torn));
    let failed: Vec<_> = tasks
        .filter(|task| catch_unwind(AssertUnwindSafe(|| task.run(through_jev))).is_err())
        .map(|task| &task.name)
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
