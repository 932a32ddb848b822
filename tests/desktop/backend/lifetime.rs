//! Apps and desktops that start, hang and end.

use std::collections::HashSet;
use std::time::Duration;

use jev_pilot::deadline::Deadline;
use jev_pilot::desktop::{Desktop, Detail, Document, Error, Launch, Operation, Place, Reach};
use jev_pilot::screen::Role;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::support::{Desk, Toolkit, block_on, deadline, until};

fn signal(pid: u32, signal: Signal) {
    kill_process(Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
}

#[test]
fn launching_returns_with_the_document_open_also_after_a_hand_over() {
    let desk = Desk::new();
    let linux = desk.backend();
    let launch =
        |app: &str, document| block_on(linux.launch(&Launch { app: Some(app.to_owned()), document }, &deadline()));
    let pids = ["first note.txt", "second.txt"].map(|name| {
        let app = launch("Mousepad", Some(Document::File(desk.file(name, name)))).unwrap();
        assert!(desk.drive(app.pid).nodes(Detail::Showing).iter().any(|node| node.value.as_deref() == Some(name)));
        app.pid
    });
    assert_eq!(pids[0], pids[1]);

    let page = desk.file("page.html", "<title>Hello</title><button>Greet</button>");
    let browser = launch("chromium", Some(Document::File(page))).unwrap();
    assert!(desk.drive(browser.pid).nodes(Detail::Showing).iter().any(|node| node.name == "Greet"));

    for name in ["true", "sleep", "no such app"] {
        assert_eq!(launch(name, None), Err(Error::NotInstalled(name.to_owned())));
    }
}

#[test]
fn a_stopped_app_is_listed_and_is_sent_nothing() {
    let desk = Desk::new();
    let form = desk.form(Toolkit::Gtk3, &[]);
    let driver = desk.drive(form.pid);
    let (window, save) = (driver.top(), driver.find(Role::Button, "Save"));
    let short = || Deadline::after(Duration::from_millis(500));

    signal(form.pid, Signal::STOP);
    assert!(desk.drive(form.pid).app.answers_to("order-form"));
    assert!(block_on(driver.linux.read(&window, Detail::Showing, &short())).is_err());
    assert!(block_on(driver.linux.perform(&window, Operation::Press(&save), Reach::Background, &short())).is_err());
    signal(form.pid, Signal::CONT);
    driver.find(Role::Text, "Ready");
    form.assert_changed(json!({}));

    signal(form.pid, Signal::KILL);
    until("the app to be gone", || {
        matches!(block_on(driver.linux.windows(&driver.app, &deadline())), Err(Error::AppGone(_)))
    });
}

#[test]
fn closing_a_sandbox_ends_its_apps_and_later_calls_say_so() {
    let desk = Desk::new();
    let driver = desk.drive(desk.form(Toolkit::Gtk3, &[]).pid);
    let folder = desk.output("printenv", &["XDG_RUNTIME_DIR"]);
    block_on(driver.linux.close());
    assert!(!std::fs::exists(folder).unwrap());
    until("the app to end", || !std::fs::exists(format!("/proc/{}", driver.app.pid)).unwrap());
    assert!(matches!(block_on(driver.linux.apps(&deadline())), Err(Error::NoDesktop(_))));
}

#[test]
fn actions_share_a_connection_because_each_one_slows_a_gtk_app_for_good() {
    let desk = Desk::new();
    let form = desk.form(Toolkit::Gtk3, &[]);
    let driver = desk.drive(form.pid);
    let field = driver.find(Role::TextField, "Name");
    let sockets = || -> HashSet<_> {
        let open = std::fs::read_dir(format!("/proc/{}/fd", form.pid)).unwrap();
        let targets = open.filter_map(|entry| std::fs::read_link(entry.ok()?.path()).ok());
        targets.filter(|target| target.to_string_lossy().starts_with("socket:")).collect()
    };
    let write = |text| driver.send(Operation::Write { field: &field, text, at: Place::Replace }, Reach::Background);
    let before = sockets();
    write("Ada");
    let kept = sockets();
    assert_eq!(kept.difference(&before).count(), 1);
    ["Grace", "Edsger", "Barbara"].into_iter().for_each(write);
    assert_eq!(sockets(), kept);
}
