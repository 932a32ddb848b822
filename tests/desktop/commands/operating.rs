use serde_json::json;

use super::{In, each, text};
use crate::support::{BINARY, Desk, Run, Toolkit};

#[test]
fn a_form_is_filled_in_the_background_in_every_toolkit() {
    for toolkit in [Toolkit::Gtk3, Toolkit::Qt, Toolkit::Chromium] {
        let desk = Desk::new();
        let form = desk.form(toolkit, &["note=todo:\n"]);
        let (pid, elsewhere) = (form.pid.to_string(), desk.work_elsewhere());
        let ok = |arguments: &[&str]| desk.pilot(&[arguments, &["--pid", &pid]].concat()).assert_exit(0).result();
        let filled = ok(&["fill", "Name", "  Ada {x} "]);
        assert_eq!(
            [&filled["sent"], &filled["verified"], &filled["verification"]["exact"]],
            [&json!("yes"), &json!(true), &json!(true)]
        );
        assert!(filled["action"]["route"].is_string());
        ok(&["paste", "Email", "zoë@example.com"]);
        ok(&["type", "Note body", "buy milk", "--append"]);
        ok(&["fill", "Size", "Large"]);
        ok(&["fill", "Quantity", "7"]);
        ok(&["fill", "Send newsletter", "on"]);
        assert_eq!(ok(&["fill", "Send newsletter", "on"])["sent"], "no");
        ok(&["click", "Save"]);
        form.assert_changed(json!({
            "name": "  Ada {x} ", "email": "zoë@example.com", "note": "todo:\nbuy milk",
            "size": "Large", "quantity": 7, "newsletter": true, "saves": 1,
        }));
        assert_eq!(desk.focus_and_pointer(), elsewhere, "{toolkit:?}");
    }
}

#[test]
fn what_is_unclear_destructive_or_only_rehearsed_is_not_sent() {
    let desk = Desk::new();
    let form = desk.form(Toolkit::Gtk3, &["note=keep"]);
    let app = In(&desk, "order-form");
    assert_eq!(each(&app.exits(3, &["click", "Details"])["candidates"], "id").len(), 2);
    assert!(each(&app.exits(3, &["click", "Sve"])["candidates"], "does")[0].ends_with("button \"Save\""));
    assert_eq!(app.exits(3, &["click", "Express delivery"])["code"], "disabled");
    assert_eq!(app.exits(3, &["fill", "Size", "Huge"])["status"], "not_found");
    assert_eq!(app.exits(4, &["fill", "Password", "hunter2"])["code"], "needs_text");
    assert_eq!(app.exits(5, &["press", "Ctrl+Alt+Delete", "--allow-destructive"])["code"], "forbidden");
    assert_eq!(app.exits(4, &["hover", "Save"])["code"], "foreground_required");

    let delete = app.ok(&["find", "Delete note"]);
    let at = format!(
        "{},{}",
        delete["elements"][0]["bounds"]["x"].as_i64().unwrap() + 9,
        delete["elements"][0]["bounds"]["y"].as_i64().unwrap() + 9
    );
    let frame = text(&delete["window"]["frame"]);
    let ways: [&[&str]; 5] = [
        &["click", "Delete note"],
        &["click", "Delete note", "--dry-run"],
        &["perform", "Delete note", "click"],
        &["press", "Delete note", "Space"],
        &["click", "--at", &at, "--frame", &frame],
    ];
    for way in ways {
        assert_eq!(app.exits(4, &[way, &["--foreground"]].concat())["status"], "needs_confirmation", "{way:?}");
    }
    let writes: [&[&str]; 6] = [
        &["click", "Save"],
        &["fill", "Name", "Ada"],
        &["type", "Name", "Ada"],
        &["press", "Tab"],
        &["window", "minimize"],
        &["act", "click Save"],
    ];
    for write in writes {
        let planned = app.ok(&[write, &["--dry-run"]].concat());
        assert_eq!((&planned["status"], &planned["sent"]), (&json!("planned"), &json!("no")), "{write:?}");
    }
    form.assert_changed(json!({}));

    app.ok(&["click", "Delete note", "--allow", "Delete note"]);
    let secretly = ["fill", "--app", "order-form", "Password", "{PASS}", "--secret", "PASS"];
    let run = Run::of(desk.command(BINARY).args(secretly).env("PASS", "correct horse"));
    assert!(!run.assert_exit(0).stdout.contains("horse"));
    form.assert_changed(json!({"note": "", "deletes": 1, "password": "correct horse"}));
}

#[test]
fn menus_named_actions_and_scrolling_need_no_pointer() {
    let desk = Desk::new();
    let board = desk.board(true);
    let app = In(&desk, "stock-board");
    app.ok(&["menu", "Board > Export > As table"]);
    assert_eq!(each(&app.exits(3, &["menu", "Board > Srot"])["candidates"], "does")[0], "Board > Sort");
    app.exits(4, &["menu", "Board > Delete all"]);
    assert!(text(&app.exits(1, &["perform", "Spare", "twirl"])["message"]).contains("it has: click"));
    app.ok(&["perform", "Spare", "click"]);
    app.ok(&["fill", "Level", "80"]);
    app.ok(&["scroll", "down"]);
    let dead = app.exits(7, &["click", "Idle"]);
    assert_eq!(
        [&dead["status"], &dead["sent"], &dead["verified"]],
        [&json!("no_effect"), &json!("yes"), &json!(false)]
    );
    assert_eq!(board.heard(), ["as table", "spare", "level 80", "scroll"]);
}

#[test]
fn every_kind_of_click_reaches_the_app() {
    let desk = Desk::new();
    let board = desk.board(true);
    let app = In(&desk, "stock-board");
    let clicks: [(&[&str], &str); 5] = [
        (&["Pad", "--button", "middle"], "button 2 x1"),
        (&["Pad", "--count", "3"], "button 1 x3"),
        (&["Pad", "--button", "right"], "button 3 x1"),
        (&["Pad", "--modifiers", "shift"], "button 1 x1 with shift"),
        (&["Nuts", "--count", "2"], "open Nuts"),
    ];
    for (click, heard) in clicks {
        app.ok(&[&["click", "--foreground"], click].concat());
        board.assert_heard(heard);
    }
    app.ok(&["click", "Nuts", "--button", "right", "--foreground"]);
    app.ok(&["click", "Reorder"]);
    board.assert_heard("reorder");
}

#[test]
fn a_point_is_clicked_only_while_the_window_is_where_it_was() {
    let desk = Desk::new();
    let board = desk.board(true);
    let app = In(&desk, "stock-board");
    let pad = app.ok(&["find", "Pad"]);
    let (at, frame) =
        (format!("20,{}", pad["elements"][0]["bounds"]["y"].as_i64().unwrap() + 9), text(&pad["window"]["frame"]));
    app.exits(2, &["click", "--at", &at, "--foreground"]);
    app.exits(2, &["click", "--at", "5000,5", "--frame", &frame, "--foreground"]);
    app.ok(&["click", "--at", &at, "--frame", &frame, "--foreground"]);
    app.ok(&["window", "move", "90,120"]);
    assert_eq!(app.exits(3, &["click", "--at", &at, "--frame", &frame, "--foreground"])["code"], "stale");
    assert_eq!(board.heard(), ["button 1 x1"]);
}

#[test]
fn hover_drag_and_keys_take_the_foreground_when_allowed() {
    let desk = Desk::new();
    let board = desk.board(true);
    let app = In(&desk, "stock-board");
    app.ok(&["drag", "Level", "--by", "224,0", "--foreground"]);
    board.assert_heard("level 100");
    app.ok(&["press", "Level", "Left", "--foreground"]);
    board.assert_heard("level 99");
    app.ok(&["hover", "Hint", "--foreground"]);
    board.assert_heard("hover");
}

#[test]
fn a_document_is_typed_into_and_saved_by_its_shortcut() {
    let desk = Desk::new();
    let file = desk.file("notes.txt", "one\n");
    let app = In(&desk, "mousepad");
    assert_eq!(app.ok(&["app", "open", "notes.txt"])["verified"], true);
    app.ok(&["type", "two", "--append"]);
    app.ok(&["press", "Cmd+S"]);
    assert_eq!(std::fs::read_to_string(file).unwrap(), "one\ntwo");
}

#[test]
fn a_goal_can_double_click_open_a_context_menu_hover_and_drag() {
    let desk = Desk::new();
    let board = desk.board(true);
    let goals = [
        ("double-click Nuts", "open Nuts"),
        ("right-click Washers, then click Reorder", "reorder"),
        ("hover over Hint", "hover"),
    ];
    let pursue = |goal| _ = desk.pilot(&["--app", "stock-board", "--foreground", "--goal", goal]).assert_exit(0);
    for (goal, heard) in goals {
        pursue(goal);
        board.assert_heard(heard);
    }

    let page = "<p draggable=true>Card</p><p ondragover=event.preventDefault() ondrop=\"innerText='Got it'\">Pile</p>";
    let url = format!("file://{}", desk.file("cards.html", page).display());
    desk.pilot(&["--url", &url, "--foreground", "--goal", "drag Card to Pile", "--expect", "Got it"]).assert_exit(0);
}
