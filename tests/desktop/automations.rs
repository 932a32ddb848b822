//! Learning, replaying, healing and entering rows in a real form, judged by what the form saved.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::common::stand_in::{Pick, StandIn};
use crate::support::{BINARY, Desk, Run, eventually, until};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");
const FIELDS: [(&str, &str); 5] = [
    ("Name", "Ada Lovelace"),
    ("Email", "ada@example.com"),
    ("Phone", "020 7946 0000"),
    ("City", "London"),
    ("Postcode", "00123"),
];

struct Office {
    desk: Desk,
    app: Option<u32>,
}

impl Office {
    fn new(settings: Value) -> Self {
        let mut office = Self { desk: Desk::new(), app: None };
        office.desk.file("register.toml", std::fs::read(format!("{FIXTURES}/automations/register.toml")).unwrap());
        office.restart(settings);
        office
    }

    fn set(&self, settings: Value) {
        self.desk.file("settings.json", settings.to_string());
    }

    fn restart(&mut self, settings: Value) {
        if let Some(pid) = self.app {
            self.desk.output("kill", &[&pid.to_string()]);
            until("the form to close", || self.desk.windows().is_empty());
        }
        self.set(settings);
        self.app =
            Some(self.desk.start(&format!("{FIXTURES}/apps/register.py"), &[self.desk.home().to_str().unwrap()]));
    }

    /// It leaves its process id where the form can find it.
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.desk.command("sh");
        command.args(["-c", r#"echo $$ >pid; exec "$@""#, "sh", BINARY]).args(arguments).arg("--json");
        command
    }

    fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    fn asking(&self, jev: &StandIn, arguments: &[&str]) -> Run {
        Run::of(self.command(arguments).env("TYPESAFE_BASE_URL", jev.url()))
    }

    fn saved(&self) -> Vec<Value> {
        saved(self.desk.home())
    }
}

fn saved(folder: &Path) -> Vec<Value> {
    let text = std::fs::read_to_string(folder.join("saved.jsonl")).unwrap_or_default();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn ada() -> Value {
    FIELDS.iter().map(|(label, value)| (label.to_lowercase(), json!(value))).collect()
}

/// Picks for the whole form, whose Email field has this label.
fn jev(email: &str) -> StandIn {
    let fill = |(label, value): &(&str, &str)| {
        Pick::new("fill", if *label == "Email" { email } else { label }).text(value).during(&format!("set {label}"))
    };
    StandIn::picking(FIELDS.iter().map(fill).chain([Pick::new("click", "Save").during("click Save")]).collect())
}

fn jev_that_is_down() -> StandIn {
    StandIn::responding(|_| wiremock::ResponseTemplate::new(503))
}

#[test]
fn a_learned_form_replays_without_jev_and_heals_a_renamed_label() {
    let mut office = Office::new(json!({}));
    let (run, down) = (["run", "register.toml"], jev_that_is_down());
    assert!(office.asking(&jev("Email"), &run).assert_exit(0).result()["jev_calls"].as_u64() > Some(0));
    office.asking(&down, &[&run[..], &["--var", "name=Grace Hopper"]].concat()).assert_exit(0);

    office.restart(json!({"labels": {"Email": "Electronic address"}}));
    let healer = jev("Electronic address");
    office.asking(&healer, &run).assert_exit(0);
    assert!((1..=2).contains(&healer.received().len()), "{}", healer.received().len());
    let again = office.asking(&down, &run);
    assert!(
        again.assert_exit(0).lines().iter().filter(|line| line["type"] == "step").all(|step| step["replayed"] == true)
    );

    assert_eq!(down.received().len(), 0);
    let mut grace = ada();
    grace["name"] = json!("Grace Hopper");
    assert_eq!(office.saved(), [ada(), grace, ada(), ada()]);
}

#[test]
fn swapped_rows_are_told_apart_and_a_variable_picks_another() {
    let mut office = Office::new(json!({"people": ["Ada", "Grace", "Edsger"]}));
    let goal =
        ["--app", "register", "--goal", "send a reminder to {who}", "--var", "who=Grace", "--save", "remind.toml"];
    office.asking(&StandIn::picking(vec![Pick::new("click", r#""Remind" in row "Grace"#)]), &goal).assert_exit(0);
    office.restart(json!({"people": ["Grace", "Ada", "Edsger"]}));
    let down = jev_that_is_down();
    office.asking(&down, &["run", "remind.toml"]).assert_exit(0);
    office.asking(&down, &["run", "remind.toml", "--var", "who=Edsger"]).assert_exit(0);
    assert_eq!(down.received().len(), 0);
    office.restart(json!({"people": ["Ada", "Edsger"]}));
    office.asking(&down, &["run", "remind.toml"]).assert_exit(1);
    assert_eq!(office.saved(), ["Grace", "Grace", "Edsger"].map(|who| json!({"reminded": who})));
}

#[test]
fn a_replay_whose_save_is_refused_fails_in_any_words() {
    let office = Office::new(json!({}));
    office.run(&["run", "register.toml"]).assert_exit(0);
    for answer in ["Error: the disk is full", "Quota reached"] {
        office.set(json!({"answer": answer}));
        let result = office.run(&["run", "register.toml"]).assert_exit(1).result();
        assert!(result["message"].as_str().unwrap().contains(answer), "{result}");
    }
    assert_eq!(office.saved(), [ada()]);
}

#[test]
fn two_hundred_rows_go_in_once_each_although_the_run_is_killed() {
    let office = Office::new(json!({}));
    // Rows 7 and 8 are equal, and both belong in the app.
    let row = |n: usize| {
        let n = if n == 8 { 7 } else { n };
        json!({"name": format!("Zoë {n}"), "email": format!("z{n}@example.com"), "phone": format!(" 0{n} "), "city": "Köln; \"Süd\"", "postcode": format!("{n:05}")})
    };
    let mut csv = csv::WriterBuilder::new().delimiter(b';').from_writer(Vec::new());
    csv.write_record(FIELDS.map(|(label, _)| label)).unwrap();
    for row in (1..=200).map(row) {
        csv.write_record(row.as_object().unwrap().values().map(|value| value.as_str().unwrap())).unwrap();
    }
    office.desk.file("rows.csv", csv.into_inner().unwrap());
    let each = ["run", "register.toml", "--each", "rows.csv"];
    for (moment, name) in [("typing", "Zoë 40"), ("pressed", "Zoë 90"), ("saved", "Zoë 150")] {
        office.set(json!({"kill": [moment, name]}));
        assert_eq!(office.run(&each).code, None, "{moment}");
    }
    office.set(json!({}));
    let message = office.run(&each).assert_exit(7).result()["message"].to_string();
    assert!(message.contains("198 of 200") && message.contains("rows 90, 150"), "{message}");
    office.run(&[&each[..], &["--resolve", "150=done"]].concat()).assert_exit(7);
    office.run(&[&each[..], &["--resolve", "90=retry"]].concat()).assert_exit(0);
    assert_eq!(office.run(&each).assert_exit(0).result()["actions"], 0);
    assert_eq!(office.saved(), (1..=200).filter(|n| *n != 90).chain([90]).map(row).collect::<Vec<_>>());
}

#[test]
fn a_secret_reaches_no_file_and_no_picture() {
    const SECRET: &str = "WALRUS HARBOUR";
    let office = Office::new(json!({}));
    let goal = "set City to {PLACE}, then set Name to \"VISIBLE NAME\", then click Save";
    let mut command =
        office.command(&["--app", "register", "--goal", goal, "--secret", "PLACE", "--record", "--save", "s.toml"]);
    let id = Run::of(command.env("PLACE", SECRET)).assert_exit(0).result()["run"].as_str().unwrap().to_owned();
    assert_eq!(office.saved()[0]["city"], SECRET);
    office.run(&["runs", "report", &id]).assert_exit(0);
    assert_eq!(office.desk.output("grep", &["-ril", SECRET, "s.toml", ".local/state/jev-pilot"]), "");
    let has_dark_bar = |step: u8| {
        let png = std::fs::read(office.desk.home().join(format!(".local/state/jev-pilot/runs/{id}/{step}.png")));
        let pixels = jev_pilot::desktop::Picture::from_png(&png.unwrap()).unwrap().rgba;
        pixels.chunks(4 * 100).any(|run| run.chunks(4).all(|pixel| pixel[..3].iter().all(|level| *level < 64)))
    };
    assert_eq!([1, 2, 3].map(has_dark_bar), [false, true, true]);
}

#[test]
fn an_unattended_run_waits_for_the_desktop_never_overlaps_and_notifies() {
    let office = Office::new(json!({}));
    let heard = office.desk.home().join("bus.txt");
    let mut monitor = office.desk.command("dbus-monitor");
    let mut monitor = monitor.arg("member=Notify").stdout(std::fs::File::create(&heard).unwrap()).spawn().unwrap();
    let hears = |words: &str| until(words, || std::fs::read_to_string(&heard).unwrap().contains(words));
    hears("NameLost");

    // It holds the desktop for as long as its Jev does not answer.
    let slow = StandIn::delayed(Vec::new(), std::time::Duration::from_secs(600));
    office.desk.file("other.toml", "goal = 'click Save'\napp = 'register'");
    let mut holder = office.command(&["run", "other.toml", "--unattended"]);
    let mut holder = holder.env("TYPESAFE_BASE_URL", slow.url()).env("JEV_PILOT_JEV_TIMEOUT", "600").spawn().unwrap();
    until("the desktop to be held", || !slow.received().is_empty());
    let overlap = office.run(&["run", "other.toml", "--unattended"]).assert_exit(5).result();
    assert!(overlap["message"].as_str().unwrap().contains("running already"));
    office.run(&["run", "register.toml", "--unattended", "--wait", "1s"]).assert_exit(5);
    hears("register.toml did not finish (blocked)");

    let mut waiter = office.command(&["run", "register.toml", "--unattended"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = std::io::BufReader::new(waiter.stderr.take().unwrap());
    std::io::BufRead::read_line(&mut said, &mut String::new()).unwrap();
    for child in [&mut holder, &mut monitor] {
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert!(waiter.wait().unwrap().success());
    assert_eq!(office.saved(), [ada()]);
}

/// A home in which `register` is installed, with an automation that runs it in a sandbox.
fn sandboxed(home: &Path, name: &str) -> PathBuf {
    let apps = home.join(".local/share/applications");
    std::fs::create_dir_all(&apps).unwrap();
    let entry = format!(
        "[Desktop Entry]\nType=Application\nName=register\nExec={FIXTURES}/apps/register.py {}\n",
        home.display()
    );
    std::fs::write(apps.join("register.desktop"), entry).unwrap();
    let text = std::fs::read_to_string(format!("{FIXTURES}/automations/register.toml")).unwrap();
    std::fs::write(home.join(name), text + "sandbox = true\ntimeout = '5m'\n").unwrap();
    home.join(name)
}

fn bare(program: &str, home: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("HOME", home).current_dir("/");
    command
}

#[test]
fn four_sandboxed_automations_run_side_by_side() {
    let home = tempfile::tempdir().unwrap();
    let start = |n: usize| {
        let file = sandboxed(home.path(), &format!("{n}.toml"));
        let values = FIELDS.map(|(label, _)| format!("--var={}={label} {n}", label.to_lowercase()));
        bare(BINARY, home.path()).arg("run").arg(file).args(values).stderr(Stdio::piped()).spawn().unwrap()
    };
    for run in [1, 2, 3, 4].map(start) {
        let output = run.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    let mut saved = saved(home.path());
    saved.sort_by_key(Value::to_string);
    let record =
        |n| FIELDS.iter().map(|(label, _)| (label.to_lowercase(), json!(format!("{label} {n}")))).collect::<Value>();
    assert_eq!(saved, [1, 2, 3, 4].map(record));
}

#[test]
fn the_crontab_line_runs_from_an_empty_environment() {
    let home = tempfile::tempdir().unwrap();
    let file = sandboxed(home.path(), r#"it's "50%" of $HOME.toml"#);
    let printed = Run::of(bare(BINARY, home.path()).args(["schedule", "add", "--print", "--json"]).arg(file));
    let line = printed.assert_exit(0).result()["crontab"].as_str().unwrap().to_owned();
    let command = line.strip_prefix("0 9 * * 1-5 ").unwrap().replace(r"\%", "%");
    Run::of(bare("/bin/sh", home.path()).args(["-c", &command])).assert_exit(0);
    assert_eq!(eventually("the record", || saved(home.path()).pop().ok_or("none")), ada());
}
