use serde_json::json;

use super::{In, each, text};
use crate::support::{BINARY, Desk, Run, Toolkit};

#[test]
fn apps_windows_and_snapshots_show_what_is_there() {
    let desk = Desk::new();
    let form = desk.form(Toolkit::Gtk3, &["name=Ada \u{1b}[2J"]);
    let app = In(&desk, "order-form");
    assert_eq!(desk.pilot(&["apps"]).assert_exit(0).result()["apps"][0]["pid"], form.pid);
    assert_eq!(each(&desk.pilot(&["windows"]).result()["windows"], "title"), ["Order form"]);

    let whole = text(&app.ok(&["snapshot"])["text"]);
    for seen in
        desk.judge(form.pid).iter().filter(|seen| matches!(seen.role.as_str(), "push button" | "check box" | "label"))
    {
        assert!(whole.contains(seen.name.trim_end_matches('…')), "{seen:?} is not in\n{whole}");
    }
    let short = app.ok(&["snapshot", "--budget", "200"]);
    assert!(text(&short["text"]).len() <= 200 && short["omitted"].as_u64() > Some(8), "{short}");
    assert!(text(&app.ok(&["snapshot", "--all"])["text"]).contains("option \"Large\""));

    let ready = app.id("Ready");
    app.ok(&["click", "Save"]);
    let diff = text(&app.ok(&["snapshot", "--diff"])["text"]);
    assert!(
        diff.lines().count() == 2 && diff.contains("text \"Saved (1)\"") && diff.ends_with(&format!("- {ready}")),
        "{diff}"
    );
    assert_eq!(app.ok(&["snapshot", "--diff"])["text"], "");

    // JSON when piped, and text without escape codes for people.
    assert_eq!(Run::of(desk.command(BINARY).arg("snapshot")).result()["status"], "done");
    let human = Run::of(desk.command(BINARY).args(["snapshot", "--human"])).stdout;
    assert!(human.starts_with("order-form \"Order form\"") && !human.contains('\u{1b}'), "{human}");
}

#[test]
fn find_menu_and_wait_read_without_sending() {
    let desk = Desk::new();
    let board = desk.board(true);
    let app = In(&desk, "stock-board");
    assert_eq!(each(&app.ok(&["find", "nut", "--role", "row"])["elements"], "label"), ["Nuts 25"]);
    assert!(each(&app.exits(3, &["find", "Cuont"])["candidates"], "does")[0].ends_with("button \"Count\""));
    let paths = ["Board > Sort", "Board > Export > As text", "Board > Export > As table", "Board > Delete all"];
    assert_eq!(each(&app.ok(&["menu"])["items"], "path"), paths);
    app.ok(&["wait", "Level", "--value", "50"]);
    app.ok(&["wait", "Total", "--value", "72"]);
    assert_eq!(app.exits(6, &["wait", "Level", "--value", "51", "--timeout", "200ms"])["code"], "out_of_time");
    app.exits(6, &["wait", "Spare", "--gone", "--timeout", "200ms"]);
    assert!(board.heard().is_empty());

    app.ok(&["click", "Count"]);
    assert_eq!(each(&app.ok(&["wait", "counted"])["elements"], "label"), ["All counted"]);
    std::thread::scope(|scope| {
        scope.spawn(|| app.ok(&["wait", "Spare", "--gone", "--timeout", "30s"]));
        board.restock();
    });
}

#[test]
fn an_id_works_in_the_next_process_until_its_control_or_row_changes() {
    let desk = Desk::new();
    let (board, form) = (desk.board(true), desk.form(Toolkit::Gtk3, &[]));
    let app = In(&desk, "stock-board");
    let (spare, bolts, nuts) = (app.id("Spare"), app.id("Bolts 40"), app.id("Nuts 25"));
    // With two apps open, the id alone says which is meant.
    desk.pilot(&["click", &spare]).assert_exit(0);
    board.assert_heard("spare");

    board.restock();
    for stale in [&spare, &bolts] {
        let refused = app.exits(3, &["click", stale, "--count", "2", "--foreground"]);
        assert_eq!((&refused["status"], &refused["code"]), (&json!("not_found"), &json!("stale")));
    }
    assert_eq!(board.heard(), ["spare", "restock"]);
    app.ok(&["click", &nuts]);
    form.assert_changed(json!({}));
}

#[test]
fn a_denied_app_is_neither_read_nor_pictured() {
    let desk = Desk::new();
    desk.form(Toolkit::Gtk3, &[]);
    let app = In(&desk, "order-form");
    let save = app.id("\"Save\"");
    for command in ["windows", "snapshot", "find", "menu", "observe", "screenshot", "ocr"] {
        assert_eq!(app.exits(5, &[command, "--deny-app", "order-form"])["code"], "denied_app");
    }
    assert_eq!(desk.pilot(&["windows", "--deny-app", "order-form"]).result()["windows"], json!([]));
    desk.pilot(&["click", &save, "--deny-app", "order-form"]).assert_exit(3);
}

#[test]
fn commands_work_in_a_sandbox_and_on_a_page() {
    let desk = Desk::new();
    let keypad = desk.pilot(&["find", "--sandbox", "--app", "galculator", "sqrt"]).assert_exit(0).result();
    assert_eq!(keypad["window"]["app"], "galculator");
    let page = desk.file("page.html", "<title>Tea</title><label>Cups <input value=2></label>");
    let filled =
        desk.pilot(&["fill", "--url", &format!("file://{}", page.display()), "Cups", "3"]).assert_exit(0).result();
    assert_eq!(filled["change"]["fields_changed"], json!([r#"text field "Cups" went from "2" to "3""#]));
    assert_eq!(desk.windows(), []);
}

#[test]
fn every_command_has_an_example_in_its_help() {
    let help = |command: &[&str]| Run::of(std::process::Command::new(BINARY).args(command).arg("--help")).stdout;
    let overview = help(&[]);
    let listed = overview.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(commands.len() > 24, "{commands:?}");
    for command in commands.into_iter().filter(|command| !["", "help"].contains(command)) {
        assert!(help(&[command]).contains(&format!("  jev-pilot {command}")), "{command}");
    }
}
