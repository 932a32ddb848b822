//! Units, judged by systemd's own tools and a plist parser. The schedulers' commands are scripts that log their calls.

use jev_pilot::automation::schedule::Times;
use serde_json::Value;

use crate::home::Home;

const ODD: &str = r#"it's "100%" \ $HOME/a %h ${b}.toml"#;

fn automation(home: &Home, name: &str, schedule: &str, more: &str) -> String {
    let path = home.file(name, format!("goal = 'click Save'\nschedule = '{schedule}'\n{more}"));
    path.canonicalize().unwrap().to_str().unwrap().to_owned()
}

fn printed(home: &Home, file: &str, scheduler: &str) -> Vec<Value> {
    home.run(&["schedule", "add", file, "--print", "--scheduler", scheduler]).ok()[0]["units"]
        .as_array()
        .unwrap()
        .clone()
}

#[cfg(all(target_os = "linux", feature = "desktop-tests"))]
mod by_systemd {
    use super::*;

    fn analyze(home: &Home, arguments: &[&str]) -> String {
        let mut command = std::process::Command::new("systemd-analyze");
        let output = command.env("TZ", "UTC").env("XDG_RUNTIME_DIR", home.path()).args(arguments).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[test]
    fn units_verify_with_an_odd_path() {
        let home = Home::new();
        let units = printed(&home, &automation(&home, ODD, "0 9 * * 1-5", ""), "systemd");
        let paths: Vec<_> = units
            .iter()
            .map(|unit| home.file(unit["path"].as_str().unwrap(), unit["text"].as_str().unwrap()))
            .collect();
        analyze(&home, &["--user", "verify", paths[0].to_str().unwrap(), paths[1].to_str().unwrap()]);
    }

    #[test]
    fn a_timer_fires_when_the_expression_says() {
        let home = Home::new();
        for expression in [
            "0 9 * * 1-5",
            "*/20 8-9 * * 5-7",
            "30 6 1,15 * MON",
            "0 0 29 2 *",
            "5 4 */10 JAN-MAR *",
            "0 1 1-31 * 2",
            "@weekly",
        ] {
            let times: Times = expression.parse().unwrap();
            let mut theirs = std::collections::BTreeSet::new();
            for calendar in times.calendars() {
                let said = analyze(
                    &home,
                    &["calendar", "--iterations=12", "--base-time=2030-01-01 00:00:30", &calendar.for_systemd()],
                );
                let moments = said.lines().filter(|line| line.ends_with(" UTC"));
                theirs.extend(moments.map(|line| line[line.len() - 23..line.len() - 4].to_owned()));
            }
            let start = "2030-01-01T00:00:30[UTC]".parse().unwrap();
            let ours = std::iter::successors(times.after(&start), |last| times.after(last));
            let ours: Vec<String> = ours.take(12).map(|moment| moment.strftime("%F %T").to_string()).collect();
            assert_eq!(ours, theirs.into_iter().take(12).collect::<Vec<_>>(), "{expression}");
        }
    }
}

#[test]
fn a_plist_keeps_an_odd_path_and_lists_day_and_weekday_apart() {
    let home = Home::new();
    let file = automation(&home, &format!("<&>{ODD}"), "30 6 1 * 6,7", "");
    let agent: Value =
        plist::from_bytes(printed(&home, &file, "launchd")[0]["text"].as_str().unwrap().as_bytes()).unwrap();
    assert_eq!(agent["ProgramArguments"][2], file);
    let at = |name: &str, value: u8| serde_json::json!({name: value, "Hour": 6, "Minute": 30});
    assert_eq!(agent["StartCalendarInterval"], serde_json::json!([at("Day", 1), at("Weekday", 0), at("Weekday", 6)]));
}

#[test]
fn a_cron_expression_is_written_in_plain_numbers() {
    assert_eq!("*/30 9-11 * jan MON-FRI".parse::<Times>().unwrap().for_cron(), "0,30 9-11 * 1 1-5");
    assert!("0 9 L * *".parse::<Times>().is_err());
}

#[test]
fn a_schedule_is_added_listed_with_its_last_result_and_removed() {
    for (scheduler, tool, started) in
        [("systemd", "systemctl", "--user restart jev-pilot-"), ("launchd", "launchctl", "bootstrap gui/")]
    {
        let home = Home::new();
        home.with_mode(&format!("bin/{tool}"), "#!/bin/sh\necho \"$@\" >>\"$HOME/calls\"", 0o755);
        let file = automation(&home, ODD, "0 9 * * *", "sandbox = true");
        let schedule = |arguments: &[&str]| home.run(&[&["schedule", "--scheduler", scheduler], arguments].concat());
        schedule(&["add", &file]).ok();
        assert!(std::fs::read_to_string(home.path().join("calls")).unwrap().contains(started));

        std::fs::remove_file(&file).unwrap();
        home.run_with(&[("DBUS_SESSION_BUS_ADDRESS", &format!("unix:path={file}"))], &["run", &file, "--unattended"])
            .refuses(2, "Cannot read");
        let listed = schedule(&["list"]).ok();
        assert_eq!(
            (listed.len(), &listed[0]["file"], &listed[0]["last"]["result"]["status"]),
            (1, &file.clone().into(), &"invalid".into())
        );
        assert!(listed[0]["next"].as_str().unwrap().ends_with("T09:00:00Z") && listed[0]["problem"].is_string());
        schedule(&["remove", &file]).ok();
        assert!(schedule(&["list"]).ok().is_empty());
    }
}

#[test]
fn add_refuses_what_an_unattended_run_would_lack_and_writes_no_key() {
    let home = Home::new();
    let file = automation(&home, "a.toml", "0 9 * * *", "secrets = ['PIN']");
    let keys = [
        ("TYPESAFE_API_KEY", "key-in-the-shell"),
        ("PIN", "pin-in-the-shell"),
        ("TYPESAFE_BASE_URL", "http://127.0.0.1:1"),
    ];
    let add = || home.run_with(&keys, &["schedule", "add", &file, "--print"]);
    add().refuses(2, "would not find Jev's key");
    home.file(".config/typesafe/api_key", "key-in-the-file");
    add().refuses(2, "would not find the secret PIN");
    home.with_mode(".config/jev-pilot/secrets.toml", "PIN = 'pin-in-the-file'", 0o600);
    let said = add();
    assert!(said.stderr.contains("api_key") && said.stderr.contains("secrets.toml"));
    assert!(!said.ok()[0].to_string().contains("-in-the-"));
}

#[test]
fn add_refuses_when_the_scheduler_could_not_reach_the_desktop() {
    let home = Home::new();
    let file = automation(&home, "a.toml", "0 9 * * *", "");
    home.with_mode("bin/systemctl", "#!/bin/sh\necho LANG=C", 0o755);
    home.run(&["schedule", "add", &file, "--scheduler", "systemd"]).refuses(5, "import-environment");
    let answer = r#"{"checks": [{"health": "missing", "found": "no Accessibility grant", "fix": "Turn it on"}]}"#;
    let launchctl = format!("#!/bin/sh\n[ $1 != bootstrap ] || echo '{answer}' >\"$(dirname \"$3\")/doctor.json\"");
    home.with_mode("bin/launchctl", launchctl, 0o755);
    home.run(&["schedule", "add", &file, "--scheduler", "launchd"]).refuses(5, "no Accessibility grant. Turn it on");
    assert!(!home.path().join("Library").exists() && !home.path().join(".config").exists());
}
