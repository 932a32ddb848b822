use serde_json::{Value, json};

use super::{In, each, text};
use crate::common::stand_in::{Pick, StandIn, choice, noul};
use crate::support::{BINARY, Desk, Run, Toolkit};

fn with_jev(desk: &Desk, jev: &StandIn, arguments: &[&str]) -> Run {
    Run::of(desk.command(BINARY).args(arguments).env("TYPESAFE_BASE_URL", jev.url()))
}

fn id_of(candidates: &Value, does: &str) -> String {
    let found = candidates.as_array().unwrap().iter().find(|candidate| candidate["does"] == does);
    text(&found.unwrap_or_else(|| panic!("no {does} in {candidates}"))["id"])
}

#[test]
fn observe_gives_candidates_that_act_takes_by_id() {
    let desk = Desk::new();
    let form = desk.form(Toolkit::Gtk3, &["note=keep"]);
    let app = In(&desk, "order-form");
    let seen = app.ok(&["observe"]);
    assert_eq!(seen["screenText"], json!(["Ready"]));
    assert!(seen["fields"].as_array().unwrap().contains(&json!({"role": "pop_up", "label": "Size", "value": "Small"})));
    app.ok(&["act", "--candidate-id", &id_of(&seen["candidates"], r#"fill text field "Name""#), "--text", " Ada"]);
    assert_eq!(each(&app.ok(&["observe", "the save button"])["candidates"], "does")[0], r#"click button "Save""#);

    let unsure = app.exits(3, &["act", "click Details"]);
    assert_eq!(unsure["status"], "ambiguous");
    app.ok(&["act", "click Details", "--candidate-id", &each(&unsure["candidates"], "id")[1]]);
    app.exits(2, &["act", "click Save", "--text", "unused"]);
    assert_eq!(app.exits(3, &["act", "--candidate-id", "e000000000000"])["status"], "not_found");
    assert_eq!(app.exits(4, &["act", "set Email"])["code"], "needs_text");

    // Leave to destroy counts only for a candidate that the caller has seen.
    let held = app.exits(4, &["act", "click Delete note", "--allow-destructive"]);
    form.assert_changed(json!({"name": " Ada", "details": 1}));
    app.ok(&["act", "click Delete note", "--allow-destructive", "--candidate-id", &text(&held["action"]["id"])]);
    form.assert_changed(json!({"name": " Ada", "details": 1, "note": "", "deletes": 1}));
}

#[test]
fn a_chain_stops_at_the_first_step_that_fails() {
    let desk = Desk::new();
    let form = desk.form(Toolkit::Gtk3, &[]);
    let app = In(&desk, "order-form");
    let stopped =
        app.exits(3, &["act", "Name field", "--text", "click Save", "--then", "click Launch", "--then", "click Save"]);
    assert_eq!(each(&stopped["steps"], "status"), ["done", "not_found"]);
    assert_eq!((&stopped["skipped"], &stopped["sent"]), (&json!(1), &json!("yes")));
    app.exits(2, &[&["act", "click Save"][..], &["--then", "click Save"].repeat(13)].concat());
    form.assert_changed(json!({"name": "click Save"}));

    let opened = app.ok(&["act", "click Export"]);
    app.ok(&["act", "--candidate-id", &id_of(&opened["newCandidates"], r#"click button "Continue""#)]);
    form.assert_changed(json!({"name": "click Save", "exports": 1}));
}

#[test]
fn act_holds_modifiers_and_drags() {
    let desk = Desk::new();
    let board = desk.board(true);
    let app = In(&desk, "stock-board");
    app.ok(&["act", "drag Level", "--drag-to", "-224,0", "--foreground"]);
    board.assert_heard("level 0");
    app.ok(&["act", "double-click Pad", "--modifiers", "shift", "--foreground"]);
    board.assert_heard("button 1 x2 with shift");
}

#[test]
fn a_chain_costs_one_request_through_look_ahead() {
    let desk = Desk::new();
    let form = desk.form(Toolkit::Gtk3, &[]);
    let jev = StandIn::picking(vec![
        Pick::new("fill", "Name").during("who"),
        Pick::new("fill", "Email").during("address"),
        Pick::new("choose", "Large").during("biggest"),
        Pick::new("click", "Save").during("store"),
    ]);
    let address = r#"{"instruction": "give the address", "text": "ada@example.com"}"#;
    let chain = [
        "act",
        "say who orders",
        "--text",
        " Ada ",
        "--then",
        address,
        "--then",
        "take the biggest",
        "--then",
        "store it",
    ];
    let result = with_jev(&desk, &jev, &chain).assert_exit(0).result();
    form.assert_changed(json!({"name": " Ada ", "email": "ada@example.com", "size": "Large", "saves": 1}));
    assert_eq!((jev.requests().len(), &result["jev"]["calls"]), (1, &json!(1)));

    let ranked = with_jev(&desk, &jev, &["observe", "store it"]).assert_exit(0).result();
    assert_eq!(ranked["candidates"][0]["does"], r#"click button "Save""#);
    assert!(ranked["pNone"].as_f64() < Some(0.2), "{ranked}");
}

#[test]
fn extract_reads_a_value_or_a_table_with_either_decider() {
    let desk = Desk::new();
    desk.board(true);
    let app = In(&desk, "stock-board");
    let rows = json!([["Bolts", "40"], ["Nuts", "25"], ["Washers", "7"]]);
    assert_eq!(app.ok(&["extract", "what is the total?"])["element"]["value"], "72");
    assert_eq!(app.ok(&["extract", "Level"])["element"]["value"], "50");
    assert_eq!(app.ok(&["extract", "the rows of the stock table"])["element"]["rows"], rows);
    for absent in ["the price", "the prices table", "Ready"] {
        assert_eq!(app.exits(3, &["extract", absent])["status"], "not_found");
    }

    let answering = |p: f64| {
        StandIn::answering(move |request| {
            let answers =
                [("target_read", choice(request, "target_read", "stock_table", p)), ("fits_read", noul(0.95))];
            answers.into_iter().map(|(id, answer)| (id.to_owned(), answer)).collect()
        })
    };
    let asked = ["extract", "what is in store"];
    assert_eq!(with_jev(&desk, &answering(0.9), &asked).assert_exit(0).result()["element"]["rows"], rows);
    assert_eq!(with_jev(&desk, &answering(0.4), &asked).assert_exit(3).result()["status"], "ambiguous");
}

#[test]
fn guard_clears_a_step_only_when_nothing_speaks_against_it() {
    let desk = Desk::new();
    let form = desk.form(Toolkit::Gtk3, &["name=Ada"]);
    let app = In(&desk, "order-form");
    assert_eq!(app.ok(&["guard", "Save", "--goal", r#"save the order for "Ada""#])["decision"], "proceed");
    assert_eq!(app.exits(3, &["guard", "Save", "--goal", r#"save the order for "Grace""#])["decision"], "retype_input");
    assert_eq!(
        app.exits(3, &["guard", "Delete note", "--goal", r#"save the order for "Ada""#])["decision"],
        "ask_user"
    );

    for (doubted, code, decision) in
        [("", 0, "proceed"), ("wrong_target", 3, "switch_target"), ("blocked", 3, "ask_user")]
    {
        let jev = StandIn::answering(move |request| {
            request.questions.keys().map(|id| (id.clone(), noul(if id == doubted { 0.9 } else { 0.05 }))).collect()
        });
        let run = with_jev(&desk, &jev, &["guard", "Delete note", "--goal", "get rid of the note"]);
        assert_eq!(run.assert_exit(code).result()["decision"], decision);
        assert_eq!(jev.requests()[0].lines("irreversible"), [r#"click button "Delete note""#]);
    }
    form.assert_changed(json!({}));
}

#[test]
fn text_goes_to_the_only_field_and_a_sheet_is_read_without_its_blanks() {
    let desk = Desk::new();
    let notes = desk.file("notes.txt", "");
    In(&desk, "mousepad").ok(&["act", "--open", "notes.txt", "type", "--text", "hi", "--then", "save"]);
    assert_eq!(std::fs::read_to_string(notes).unwrap(), "hi");

    desk.file("parts.slk", "ID;P\nC;X1;Y1;K\"Item\"\nC;X2;Y1;K\"Count\"\nC;X1;Y2;K\"Bolts\"\nC;X2;Y2;K40\nE\n");
    let sheet = In(&desk, "LibreOffice Calc").ok(&["extract", "--open", "parts.slk", "the table"]);
    assert_eq!(sheet["element"]["rows"], json!([["Item", "Count"], ["Bolts", "40"]]));
}
