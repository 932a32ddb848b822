//! `--sandbox`, and sessions that cannot be worked on as they are.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use jev_pilot::desktop::{Desktop, Launch};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::support::{BINARY, Desk, Run, Toolkit, block_on, deadline, until, until_eq};

/// As cron would run it, with nothing but a home directory.
fn bare(home: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(BINARY);
    command.env_clear().env("HOME", home).current_dir(home).args(["--json", "--sandbox"]).args(arguments);
    command
}

/// The environments of the processes that have this home directory.
fn living_in(home: &Path) -> Vec<String> {
    let environments = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| fs::read_to_string(entry.path().join("environ")).ok());
    environments.filter(|environment| environment.contains(&format!("HOME={}\0", home.display()))).collect()
}

#[test]
fn a_saved_file_stays_and_nothing_else_does() {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("notes.txt"), "one\n").unwrap();
    let arguments = ["--app", "mousepad", "--open", "notes.txt", "--goal", "append \"Zoë\"", "--goal", "press ctrl+s"];
    Run::of(&mut bare(home.path(), &arguments)).assert_exit(0);
    assert_eq!(fs::read_to_string(home.path().join("notes.txt")).unwrap(), "one\nZoë");
    until_eq(0, || living_in(home.path()).len());
}

#[test]
fn the_work_never_goes_to_the_users_own_copy() {
    let desk = Desk::new();
    let page =
        desk.file("page.html", "<title>Page</title><button onclick=\"this.textContent='Greeted'\">Greet</button>");
    let notes = desk.file("notes.txt", "one\n");
    let sheet = desk.file("sheet.csv", "1,2\n");
    let linux = desk.backend();
    let tasks = [
        ("mousepad", &notes, "append \"two\""),
        ("featherpad", &notes, "append \"two\""),
        ("chromium", &page, "click Greet"),
        ("LibreOffice Calc", &sheet, "click OK"),
    ];
    for (app, file, goal) in tasks {
        let launch = Launch { app: Some(app.to_owned()), document: None };
        block_on(linux.launch(&launch, &deadline())).unwrap();
        let users = desk.windows();

        desk.pilot(&["--sandbox", "--app", app, "--open", file.to_str().unwrap(), "--goal", goal]).assert_exit(0);
        assert_eq!(desk.windows(), users);
    }
}

#[test]
fn it_cleans_up_however_the_run_is_ended() {
    for signal in [Signal::INT, Signal::KILL] {
        let home = tempfile::tempdir().unwrap();
        let mut arguments = vec!["--app", "gnome-calculator"];
        arguments.extend(["--goal", "click 7"].repeat(50));
        let mut run = bare(home.path(), &arguments).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(run.stdout.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains(r#""type":"step""#)));
        let environments = living_in(home.path()).concat();
        let folder = environments.split('\0').find_map(|pair| pair.strip_prefix("XDG_RUNTIME_DIR=")).unwrap();

        kill_process(Pid::from_child(&run), signal).unwrap();
        assert_eq!(run.wait().unwrap().code(), (signal == Signal::INT).then_some(130));
        until_eq(0, || living_in(home.path()).len());
        until("its folder to go", || !Path::new(folder).exists());
    }
}

#[test]
fn without_a_display_the_answer_is_the_sandbox() {
    let home = tempfile::tempdir().unwrap();
    let run = Run::of(Command::new(BINARY).env_clear().env("HOME", home.path()).args([
        "--json",
        "--app",
        "galculator",
        "--goal",
        "click 7",
    ]));
    assert!(run.assert_exit(5).result()["message"].as_str().unwrap().contains("--sandbox"));
}

#[test]
fn under_wayland_actions_work_and_keys_are_refused_with_the_reason() {
    let desk = Desk::new();
    let form = desk.form(Toolkit::Gtk3, &[]);
    let run = |goal| {
        let arguments = ["--json", "--foreground", "--app", "order-form", "--goal", goal];
        Run::of(desk.command(BINARY).env_remove("DISPLAY").env("WAYLAND_DISPLAY", "wayland-test").args(arguments))
    };
    run("set Name to \"Ada\"").assert_exit(0);
    assert!(run("press Tab").assert_exit(1).result()["message"].as_str().unwrap().contains("Wayland"));
    form.assert_changed(json!({"name": "Ada"}));
}

#[test]
fn a_screensaver_that_is_on_blocks_the_run() {
    const SCREENSAVER: &str = "
from gi.repository import Gio, GLib
bus = Gio.bus_get_sync(Gio.BusType.SESSION)
xml = '<node><interface name=\"org.xfce.ScreenSaver\"><method name=\"GetActive\"><arg type=\"b\" direction=\"out\"/></method></interface></node>'
bus.register_object('/org/xfce/ScreenSaver', Gio.DBusNodeInfo.new_for_xml(xml).interfaces[0], lambda *call: call[-1].return_value(GLib.Variant('(b)', (True,))))
Gio.bus_own_name_on_connection(bus, 'org.xfce.ScreenSaver', Gio.BusNameOwnerFlags.NONE, lambda *_: print(flush=True))
GLib.MainLoop().run()";
    let desk = Desk::new();
    let form = desk.form(Toolkit::Gtk3, &[]);
    let mut screensaver =
        desk.command("/usr/bin/python3").args(["-c", SCREENSAVER]).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(screensaver.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    desk.pilot(&["--app", "order-form", "--goal", "click Save"]).assert_exit(5);
    form.assert_changed(json!({}));
    screensaver.kill().unwrap();
    screensaver.wait().unwrap();
}
