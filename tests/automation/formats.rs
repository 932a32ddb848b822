//! Every stored format has a frozen sample in `fixtures/automations/v1`, which every release must open.

use std::path::{Path, PathBuf};

use jev_pilot::automation::Store;
use jev_pilot::automation::replay::Learned;
use jev_pilot::screen::Role;

use crate::home::{FIXTURES, Home};
use crate::replay::{asking, assert_done, nobody, run};
use crate::scene::{Scene, button, field, status};

const RUN: &str = "20260102-150000-0000a1";
const EACH: [&str; 6] = ["run", "register.toml", "--each", "people.csv", "--dry-run", "--sandbox"];

fn sample(name: &str) -> String {
    std::fs::read_to_string(Path::new(FIXTURES).join(name)).unwrap()
}

/// A home with the sample automation, and one of its stored files.
fn with_stored(name: &str, text: &str) -> (Home, Store) {
    let home = Home::new();
    home.file("people.csv", sample("people.csv"));
    let store = Store::within(&home.state(), &home.file("register.toml", sample("v1/register.toml")));
    home.file(store.path(name), text);
    (home, store)
}

fn journal(home: &Home, id: &str, text: &str) -> PathBuf {
    home.file(format!("state/runs/{id}/journal.jsonl"), text)
}

#[tokio::test]
async fn learned_steps_still_replay_and_go_with_their_goal() {
    let (_home, store) = with_stored("learned.json", &sample("v1/learned.json"));
    let labels = ["Name", "Email", "Phone", "City", "Postcode"];
    let names = labels.map(str::to_lowercase);
    let mut request = asking("", &names.each_ref().map(|name| (name.as_str(), name.as_str())));
    request.goals = labels.iter().zip(&names).map(|(label, name)| format!("set {label} to {{{name}}}")).collect();
    request.goals.push("click Save".into());
    let controls = labels.map(|label| field(label, "")).into_iter().chain([button("Save"), status("Ready")]);
    let scene = Scene::new(controls.collect(), |world, what| {
        if what == "press Save" {
            world
                .root
                .children
                .iter_mut()
                .filter(|node| node.role == Role::TextField)
                .for_each(|node| node.value = None);
            world.say("Records: 41");
        }
    });
    assert_done(run(&scene, &request, &mut Learned::load(&store, &request).unwrap(), nobody()).await);
    assert_eq!(scene.received().len(), 6);
    request.goals.pop();
    assert!(Learned::load(&store, &request).unwrap().lessons.is_empty());
}

#[test]
fn a_ledger_still_knows_its_rows_after_they_are_moved_and_widened() {
    let (home, _) = with_stored("ledger.jsonl", &(sample("v1/ledger.jsonl") + "{\"content\":\"half a li"));
    let states =
        || home.run(&EACH).ok().iter().filter_map(|line| line["state"].as_str().map(str::to_owned)).collect::<Vec<_>>();
    assert_eq!(states(), ["done", "done", "unknown", "pending"]);
    let rows: Vec<String> = sample("people.csv").lines().map(|line| format!("note,{line}\r\n")).collect();
    home.file("people.csv", [0, 3, 1, 4, 2].map(|at| rows[at].as_str()).concat());
    assert_eq!(states(), ["unknown", "done", "pending", "done"]);
    home.run(&[&EACH[..4], &["--resolve", "2=retry"]].concat()).refuses(2, "Row 2 is not set aside");
    home.file("people.csv", "name\nAda Lovelace\n");
    home.run(&EACH).refuses(2, "had a column \"email\"");
}

#[test]
fn a_journal_and_a_last_result_still_open() {
    let (home, store) = with_stored("last.json", &sample("v1/last.json"));
    assert_eq!(store.last_run().unwrap().unwrap().result.actions, 6);
    let text = sample("v1/journal.jsonl");
    journal(&home, RUN, &text);
    assert_eq!(home.run(&["runs", "show", "0000a1"]).ok().len(), text.lines().count());
    assert_eq!(home.run(&["runs"]).ok()[0]["status"], "done");
    journal(&home, RUN, &text[..text.len() - 9]);
    assert_eq!(home.run(&["runs"]).ok()[0]["status"], "killed");
}

#[test]
fn a_newer_format_is_refused() {
    let newer = "{\"version\": 2}\n";
    for name in ["learned.json", "ledger.jsonl"] {
        with_stored(name, newer).0.run(&EACH).refuses(2, "format version 2");
    }
    let home = Home::new();
    journal(&home, RUN, newer);
    home.run(&["runs", "show", "last"]).refuses(2, "format version 2");
}

#[test]
fn screen_text_stays_text_in_a_report() {
    let home = Home::new();
    journal(&home, RUN, &sample("v1/journal.jsonl").replace("Name", "<script>\\\"&"));
    let page =
        std::fs::read_to_string(home.run(&["runs", "report", "last"]).ok()[0]["path"].as_str().unwrap()).unwrap();
    assert!(!page.contains("<script") && page.contains("&lt;script&gt;&quot;&amp;"));
}

#[test]
fn a_run_that_cannot_start_is_journalled_privately_and_old_runs_are_pruned() {
    let home = Home::new();
    let (old, foreign) = (journal(&home, "20200101-000000-000000", ""), home.file("state/runs/notes/mine.txt", ""));
    let result = home.run(&["--goal", "click Save", "--pid", "1"]).lines.pop().unwrap();
    let listed = home.run(&["runs"]).ok();
    assert_eq!((listed.len(), &listed[0]["id"], &listed[0]["status"]), (1, &result["run"], &result["status"]));
    assert!(!old.exists() && foreign.exists());
    let file = home.state().join(format!("runs/{}/journal.jsonl", result["run"].as_str().unwrap()));
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
}
