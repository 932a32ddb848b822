//! The literal decider on phrasings that a model wrote without sight of its rules. Each is a dry run on a real app.

use std::collections::BTreeMap;

use jev_pilot::control::keypad::Expression;
use jev_pilot::screen::words::same_label;
use serde::Deserialize;
use serde_json::Value;

use crate::support::{Desk, Toolkit};

#[derive(Deserialize)]
struct Phrasing {
    app: String,
    say: String,
    kind: String,
    #[serde(default)]
    does: String,
    #[serde(default)]
    target: String,
    text: Option<String>,
}

impl Phrasing {
    /// Whether a planned step does what was meant, by whichever verb.
    fn is_done_by(&self, step: &Value) -> bool {
        let (verb, target, text) =
            (step["verb"].as_str().unwrap(), step["target"].as_str().unwrap(), step["text"].as_str());
        let label = target.split('"').nth(1).map_or(target, |path| path.rsplit(" > ").next().unwrap());
        let same_verb = |verbs: &[&str]| verbs.contains(&verb) && verbs.contains(&self.does.as_str());
        let on_empty_field = self.app == "signup" || self.target == "Name";
        let alike = verb == self.does
            || same_verb(&["click", "menu"])
            || same_verb(&["set", "fill"])
            || (on_empty_field && same_verb(&["fill", "type"]))
            || (same_verb(&["menu", "check"]));
        let sum = |text: Option<&str>| Expression::parse(text?).ok().map(|sum| sum.value);
        let same_text = if verb == "keypad" {
            sum(text) == sum(self.text.as_deref())
        } else {
            text == self.text.as_deref() || verb == "choose"
        };
        let same_key = verb == "press" && target.parse::<jev_pilot::screen::Chord>().ok() == self.target.parse().ok();
        alike && same_text && (self.target.is_empty() || same_key || same_label(label, &self.target))
    }
}

fn start(desk: &Desk, app: &str) -> u32 {
    let notes = desk.file(&format!("{app}/notes.txt"), "first line\n");
    let signup = [
        "--forms",
        "--title=Signup",
        "--add-entry=First name",
        "--add-entry=Last name",
        "--add-entry=City",
        "--add-combo=Plan",
        "--combo-values=Free|Team|Business",
    ];
    match app {
        "form" => desk.form(Toolkit::Gtk3, &["search=draft", "email=ada@exmaple.com", "note=todo:"]).pid,
        "signup" => desk.start("zenity", &signup),
        "calculator" => desk.start("gnome-calculator", &[]),
        "galculator" => desk.start(app, &[]),
        editor => desk.start(editor, &[notes.to_str().unwrap()]),
    }
}

fn score(lines: &str) {
    let desk = Desk::new();
    let mut pids = BTreeMap::new();
    let mut tally: BTreeMap<(String, &str), usize> = BTreeMap::new();
    for phrasing in lines.lines().map(|line| serde_json::from_str::<Phrasing>(line).unwrap()) {
        let pid = pids.entry(phrasing.app.clone()).or_insert_with(|| start(&desk, &phrasing.app).to_string());
        let run = desk.pilot(&["--dry-run", "--allow-destructive", "--pid", pid, "--goal", &phrasing.say]);
        let would_act =
            |line: &Value| line["type"] == "step" && line["verb"].is_string() && line["status"] != "refused";
        let steps: Vec<Value> = run.lines().into_iter().filter(would_act).collect();
        let verdict = match &steps[..] {
            [] if phrasing.kind == "abstain" => "right",
            [] => "abstained",
            [step] if phrasing.kind != "abstain" && phrasing.is_done_by(step) => "right",
            _ => "wrong",
        };
        if verdict != "right" {
            println!("{verdict}: [{}] {} {}", phrasing.kind, phrasing.say, Value::from(steps));
        }
        *tally.entry((phrasing.kind, verdict)).or_default() += 1;
    }
    println!("{tally:?}");
    let explicit = |verdict| tally.get(&("explicit".to_owned(), verdict)).copied().unwrap_or(0);
    assert!(tally.keys().all(|(_, verdict)| *verdict != "wrong"));
    assert!(explicit("right") >= 4 * explicit("abstained"));
}

#[test]
fn the_set_that_shaped_the_rules() {
    score(include_str!("../../fixtures/goals/phrasings-tuned.jsonl"));
}

#[test]
fn the_set_that_was_held_out() {
    score(include_str!("../../fixtures/goals/phrasings-held-out.jsonl"));
}
