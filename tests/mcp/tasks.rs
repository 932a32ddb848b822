//! beans-picker's eight tasks, in at most two calls each.

use serde_json::{Value, json};

use crate::client::Client;
use crate::common::stand_in::{Pick, StandIn};
use crate::support::{Desk, Toolkit};

struct Task {
    initial: &'static [&'static str],
    act: Value,
    /// What the stand-in answers in Jev's place.
    picks: Vec<Pick>,
    changes: Value,
}

fn form_tasks() -> [Task; 5] {
    let pick = |verb, target| Pick::new(verb, target).during(target);
    [
        Task {
            initial: &[],
            act: json!({"instruction": "set the Name field", "text": "  Grace Hopper "}),
            picks: vec![pick("fill", "Name")],
            changes: json!({"name": "  Grace Hopper "}),
        },
        Task {
            initial: &["note=todo:\n"],
            act: json!({"instruction": "append to the Note body", "text": "buy milk"}),
            picks: vec![pick("append", "Note body")],
            changes: json!({"note": "todo:\nbuy milk"}),
        },
        Task {
            initial: &[],
            act: json!({"instruction": "choose in Size", "text": "Large", "then": [{"instruction": "click Save"}]}),
            picks: vec![Pick::new("choose", "Large").during("Size"), pick("click", "Save")],
            changes: json!({"size": "Large", "saves": 1}),
        },
        Task {
            initial: &["search=draft", "note=Meeting at 3pm"],
            act: json!({"instruction": "click Clear search"}),
            picks: vec![pick("click", "Clear search")],
            changes: json!({"search": ""}),
        },
        Task {
            initial: &["email=ada@exmaple.com"],
            act: json!({"instruction": "replace the Email", "text": "ada@example.com", "then": [{"instruction": "tick Send newsletter"}]}),
            picks: vec![pick("fill", "Email"), pick("check", "Send newsletter")],
            changes: json!({"email": "ada@example.com", "newsletter": true}),
        },
    ]
}

#[test]
fn the_five_form_tasks_take_one_call_each_without_a_key() {
    let desk = Desk::new();
    let mut client = Client::on(&desk, &[]);
    for Task { initial, mut act, changes, .. } in form_tasks() {
        let form = desk.form(Toolkit::Gtk3, initial);
        act["pid"] = form.pid.into();
        client.done("act", act);
        form.assert_changed(changes);
    }
}

#[test]
fn the_five_form_tasks_take_one_call_and_one_request_each_with_the_stand_in() {
    let desk = Desk::new();
    for Task { initial, mut act, picks, changes } in form_tasks() {
        let (form, jev) = (desk.form(Toolkit::Gtk3, initial), StandIn::picking(picks));
        act["pid"] = form.pid.into();
        Client::with(&desk, &[], |server| _ = server.env("TYPESAFE_BASE_URL", jev.url())).done("act", act);
        form.assert_changed(changes);
        assert_eq!(jev.requests().len(), 1);
    }
}

#[test]
fn the_three_calculator_tasks_take_two_calls_each() {
    let keys = |labels: &[&str]| {
        labels.iter().map(|label| json!({"instruction": format!("click {label}")})).collect::<Vec<_>>()
    };
    let tasks = [
        (json!({"instruction": "enter on the keypad", "text": "(48 + 16) / 8"}), "8"),
        (json!({"instruction": "click 8", "then": keys(&["0", "percent", "1", "5", "equals"])}), "12"),
        (json!({"instruction": "compute 7 - 19", "then": keys(&["change sign"])}), "12"),
    ];
    for (mut act, result) in tasks {
        let desk = Desk::new();
        let mut client = Client::on(&desk, &[]);
        act["app"] = "galculator".into();
        let pid = client.done("act", act)["window"]["pid"].as_u64().unwrap() as u32;
        let read = client.done("extract", json!({"app": "galculator", "instruction": "the result"}));
        assert_eq!(read["element"]["value"].as_str().unwrap().trim(), result);
        assert!(desk.judge(pid).iter().any(|seen| seen.role == "text" && seen.text.lines().next() == Some(result)));
    }
}

#[test]
fn a_table_is_read_as_rows() {
    let desk = Desk::new();
    desk.board(true);
    let table = &Client::on(&desk, &[])
        .done("extract", json!({"app": "stock-board", "instruction": "the stock table"}))["element"];
    assert_eq!(table["columns"], json!(["Item", "Quantity"]));
    assert_eq!(table["rows"], json!([["Bolts", "40"], ["Nuts", "25"], ["Washers", "7"]]));
    assert_eq!((&table["exact"], &table["truncated"]), (&json!(true), &json!(false)));
}
