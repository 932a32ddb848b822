use jev_pilot::desktop::Picture;
use serde_json::{Value, json};

use super::{In, each, text};
use crate::support::{BINARY, Desk, Run, Toolkit};

fn picture(result: &Value) -> Picture {
    Picture::from_png(&std::fs::read(text(&result["path"])).unwrap()).unwrap()
}

#[test]
fn a_screenshot_has_marks_on_request_and_never_shows_a_secret() {
    let desk = Desk::new();
    desk.form(Toolkit::Gtk3, &["name=marmalade", "email=Visible words"]);
    let app = In(&desk, "order-form");
    let out = desk.home().join("shot.png").display().to_string();
    let read_back = || desk.output("tesseract", &[&out, "stdout", "--psm", "11"]);
    let plain = app.ok(&["screenshot", "--out", &out]);
    let unmarked = picture(&plain);
    assert!(text(&plain["window"]["frame"]).ends_with(&format!(",{},{}", unmarked.width, unmarked.height)));
    assert!(read_back().contains("marmalade"));

    let marked = app.ok(&["screenshot", "--marks", "--out", &out]);
    assert!(each(&marked["marks"], "element").contains(&format!("{} button \"Save\"", app.id("\"Save\""))));
    assert!(picture(&marked) != unmarked);

    let secretly = |arguments: &[&str]| {
        Run::of(desk.command(BINARY).args(arguments).args(["--secret", "JAM"]).env("JAM", "marmalade"))
    };
    secretly(&["screenshot", "--out", &out]).assert_exit(0);
    assert!(!read_back().contains("marmalade") && read_back().contains("Visible"));
    let lines = each(&secretly(&["ocr"]).assert_exit(0).result()["lines"], "text");
    assert!(lines.contains(&"Delete note".to_owned()) && !lines.concat().contains("marmalade"), "{lines:?}");
}

#[test]
fn a_blank_frame_is_reported() {
    let desk = Desk::new();
    desk.start("xterm", &["-bg", "black", "-fg", "black", "-cr", "black", "-bd", "black", "-e", "cat"]);
    let out = desk.home().join("blank.png").display().to_string();
    assert_eq!(In(&desk, "xterm").exits(7, &["screenshot", "--out", &out])["blank"], true);
}

#[test]
fn a_goal_succeeds_on_a_window_without_a_tree() {
    let desk = Desk::new();
    let board = desk.board(false);
    assert!(desk.judge(board.pid).is_empty());
    let pid = board.pid.to_string();
    let pilot = |arguments: &[&str]| desk.pilot(&[arguments, &["--pid", &pid]].concat());
    assert_eq!(pilot(&["--goal", "click Spare"]).assert_exit(4).result()["reason"], "foreground_required");
    pilot(&["--goal", "click Spare", "--foreground", "--expect", "Heard spare"]).assert_exit(0);
    pilot(&["click", "Idle", "--foreground"]).assert_exit(7);
    assert_eq!(board.heard(), ["spare"]);
    assert_eq!(pilot(&["extract", "Total"]).assert_exit(0).result()["element"]["exact"], false);
}

#[test]
fn policy_and_typing_work_from_the_picture_alone() {
    let desk = Desk::new();
    let state = desk.home().join("form.json");
    let mut form = desk.command(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/apps/form_gtk3.py"));
    let pid = desk.start_command(form.arg(&state).arg("name=Grace").env("NO_AT_BRIDGE", "1")).to_string();
    let pilot = |arguments: &[&str]| desk.pilot(&[arguments, &["--pid", &pid, "--foreground"]].concat());
    pilot(&["click", "Delete note"]).assert_exit(4);
    pilot(&["type", "two\nlines"]).assert_exit(1);
    pilot(&["type", "lamp shade"]).assert_exit(0);
    let state: Value = serde_json::from_slice(&std::fs::read(state).unwrap()).unwrap();
    assert_eq!(
        [&state["search"], &state["name"], &state["deletes"]],
        [&json!("lamp shade"), &json!("Grace"), &json!(0)]
    );
}
