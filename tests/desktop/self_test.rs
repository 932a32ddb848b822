//! `doctor --self-test` on whichever calculator and text editor are installed.

use std::process::Stdio;

use serde_json::Value;

use crate::support::{Desk, until_eq};

/// Its exit code and what it printed. Scratch files go to `~/tmp`.
fn self_test(desk: &Desk, flags: &[&str]) -> (Option<i32>, String) {
    let scratch = desk.home().join("tmp");
    std::fs::create_dir_all(&scratch).unwrap();
    let mut command = desk.command(env!("CARGO_BIN_EXE_jev-pilot"));
    let output = command
        .args(["doctor", "--self-test"])
        .args(flags)
        .env("TMPDIR", scratch)
        .stdout(Stdio::piped())
        .output()
        .unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

fn scratch_files(desk: &Desk) -> usize {
    let files = std::fs::read_dir(desk.home().join("tmp")).unwrap();
    files.filter(|file| file.as_ref().unwrap().path().extension().is_some_and(|extension| extension == "txt")).count()
}

#[test]
fn every_row_passes_and_nothing_is_left_behind() {
    let desk = Desk::new();
    let user = desk.work_elsewhere();
    let (code, table) = self_test(&desk, &[]);
    assert_eq!((code, table.matches("| pass ").count()), (Some(0), 8), "{table}");
    until_eq(1, || desk.windows().len());
    assert_eq!((desk.focus_and_pointer(), scratch_files(&desk)), (user, 0));
}

#[test]
fn documents_that_the_user_has_open_stay_as_they_are() {
    let desk = Desk::new();
    let diaries = ["featherpad", "mousepad"].map(|editor| {
        let diary = desk.file(&format!("diary-{editor}.txt"), "Dear diary");
        desk.start(editor, &[diary.to_str().unwrap()]);
        diary
    });
    let titles = || {
        let mut titles: Vec<_> = desk.windows().into_iter().map(|window| window.title).collect();
        titles.sort();
        titles
    };
    until_eq(2, || titles().iter().filter(|title| title.contains("diary-")).count());
    let before = titles();
    let (code, printed) = self_test(&desk, &["--json", "--foreground"]);
    let table: Value = serde_json::from_str(&printed).unwrap();
    assert!(
        code == Some(0) && table["rows"].as_array().unwrap().iter().all(|row| row["result"] == "pass"),
        "{table:#}"
    );
    // An edited document would have a mark in its title.
    until_eq(before, titles);
    assert_eq!(diaries.map(|diary| std::fs::read_to_string(diary).unwrap()), ["Dear diary"; 2]);
}

#[test]
fn a_desktop_without_such_apps_fails_and_says_why() {
    let desk = Desk::new();
    let mut command = desk.command(env!("CARGO_BIN_EXE_jev-pilot"));
    command.args(["doctor", "--self-test"]).env("XDG_DATA_DIRS", desk.home()).stdout(Stdio::piped());
    let output = command.output().unwrap();
    let table = String::from_utf8(output.stdout).unwrap();
    assert_eq!((output.status.code(), table.matches("None is installed").count()), (Some(1), 2), "{table}");
}
