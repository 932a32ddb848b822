//! Keys, the pointer, pictures and window operations.

use jev_pilot::desktop::Reach::{Background, Foreground};
use jev_pilot::desktop::{Button, Delivery, Desktop, Detail, Operation, Refusal, Spot, WindowOperation};
use jev_pilot::screen::{Modifiers, Point, Rect, Role};
use serde_json::json;

use crate::support::{Desk, Toolkit, block_on, deadline, until, until_eq};

#[test]
fn keys_follow_the_layout_and_leave_it_as_it_was() {
    let desk = Desk::new();
    let form = desk.form(Toolkit::Gtk3, &["name=old"]);
    let driver = desk.drive(form.pid);
    let field = driver.find(Role::TextField, "Name");
    let select_all = Operation::Key { chord: "ctrl+a".parse().unwrap(), focus: Some(&field) };
    assert_eq!(driver.perform(select_all, Background), Delivery::NotSent(Refusal::NeedsForeground));
    for layout in ["fr", "de", "ru"] {
        desk.output("setxkbmap", &[layout]);
        let text = format!("{layout} azy Q1@é€ß^ 春夏秋冬東西南北上下左右前後内外大中小一二三 🙂");
        driver.send(select_all, Foreground);
        let keymap = desk.output("xkbcomp", &[&desk.output("printenv", &["DISPLAY"]), "-"]);
        driver.send(Operation::Keystrokes(&text), Foreground);
        form.assert_changed(json!({"name": text}));
        let after = desk.output("xkbcomp", &[&desk.output("printenv", &["DISPLAY"]), "-"]);
        assert!(keymap.contains("xkb_symbols") && after.contains("U4E09") == keymap.contains("U4E09"));
    }
}

#[test]
fn a_window_without_a_tree_takes_clicks_and_keys_and_has_a_picture() {
    let desk = Desk::new();
    let arguments = ["-bg", "#204080", "-geometry", "60x12+0+0", "-e", "sh", "-c", "head -n 1 > typed"];
    let driver = desk.drive(desk.start("xterm", &arguments));
    let (_, pointer) = desk.work_elsewhere();
    let bounds = driver.top().bounds.unwrap();
    assert_eq!(driver.nodes(Detail::Reachable).len(), 1);

    let picture = block_on(driver.linux.capture(&driver.top(), &deadline())).unwrap();
    assert_eq!((picture.width as i32, picture.height as i32), (bounds.width, bounds.height));
    let covered_pixel = (30 * picture.width as usize + 60) * 4;
    assert_eq!(picture.rgba[covered_pixel..][..4], [0x20, 0x40, 0x80, 255]);

    let idle = || block_on(driver.linux.session(&deadline())).unwrap().idle.unwrap();
    until("the user to be idle", || idle().as_millis() > 300);
    let click = Operation::Click {
        at: Spot::Point(bounds.centre()),
        button: Button::Left,
        count: 1,
        modifiers: Modifiers::empty(),
    };
    driver.send(click, Foreground);
    assert!(idle().as_millis() > 300, "our own click counted as the user's");
    assert_eq!(desk.focus_and_pointer().1, pointer);
    driver.send(Operation::Keystrokes("Zoë 1+1"), Foreground);
    driver.perform(Operation::Key { chord: "Return".parse().unwrap(), focus: None }, Foreground);
    until_eq("Zoë 1+1\n", || std::fs::read_to_string(desk.home().join("typed")).unwrap());
}

#[test]
fn a_drag_selects_and_windows_move_hide_and_close() {
    let desk = Desk::new();
    let form = desk.form(Toolkit::Gtk3, &["name=old"]);
    let driver = desk.drive(form.pid);
    let place = Rect::new(100, 120, 700, 600);
    driver.send(Operation::Window(WindowOperation::Place(place)), Background);
    until_eq(Some(place), || driver.top().bounds);

    let field = driver
        .find_by("the resized field", |node| node.labelled_by == "Name" && node.bounds.is_some_and(|at| at.x < 300));
    let start = Point { x: field.bounds.unwrap().x + 4, ..field.bounds.unwrap().centre() };
    driver.send(
        Operation::Drag { from: Spot::Node(&field), to: Spot::Point(start), modifiers: Modifiers::empty() },
        Foreground,
    );
    driver.send(Operation::Keystrokes("new"), Foreground);
    form.assert_changed(json!({"name": "new"}));

    let id = driver.top().id;
    driver.send(Operation::Window(WindowOperation::Minimize), Background);
    until("it to be minimized", || driver.top().minimized);
    driver.send(Operation::Window(WindowOperation::Restore), Foreground);
    until("it to be back", || !driver.top().minimized);
    assert_eq!(desk.drive(form.pid).top().id, id);
    driver.send(Operation::Window(WindowOperation::Close), Background);
    until("it to close", || desk.windows().is_empty());
}

#[test]
fn clicks_land_on_a_dense_screen() {
    for (toolkit, scale) in [("gtk3", "GDK_SCALE"), ("gtk4", "GDK_SCALE"), ("qt", "QT_SCALE_FACTOR")] {
        let desk = Desk::new();
        let state = desk.home().join("state.json");
        let mut form = desk.command(format!("{}/fixtures/apps/form_{toolkit}.py", env!("CARGO_MANIFEST_DIR")));
        let driver = desk.drive(desk.start_command(form.arg(&state).env(scale, "2")));
        let at = Spot::Node(&driver.find(Role::CheckBox, "Send newsletter"));
        driver.send(Operation::Click { at, button: Button::Left, count: 1, modifiers: Modifiers::empty() }, Foreground);
        until(toolkit, || std::fs::read_to_string(&state).unwrap().contains(r#""newsletter": true"#));
    }
}

#[test]
fn qt_and_chromium_take_chords_in_the_background() {
    for toolkit in [Toolkit::Qt, Toolkit::Chromium] {
        let desk = Desk::new();
        let form = desk.form(toolkit, &["email=old"]);
        let user = desk.work_elsewhere();
        let driver = desk.drive(form.pid);
        desk.output("setxkbmap", &["fr"]);
        let field = driver.find(Role::TextField, "Email");
        driver.send(Operation::Key { chord: "ctrl+a".parse().unwrap(), focus: Some(&field) }, Background);
        driver.send(Operation::Keystrokes("Az1@é 春夏秋冬東西南北上下左右前後内外大中小一二三"), Background);
        form.assert_changed(json!({"email": "Az1@é 春夏秋冬東西南北上下左右前後内外大中小一二三"}));
        assert_eq!(desk.focus_and_pointer(), user);
    }
}
