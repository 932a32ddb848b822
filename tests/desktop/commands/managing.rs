use super::{In, text};
use crate::support::{Desk, until, until_eq};

#[test]
fn a_window_is_placed_hidden_and_brought_back() {
    let desk = Desk::new();
    desk.board(true);
    let (app, window) = (In(&desk, "stock-board"), desk.windows()[0].id);
    let elsewhere = desk.work_elsewhere();
    let id = window.to_string();
    let is_visible = || desk.output("xdotool", &["search", "--onlyvisible", "--name", "Stock board"]) == id;
    let geometry = || desk.output("xdotool", &["getwindowgeometry", &id]);

    app.ok(&["window", "move", "200,150"]);
    assert_eq!(app.ok(&["window", "resize", "600,520"])["window"]["frame"], "200,150,600,520");
    assert!(geometry().ends_with("600x520"));
    app.ok(&["window", "minimize"]);
    until("it to be hidden", || !is_visible());
    assert_eq!(desk.focus_and_pointer(), elsewhere);
    app.ok(&["window", "restore"]);
    until("it to be back in its place", || is_visible() && geometry().ends_with("600x520"));
    app.ok(&["window", "fullscreen"]);
    let display = desk.output("xdotool", &["getdisplaygeometry"]).replace(' ', "x");
    until("it to fill the display", || geometry().ends_with(&display));
    app.ok(&["window", "restore"]);
    until("its old size", || geometry().ends_with("600x520"));
    app.ok(&["window", "raise"]);
    assert_eq!(desk.focus_and_pointer().0, window);

    app.exits(2, &["window", "resize"]);
    app.exits(4, &["window", "close"]);
    app.ok(&["window", "close", "--allow", "Close"]);
    until_eq(1, || desk.windows().len());
}

#[test]
fn an_app_is_launched_activated_hidden_and_quit() {
    let desk = Desk::new();
    let (app, elsewhere) = (In(&desk, "galculator"), desk.work_elsewhere());
    assert_eq!(app.exits(1, &["snapshot"])["code"], "app_gone");
    assert_eq!(app.ok(&["app", "launch", "--dry-run"])["status"], "planned");
    assert_eq!(desk.pilot(&["app", "launch", "no-such-app"]).assert_exit(1).result()["code"], "app_not_found");
    assert_eq!(desk.windows().len(), 1);

    let pid = desk.pilot(&["app", "launch", "galculator"]).assert_exit(0).result()["window"]["pid"].clone();
    let window = desk.windows().into_iter().find(|window| pid == window.pid).unwrap().id;
    assert_eq!(desk.focus_and_pointer(), elsewhere);
    assert_eq!(app.ok(&["app", "launch"])["sent"], "no");
    app.ok(&["app", "activate"]);
    assert_eq!(desk.focus_and_pointer().0, window);
    app.ok(&["app", "hide"]);
    assert_eq!(desk.output("xdotool", &["search", "--onlyvisible", "--name", "galculator"]), "");
    assert!(text(&app.exits(4, &["app", "quit"])["message"]).contains("--allow 'Quit'"));
    app.ok(&["app", "quit", "--allow", "Quit"]);
    until_eq(1, || desk.windows().len());
}

#[test]
fn a_url_opens_in_the_app_that_is_named() {
    let desk = Desk::new();
    let url = format!("file://{}", desk.file("by-url.txt", "hello").display());
    In(&desk, "mousepad").ok(&["app", "open", &url]);
    assert!(desk.windows()[0].title.contains("by-url.txt"));
    desk.file("setup.desktop", "");
    for runnable in ["setup.desktop", "/bin/true", "file:///bin/true", "shortcuts://run-shortcut"] {
        desk.pilot(&["app", "open", runnable, "--dry-run"]).assert_exit(4);
    }
    desk.pilot(&["app", "open", "no-such-file.txt"]).assert_exit(2);
}
