//! A goal on a real app, with its set-up and how it is judged. `fixtures/tasks.toml` explains the fields.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{BINARY, Desk, Run, Toolkit, until, until_eq};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Task {
    pub name: String,
    form: Option<Toolkit>,
    initial: Vec<String>,
    start: Vec<String>,
    files: BTreeMap<String, String>,
    args: Vec<String>,
    pub goals: Vec<String>,
    pub exit: i32,
    reasons: Vec<Value>,
    changed: Map<String, Value>,
    printed: Option<String>,
    saved: BTreeMap<String, String>,
    shows: Option<String>,
    sees: Option<String>,
    folder: Option<String>,
}

impl Task {
    /// Runs and judges it, with `settings` in jev-pilot's environment. Returns the result line.
    pub fn run(&self, settings: &[(&str, String)]) -> Value {
        let desk = Desk::new();
        self.files.iter().for_each(|(name, content)| _ = desk.file(name, content));
        let printed = desk.file("printed", "");
        let form =
            self.form.map(|toolkit| desk.form(toolkit, &self.initial.iter().map(String::as_str).collect::<Vec<_>>()));
        let started = self.start.split_first().map(|(program, arguments)| {
            desk.start_command(desk.command(program).args(arguments).stdout(fs::File::create(&printed).unwrap()))
        });
        let pid = started.or(form.as_ref().map(|form| form.pid));
        let named_in_goal = self.goals[0].to_lowercase().starts_with("in ");
        let user = desk.work_elsewhere();

        let mut command = desk.command(BINARY);
        command.arg("--json").args(&self.args).args(self.goals.iter().flat_map(|goal| ["--goal", goal]));
        if let Some(pid) = pid.filter(|_| !named_in_goal && !self.args.iter().any(|flag| flag == "--app")) {
            command.args(["--pid", &pid.to_string()]);
        }
        let run = Run::of(command.envs(settings.iter().cloned()));

        let result = run.assert_exit(self.exit).result();
        assert!(self.exit == 0 || (self.reasons.contains(&result["reason"]) && result["actions"] == 0), "{result}");
        if let Some(form) = form {
            form.assert_changed(Value::Object(self.changed.clone()));
        }
        if let Some(wanted) = &self.printed {
            until_eq(wanted.as_str(), || fs::read_to_string(&printed).unwrap());
        }
        for (name, wanted) in &self.saved {
            // An app may write a moment after its dialog has closed.
            until_eq(Some(wanted.clone()), || fs::read_to_string(desk.home().join(name)).ok());
        }
        if let Some(wanted) = &self.shows {
            let app = desk.windows().into_iter().find(|window| window.id != user.0).unwrap();
            let texts: Vec<_> =
                desk.judge(app.pid).into_iter().filter(|node| node.role == "text").map(|node| node.text).collect();
            assert!(texts.iter().any(|text| text.lines().next().map(str::trim) == Some(wanted)), "{texts:?}");
        }
        if let Some((pid, words)) = pid.zip(self.sees.as_ref()) {
            desk.until_seen(pid, words);
        }
        if let Some(name) = &self.folder {
            until("the folder", || desk.home().join(name).is_dir());
        }
        assert_eq!(desk.focus_and_pointer(), user, "the user's focus or pointer moved");
        result
    }
}
