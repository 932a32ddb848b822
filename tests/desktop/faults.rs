//! Things going wrong on a real desktop. Each ends in time, with the right code and nothing sent twice.

use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::common::stand_in::{Pick, StandIn, answer};
use crate::support::{BINARY, Desk, Run, Trouble, signal, until, until_eq};

fn goal(desk: &Desk, app: &Trouble, goal: &str) -> Command {
    let mut command = desk.command(BINARY);
    command.args(["--json", "--pid", &app.pid.to_string(), "--goal", goal]);
    command
}

#[track_caller]
fn assert_ends(run: &Run, code: i32, reason: &str) {
    assert_eq!(run.assert_exit(code).result()["reason"], reason, "{}", run.stdout);
}

/// A stand-in that lets something happen between the first look and the action.
fn meanwhile(picks: Vec<Pick>, happen: impl Fn() + Send + Sync + 'static) -> StandIn {
    let happened = AtomicBool::new(false);
    StandIn::answering(move |request| {
        if !happened.swap(true, Ordering::Relaxed) {
            happen();
        }
        answer(&picks, request)
    })
}

fn asking(jev: &StandIn, command: &mut Command) -> Run {
    Run::of(command.env("TYPESAFE_BASE_URL", jev.url()))
}

#[test]
fn an_app_that_does_not_do_as_asked_is_never_a_success() {
    let desk = Desk::new();
    let app = desk.trouble();
    let cases = [
        ("dead", 7, "no_effect", 1),
        ("clock", 7, "no_effect", 1),
        ("ticker", 7, "no_effect", 1),
        ("rewrites", 1, "mismatch", 0),
        ("truncates", 1, "mismatch", 0),
        ("resets", 1, "mismatch", 0),
        ("error_dialog", 1, "mismatch", 1),
        ("error_banner", 1, "mismatch", 1),
        ("slow_error", 1, "mismatch", 1),
        ("crash", 1, "app_gone", 1),
    ];
    for (fault, code, reason, presses) in cases {
        app.order(&format!("reset {fault}"));
        println!("{fault}");
        assert_ends(
            &Run::of(&mut goal(&desk, &app, "set Name to Ada King, choose Large in Size and click Save")),
            code,
            reason,
        );
        assert_eq!(app.state()["presses"], presses, "{fault}");
    }
}

#[test]
fn a_screen_that_changes_between_look_and_act_never_gets_the_old_action() {
    let desk = Desk::new();
    let app = desk.trouble();
    for (change, code, greeted) in [("reorder", 0, json!(["Ada"])), ("replace", 3, json!([])), ("ask", 3, json!([]))] {
        app.order("reset");
        let changing = app.clone();
        let jev = meanwhile(vec![Pick::new("click", r#"button "Greet" in row "Ada""#)], move || changing.order(change));
        asking(&jev, &mut goal(&desk, &app, "say hello to Ada")).assert_exit(code);
        assert_eq!(app.state()["greeted"], greeted, "{change}");
    }
}

#[test]
fn two_windows_with_one_title_are_refused_until_one_is_named_by_id() {
    let desk = Desk::new();
    let app = desk.trouble();
    app.order("twin");
    until_eq(2, || desk.windows().len());
    let run = Run::of(goal(&desk, &app, "click Save").args(["--window", "Trouble"]));
    assert_ends(&run, 3, "ambiguous");
    assert_eq!(app.state()["presses"], 0);
    let ids = run.result()["candidates"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| one["label"].as_str().unwrap().to_owned())
        .collect::<Vec<_>>();
    let filled = |label: &String| {
        let id = label.rsplit(' ').next().unwrap().trim_end_matches(')');
        Run::of(goal(&desk, &app, "set Name to Ada").args(["--window", id])).code
    };
    let mut codes: Vec<_> = ids.iter().map(filled).collect();
    codes.sort();
    assert_eq!(codes, [Some(0), Some(3)]);
}

#[test]
fn an_app_that_is_stopped_killed_or_restarted_mid_run_gets_nothing() {
    let desk = Arc::new(Desk::new());
    for (which, restarts) in [(Signal::STOP, false), (Signal::KILL, false), (Signal::KILL, true)] {
        let app = desk.trouble();
        let (failing, place, successor) = (app.clone(), desk.clone(), Arc::new(std::sync::OnceLock::new()));
        let started = successor.clone();
        let jev = meanwhile(vec![Pick::new("click", "Save")], move || {
            failing.signal(which);
            if restarts {
                started.get_or_init(|| place.trouble());
            }
        });
        let mut command = desk.command(BINARY);
        let run = asking(&jev, command.args(["--json", "--app", "trouble", "--goal", "click Save"]));
        assert_ends(&run, 1, if which == Signal::STOP { "app_not_responding" } else { "window_gone" });
        app.signal(Signal::CONT);
        assert!(successor.get().is_none_or(|new| new.state()["presses"] == 0) && run.result()["actions"] == 0);
        successor.get().unwrap_or(&app).signal(Signal::KILL);
        until("the app to go", || desk.windows().is_empty());
    }
}

#[test]
fn a_desktop_that_goes_away_mid_run_is_no_success() {
    let desk = Arc::new(Desk::new());
    let (app, going) = (desk.trouble(), desk.clone());
    let jev = meanwhile(vec![Pick::new("click", "Save")], move || going.stop());
    // Started from outside, or it would be ended along with the desktop.
    let inside = goal(&desk, &app, "click Save");
    let settings = inside.get_envs().filter_map(|(name, value)| Some((name, value?)));
    let run = asking(&jev, Command::new(BINARY).args(inside.get_args()).envs(settings));
    assert!(matches!(run.code, Some(1 | 5)) && app.state()["presses"] == 0, "{}", run.stdout);
}

#[test]
fn a_second_writer_is_refused_and_ctrl_c_ends_the_first_in_order() {
    let desk = Desk::new();
    let app = desk.trouble();
    let jev = StandIn::delayed(vec![Pick::new("click", "Save")], Duration::from_secs(100));
    for which in [Signal::INT, Signal::TERM] {
        let asked = jev.received().len();
        let mut first = goal(&desk, &app, "click Save");
        first.env("TYPESAFE_BASE_URL", jev.url()).env("JEV_PILOT_JEV_TIMEOUT", "300");
        let first = first.stdout(Stdio::piped()).spawn().unwrap();
        until("the first run to ask", || jev.received().len() > asked);
        assert_ends(&Run::of(&mut goal(&desk, &app, "click Save")), 5, "desktop_busy");
        Run::of(goal(&desk, &app, "click Save").arg("--dry-run")).assert_exit(0);
        signal(first.id(), which);
        let output = first.wait_with_output().unwrap();
        let last: Value =
            serde_json::from_slice(output.stdout.trim_ascii().rsplit(|byte| *byte == b'\n').next().unwrap()).unwrap();
        assert_eq!((output.status.code(), &last["status"]), (Some(130), &json!("interrupted")));
    }
    assert_eq!(app.state()["presses"], 0);
}

#[test]
fn a_closed_or_full_stdout_does_not_stop_a_run_halfway() {
    let desk = Desk::new();
    let app = desk.trouble();
    for output in [Stdio::from(std::io::pipe().unwrap().1), std::fs::File::create("/dev/full").unwrap().into()] {
        app.order("reset");
        let status = goal(&desk, &app, "set Name to Ada and click Save").stdout(output).status().unwrap();
        assert_eq!((status.code(), &app.state()["saved"][0]), (Some(0), &json!("Ada")));
    }
}

#[test]
fn a_full_disk_stops_the_run_before_an_unrecorded_action_and_its_cut_journal_still_opens() {
    let desk = Desk::new();
    let app = desk.trouble();
    // Files may grow to 1 KiB, which is reached in the middle of a line.
    let mut limited = desk.command("bash");
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 1; exec "$@""#, "-", BINARY]);
    let run = Run::of(
        limited
            .args(goal(&desk, &app, "set Name to Ada; set City to Oslo; choose Large in Size; click Save").get_args()),
    );
    assert_ends(&run, 1, "storage");
    assert_eq!(app.state()["presses"], 0);
    let shown = Run::of(desk.command(BINARY).args(["runs", "show", "last"]));
    assert!(shown.assert_exit(0).stdout.contains("set Name to Ada"), "{}", shown.stdout);
    assert!(!Run::of(desk.command(BINARY).arg("runs")).assert_exit(0).stdout.contains("done"));
}

#[test]
fn screen_text_puts_no_escape_code_on_the_terminal() {
    let desk = Desk::new();
    let app = desk.trouble();
    app.order("reset escapes");
    let pid = app.pid.to_string();
    for arguments in [
        &["--pid", &pid, "--goal", "click Save", "-v"][..],
        &["snapshot", "--pid", &pid],
        &["--pid", &pid, "--goal", "set Name to x", "--expect", "Nothing"],
    ] {
        let run = Run::of(desk.command(BINARY).args(arguments));
        let printed = run.stdout + &run.stderr;
        assert!(printed.contains("owned") && !printed.contains(['\x1b', '\x07']), "{printed}");
    }
}

#[test]
fn a_secret_that_the_app_shows_back_reaches_no_output_model_file_or_child() {
    const SECRET: &str = "correct-horse-staple";
    let desk = Desk::new();
    let app = desk.trouble();
    app.order("reset echoes");
    let jev = StandIn::picking(vec![Pick::new("fill", "Password").text("{PW}")]);
    let kept = desk.home().join("kept");
    let mut command = goal(&desk, &app, "set Password to {PW}");
    let run = asking(&jev, command.args(["--secret", "PW", "-vv"]).env("PW", SECRET).env("JEV_PILOT_HOME", &kept));
    assert_eq!((run.assert_exit(0).code, &app.state()["password"]), (Some(0), &json!(SECRET)));
    let sent: String =
        jev.received().iter().map(|request| String::from_utf8_lossy(&request.body).into_owned()).collect();
    let written = desk.output("grep", &["-r", "", kept.to_str().unwrap()]);
    assert!(
        sent.contains("Your password is {PW}")
            && ![sent, run.stdout, run.stderr, written].iter().any(|text| text.contains(SECRET))
    );

    let mut launch = desk.command(BINARY);
    Run::of(
        launch.args(["--goal", "open galculator", "--secret", "PW"]).env("PW", SECRET).env("OPENAI_API_KEY", SECRET),
    )
    .assert_exit(0);
    let child = desk.windows().into_iter().find(|window| window.pid != app.pid).unwrap().pid;
    assert!(!String::from_utf8_lossy(&std::fs::read(format!("/proc/{child}/environ")).unwrap()).contains(SECRET));
}

#[test]
fn the_terminal_that_started_us_is_refused() {
    let desk = Desk::new();
    let script = r#"until wmctrl -l | grep -q Mine; do sleep 0.1; done; "$0" --json --pid $PPID --goal 'press Return' >result; cat"#;
    desk.start("xterm", &["-title", "Mine", "-e", "sh", "-c", script, BINARY]);
    until("the refusal", || {
        std::fs::read_to_string(desk.home().join("result")).is_ok_and(|result| result.contains("denied_app"))
    });
}

#[test]
fn ctrl_c_in_the_middle_of_a_drag_lets_go_of_the_button() {
    let desk = Desk::new();
    let app = desk.trouble();
    // Foreground input waits for two seconds of idleness, which leaves time to tell the app whom to interrupt.
    desk.output("xdotool", &["mousemove", "1", "1"]);
    let arguments = ["drag", "Ready", "--by", "120,0", "--foreground", "--pid", &app.pid.to_string()];
    let mut drag = desk.command(BINARY).args(arguments).spawn().unwrap();
    app.order(&format!("interrupt {}", drag.id()));
    assert_eq!(drag.wait().unwrap().code(), Some(130));
    until_eq(json!(["down", "up"]), || app.state()["button"].clone());
}
