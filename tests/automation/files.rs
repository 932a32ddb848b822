//! Automation files and the secrets file, as people write them.

use serde_json::json;

use crate::home::{Home, utf16};

const DRY: [&str; 3] = ["run", "a.toml", "--dry-run"];

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let home = Home::new();
    let text = "sandbox = true\ngoal = [\"set Größe to {n}\", \"\"\"\nclick Save\"\"\"]\n[vars]\nn = 7\n";
    let windows = text.replace('\n', "\r\n");
    let legacy = encoding_rs::WINDOWS_1252.encode(&windows).0.into_owned();
    for bytes in [text.into(), format!("\u{feff}{windows}").into_bytes(), utf16(&windows), legacy] {
        home.file("a.toml", bytes);
        assert_eq!(home.run(&DRY).ok()[0]["instructions"], json!(["set Größe to {n}", "click Save"]));
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    let home = Home::new();
    for (line, words) in [
        ("sandbx = true", "line 2: there is no key \"sandbx\". The nearest is \"sandbox\""),
        ("max_step = 3", "The nearest is \"max_steps\""),
        ("timeout = 'soon'", "line 2: invalid value 'soon'"),
        ("sandbox = 'yes'", "line 2: sandbox is true or false"),
        ("app = “Notes”", "Use straight quotes"),
        ("schedule = '0 9 * *'", "line 2: \"0 9 * *\" is no schedule"),
        ("schedule = '0 9 31 2 *'", "never comes"),
        ("[vars]\na = 'b'\nsandbox = true", "line 4: sandbox is a key"),
        ("future = 1\nversion = 2", "format version 2"),
    ] {
        home.file("a.toml", format!("goal = 'click Save'\n{line}\n"));
        home.run(&DRY).refuses(2, words);
    }
    home.file("a.toml", "app = 'Notes'");
    home.run(&DRY).refuses(2, "has no goal");
}

#[test]
fn save_leaves_an_existing_file_alone_and_writes_none_for_a_failure() {
    let home = Home::new();
    let kept = home.file("a.toml", "mine");
    home.run(&["--goal", "click Save", "--save", "a.toml"]).refuses(2, "exists");
    assert_eq!(std::fs::read_to_string(kept).unwrap(), "mine");
    assert_ne!(home.run(&["--goal", "click Save", "--pid", "1", "--save", "b.toml"]).code, 0);
    assert!(!home.path().join("b.toml").exists());
}

#[test]
fn a_secrets_file_from_windows_is_read() {
    let home = Home::new();
    home.file("a.toml", "goal = 'set Password to {PIN}'\nsecrets = ['PIN']\nsandbox = true");
    home.run(&DRY).refuses(2, "PIN has no value");
    home.with_mode(".config/jev-pilot/secrets.toml", utf16("# mine\r\nPIN = \"0042\"\r\n"), 0o600);
    home.run(&DRY).ok();
}
