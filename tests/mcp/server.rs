//! The tool list, the server's limits, and how it lives through trouble.

use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::client::{Client, reply};
use crate::common::stand_in::{Pick, StandIn};
use crate::support::{Desk, Toolkit, eventually, until};

fn names(tools: &[Value], keep: impl Fn(&Value) -> bool) -> Vec<&str> {
    tools.iter().filter(|tool| keep(&tool["annotations"])).map(|tool| tool["name"].as_str().unwrap()).collect()
}

#[test]
fn the_tool_list_is_small_and_needs_no_desktop() {
    let desk = Desk::new();
    let mut client = Client::with(&desk, &[], |server| _ = server.env_remove("DISPLAY"));
    let tools = client.tools();
    let list = json!({"tools": tools}).to_string();
    assert!(list.len() < 12_000, "{} bytes", list.len());
    assert!(["$ref", "oneOf", "anyOf"].iter().all(|keyword| !list.contains(keyword)), "{list}");
    assert_eq!(names(&tools, |hints| hints["readOnlyHint"] == true), ["observe", "extract", "snapshot", "look"]);
    assert_eq!(names(&tools, |hints| hints["destructiveHint"] == true), ["run_goal", "act", "input", "manage"]);
    let absent = client.raw("snapshot", json!({}));
    assert_eq!((&absent["isError"], &reply(&absent)["code"]), (&json!(true), &json!("no_desktop")));
}

#[test]
fn the_grouped_tools_reach_every_kind_of_command() {
    let desk = Desk::new();
    let form = desk.form(Toolkit::Gtk3, &[]);
    let mut client = Client::on(&desk, &[]);
    let window = client.done("look", json!({"command": "windows"}))["windows"][0]["windowId"].clone();
    assert!(client.done("observe", json!({"windowId": window}))["total"].as_u64() > Some(20));
    client.done("snapshot", json!({}));
    client.done("input", json!({"command": "fill", "target": "Name", "text": "Ada", "role": null}));
    assert!(
        client.done("snapshot", json!({"diff": true}))["text"]
            .as_str()
            .unwrap()
            .ends_with(r#"text_field "Name" = "Ada""#)
    );
    client.done("look", json!({"command": "wait", "target": "Name", "value": "Ada", "timeout": "1s"}));
    client.done("manage", json!({"command": "window", "action": "move", "to": "30,60"}));
    assert_eq!(client.raw("look", json!({"command": "screenshot"}))["content"][1]["mimeType"], "image/png");

    let mistakes = [
        ("input", json!({"command": "click", "target": "Save", "dry_run": true})),
        ("input", json!({"command": "click", "target": "Save", "count": "two"})),
        ("look", json!({"command": "click", "target": "Save"})),
        ("look", json!({"command": "menu", "path": "File > Save"})),
        ("look", json!({"command": "screenshot", "out": "shot.png"})),
        ("act", json!({"instruction": "click Save", "then": [{"instructions": "click Save"}]})),
    ];
    for (tool, arguments) in mistakes {
        assert_eq!(client.call(tool, arguments.clone())["code"], "invalid", "{arguments}");
    }
    form.assert_changed(json!({"name": "Ada"}));
}

#[test]
fn the_server_flags_hold_whatever_a_call_says() {
    let desk = Desk::new();
    let form = desk.form(Toolkit::Gtk3, &[]);
    let mut reader = Client::on(&desk, &["--read-only"]);
    assert_eq!(names(&reader.tools(), |_| true), ["observe", "extract", "snapshot", "look"]);
    assert!(reader.raw("act", json!({"instruction": "click Save"}))["error"].is_string());
    assert_eq!(reader.call("observe", json!({"app": "galculator"}))["code"], "app_gone");

    let mut careful = Client::on(&desk, &["--no-destructive"]);
    let id = careful.call("act", json!({"instruction": "click Delete note"}))["action"]["id"].clone();
    let attempts = [
        ("act", json!({"candidateId": id, "allowDestructive": true})),
        ("input", json!({"command": "click", "target": "Delete note", "allow": ["Delete note"]})),
        ("run_goal", json!({"app": "order-form", "goal": "click Delete note", "allow": ["Delete note"]})),
    ];
    for (tool, arguments) in attempts {
        assert_eq!(careful.call(tool, arguments)["code"], "needs_confirmation", "{tool}");
    }
    let mut usual = Client::on(&desk, &[]);
    assert_eq!(
        usual.call("act", json!({"instruction": "click Delete note", "allowDestructive": true}))["status"],
        "needs_confirmation"
    );
    form.assert_changed(json!({}));
    usual.done("act", json!({"candidateId": id, "allowDestructive": true}));
    form.assert_changed(json!({"deletes": 1}));
}

#[test]
fn writes_that_arrive_together_run_one_at_a_time() {
    let desk = Desk::new();
    let form = desk.form(Toolkit::Gtk3, &[]);
    let append =
        json!({"tool": "input", "arguments": {"command": "type", "target": "Note body", "text": "x", "append": true}});
    let waiting = json!({"tool": "look", "arguments": {"command": "wait", "target": "Note body", "value": "xxxx", "timeout": 30}});
    for result in Client::on(&desk, &[]).exchange(json!([waiting, append, append, append, append])) {
        assert_eq!(reply(&result)["status"], "done", "{result}");
    }
    form.assert_changed(json!({"note": "xxxx"}));
}

#[test]
fn a_goal_reports_progress_and_stops_when_it_is_cancelled() {
    let desk = Desk::new();
    let form = desk.form(Toolkit::Gtk3, &[]);
    let goal = json!({"app": "order-form", "goal": "set Name to {who}, then click Save", "vars": {"who": "Ada"}, "read": {"who": "Name"}});
    let result = Client::on(&desk, &[]).raw("run_goal", goal);
    assert_eq!(
        result["progress"],
        json!([r#"fill text field "Name" with "Ada": done"#, r#"click button "Save": done"#])
    );
    assert_eq!((&reply(&result)["status"], &reply(&result)["outputs"]), (&json!("done"), &json!({"who": "Ada"})));

    let picks = vec![Pick::new("click", "Details").during("Details"), Pick::new("click", "Save").during("Save")];
    let jev = StandIn::delayed(picks, Duration::from_secs(2));
    let mut client = Client::with(&desk, &[], |server| _ = server.env("TYPESAFE_BASE_URL", jev.url()));
    let goal = json!({"app": "order-form", "goal": "click Details, then click Save"});
    assert!(client.exchange(json!([{"tool": "run_goal", "arguments": goal, "cancel": true}]))[0]["content"].is_null());
    // This write waits for the run to end.
    client.done("input", json!({"command": "fill", "target": "Name", "text": "Grace"}));
    form.assert_changed(json!({"name": "Grace", "saves": 1, "details": 1}));
}

#[test]
fn a_sandbox_lasts_from_call_to_call_and_ends_with_the_server() {
    let desk = Desk::new();
    let mut client = Client::on(&desk, &["--sandbox"]);
    client.done("run_goal", json!({"goal": "in galculator, compute 6*7"}));
    let read = client.done("extract", json!({"instruction": "the display"}));
    assert_eq!((read["element"]["value"].as_str().unwrap().trim(), desk.windows().len()), ("42", 0));
    drop(client);
    until("the calculator to end", || !std::path::Path::new(&format!("/proc/{}/cwd", read["window"]["pid"])).exists());
}

#[test]
fn a_browser_may_be_absent_at_first_and_go_away_and_come_back() {
    let desk = Desk::new();
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut client = Client::on(&desk, &["--cdp", &port.to_string()]);
    for name in ["First", "Second"] {
        eventually("no browser", || {
            Some(client.call("snapshot", json!({}))).filter(|reply| reply["code"] != "no_desktop").map_or(Ok(()), Err)
        });
        let page = desk.file(
            &format!("{name}.html"),
            format!("<button onclick=\"document.title=innerText='Pressed'\">{name}</button>"),
        );
        let flags = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --no-pings";
        let mut chromium = desk.command("chromium");
        chromium
            .args(flags.split(' '))
            .arg("--host-resolver-rules=MAP * ~NOTFOUND")
            .arg(format!("--remote-debugging-port={port}"));
        chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let pid =
            desk.start_command(chromium.arg(format!("--user-data-dir={}", desk.home().join(name).display())).arg(page));
        client.done("look", json!({"command": "wait", "target": name, "timeout": "30s"}));
        client.done("input", json!({"command": "click", "target": name}));
        until("the title", || desk.windows().iter().any(|window| window.title.starts_with("Pressed")));
        kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::KILL).unwrap();
    }
}

#[test]
fn memory_stays_level_and_an_idle_server_does_not_wake() {
    let desk = Desk::new();
    desk.form(Toolkit::Gtk3, &[]);
    let mut client = Client::on(&desk, &[]);
    let status = |pid: u32, field: &str| -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse().ok()).unwrap()
    };
    let mut memory_after = |rounds: usize| {
        for round in 0..rounds {
            client.done("snapshot", json!({"app": "order-form"}));
            client.done(
                "input",
                json!({"command": "fill", "app": "order-form", "target": "Name", "text": round.to_string()}),
            );
        }
        status(client.server_pid(), "RssAnon:")
    };
    let (early, late) = (memory_after(20), memory_after(40));
    assert!(late <= early + early / 10, "{early} kB, then {late} kB");

    let wakes = || status(client.server_pid(), "voluntary_ctxt_switches:");
    let before = wakes();
    std::thread::sleep(Duration::from_secs(2));
    assert!(wakes() - before < 10, "it woke {} times", wakes() - before);
}
