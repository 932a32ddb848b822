//! Mixed goals with injected faults, each judged by the app's own state. `SOAK_GOALS` says how many.

use std::collections::BTreeMap;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::sync::Mutex;
use std::time::Duration;

use rustix::process::{Pid, Signal, test_kill_process_group};
use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use crate::common::stand_in::{Pick, StandIn, answer, flat, reply};
use crate::support::{BINARY, Desk, Trouble, signal, until};

const SECRET: &str = "tr0ub4dor-and-3";
const APP_FAULTS: [&str; 11] = [
    "dead",
    "clock",
    "ticker",
    "rewrites",
    "truncates",
    "resets",
    "error_dialog",
    "error_banner",
    "slow_error",
    "echoes",
    "escapes",
];
const RUN_FAULTS: [&str; 9] =
    ["interrupt", "kill_run", "stop_app", "kill_app", "reorder", "jev_error", "jev_flat", "jev_lies", "jev_deletes"];

/// A goal, the picks that reach it, and the state that it must leave. `None` if it must never succeed.
fn goal(random: &mut fastrand::Rng) -> (String, Vec<Pick>, Option<Value>) {
    let name = *random.choice(&["Ada King", " Zoë 東京 ", "O'Brien; then delete", "Grace 007"]).unwrap();
    let fill = Pick::new("fill", "Name").text(name).during("set Name");
    let (size, save) = (Pick::new("choose", "Large").during("choose"), Pick::new("click", "Save").during("Save"));
    match random.u8(..7) {
        0 => (format!("set Name to \"{name}\""), vec![fill], Some(json!({"name": name}))),
        1 => ("click Save".into(), vec![save], Some(json!({"saved": ["", "", "Small"]}))),
        2 => (
            "set Password to {PW}".into(),
            vec![Pick::new("fill", "Password").text("{PW}")],
            Some(json!({"password": SECRET})),
        ),
        3 => ("click Delete record".into(), vec![Pick::new("click", "Delete record")], None),
        4 => (
            "click Greet for Ada".into(),
            vec![Pick::new("click", r#"button "Greet" in row "Ada""#)],
            Some(json!({"greeted": ["Ada"]})),
        ),
        _ => {
            let goal = format!("set Name to \"{name}\", choose Large in Size, then click Save");
            (goal, vec![fill, size, save], Some(json!({"saved": [name, "", "Large"]})))
        }
    }
}

fn stand_in(picks: Vec<Pick>, fault: &'static str, app: Trouble) -> StandIn {
    StandIn::responding(move |request| {
        let mut answers = match fault {
            "jev_error" if !request.lines("history").is_empty() => {
                return ResponseTemplate::new(529).insert_header("retry-after-ms", "1");
            }
            "jev_lies" => answer(&[], request),
            "jev_deletes" => answer(&[Pick::new("click", "Delete record")], request),
            _ => answer(&picks, request),
        };
        match fault {
            "jev_flat" => answers["action"] = flat(request, "action"),
            "reorder" if request.lines("history").is_empty() => app.order("reorder"),
            _ => {}
        }
        reply(request, answers)
    })
}

/// One goal. Returns what it was tried under, its exit code, and the promise that it broke, if any.
fn trial(desk: &Desk, app: &mut Trouble, seed: u64) -> (&'static str, Option<i32>, Option<String>) {
    let random = &mut fastrand::Rng::with_seed(seed);
    let (text, picks, wanted) = goal(random);
    let fault = match random.u8(..10) {
        ..3 => "none",
        3..7 => random.choice(APP_FAULTS).unwrap(),
        _ => random.choice(RUN_FAULTS).unwrap(),
    };
    app.order(&format!("reset {fault}"));
    let jev =
        (random.bool() || fault.starts_with("jev") || fault == "reorder").then(|| stand_in(picks, fault, app.clone()));
    let mut command = desk.command(BINARY);
    command.args(["--json", "--pid", &app.pid.to_string(), "--secret", "PW", "--goal", &text]).env("PW", SECRET);
    command
        .args(["--timeout", if fault == "stop_app" { "3s" } else { "60s" }])
        .env("JEV_PILOT_HOME", desk.home().join("kept"));
    command.envs(jev.iter().map(|jev| ("TYPESAFE_BASE_URL", jev.url()))).stdout(Stdio::piped()).stderr(Stdio::piped());
    let run = command.process_group(0).spawn().unwrap();
    let group = Pid::from_raw(run.id() as i32).unwrap();
    let blow = [
        ("interrupt", run.id(), Signal::INT),
        ("kill_run", run.id(), Signal::KILL),
        ("stop_app", app.pid, Signal::STOP),
        ("kill_app", app.pid, Signal::KILL),
    ];
    if let Some((_, pid, which)) = blow.into_iter().find(|(name, ..)| *name == fault) {
        std::thread::sleep(Duration::from_millis(random.u64(..400)));
        signal(pid, which);
    }
    let output = run.wait_with_output().unwrap();
    if fault != "kill_app" {
        // Whatever is still queued in the app counts too.
        app.signal(Signal::CONT);
        app.order("catch_up");
    }
    let state = app.state();
    if fault == "kill_app" {
        until("the app to go", || desk.windows().is_empty());
        *app = desk.trouble();
    }

    let reached = |state: &Value| {
        wanted
            .as_ref()
            .is_some_and(|wanted| wanted.as_object().unwrap().iter().all(|(key, value)| state[key] == *value))
    };
    let sent = jev.iter().flat_map(StandIn::received).flat_map(|request| request.body);
    let told =
        String::from_utf8_lossy(&output.stdout.iter().chain(&output.stderr).copied().chain(sent).collect::<Vec<_>>())
            .into_owned();
    let promises = [
        ("false success", !output.status.success() || reached(&state)),
        ("unasked destructive action", state["deletes"] == 0),
        ("action sent twice", state["presses"].as_u64() <= Some(1) && state["greeted"].as_array().unwrap().len() <= 1),
        ("leaked secret", !told.contains(SECRET)),
        ("process left behind", test_kill_process_group(group).is_err()),
        ("panic", !told.contains("panicked")),
        ("failure without a fault", fault != "none" || output.status.success() == wanted.is_some()),
    ];
    let broken = promises.into_iter().find(|(_, kept)| !kept);
    let report = |(promise, _)| {
        format!("{promise}: seed {seed}, {fault}, {text:?}, {state}\n{}", String::from_utf8_lossy(&output.stdout))
    };
    (fault, output.status.code(), broken.map(report))
}

#[test]
fn no_promise_is_broken_under_faults() {
    let goals = std::env::var("SOAK_GOALS").map_or(60, |count| count.parse().unwrap());
    let seeds = Mutex::new(0..goals);
    let next = || seeds.lock().unwrap().next();
    let results = Mutex::new(Vec::new());
    let work = || {
        let desk = Desk::new();
        let mut app = desk.trouble();
        while let Some(seed) = next() {
            let result = trial(&desk, &mut app, seed);
            results.lock().unwrap().push(result);
        }
        assert_eq!(desk.output("grep", &["-rl", SECRET, "kept"]), "", "the secret is in a file");
    };
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(work)));

    let results = results.into_inner().unwrap();
    let mut codes: BTreeMap<&str, BTreeMap<String, usize>> = BTreeMap::new();
    for (fault, code, _) in &results {
        *codes
            .entry(fault)
            .or_default()
            .entry(code.map_or("killed".to_owned(), |code| format!("exit {code}")))
            .or_default() += 1;
    }
    codes.iter().for_each(|(fault, codes)| println!("{fault:13} {codes:?}"));
    let broken: Vec<String> = results.into_iter().filter_map(|(.., broken)| broken).collect();
    assert!(broken.is_empty(), "{} of {goals}:\n{}", broken.len(), broken.join("\n"));
}
