//! Menus, long lists and sheets.

use jev_pilot::desktop::Reach::{Background, Foreground};
use jev_pilot::desktop::{Desktop, Detail, Direction, Operation, Place};
use jev_pilot::screen::{Node, Role, States};
use serde_json::json;

use crate::support::{Desk, Driver, Toolkit, block_on, deadline, until, until_eq};

fn row(driver: &Driver, text: &str) -> Node {
    driver.find_by(text, |node| {
        node.role == Role::Row && (node.name == text || node.children.iter().any(|cell| cell.name == text))
    })
}

fn first_row_in_view(driver: &Driver) -> u64 {
    driver.nodes(Detail::Showing).iter().find(|node| node.role == Role::Row).unwrap().key
}

#[test]
fn closed_menus_are_folded_and_run_in_the_background() {
    for editor in ["mousepad", "featherpad"] {
        let desk = Desk::new();
        let file = desk.file("notes.txt", "one\n");
        let driver = desk.drive(desk.start(editor, &[file.to_str().unwrap()]));
        let field = driver.find_by("the document", |node| node.value.as_deref() == Some("one\n"));
        assert!(driver.nodes(Detail::Showing).iter().all(|node| !node.is(States::FOLDED | States::MODAL)));
        let user = desk.work_elsewhere();
        driver.send(Operation::Write { field: &field, text: "Zoë 東京 🙂", at: Place::End }, Background);
        let save = driver.find_by("Save", |node| node.role == Role::MenuItem && node.shortcut == "ctrl+s".parse().ok());
        assert!(
            save.is(States::FOLDED) && driver.find(Role::Menu, "File").children.iter().any(|item| item.key == save.key)
        );
        driver.send(Operation::Press(&save), Background);
        until_eq("one\nZoë 東京 🙂", || std::fs::read_to_string(&file).unwrap().trim_end().to_owned());
        assert_eq!(desk.focus_and_pointer(), user);
    }
}

#[test]
fn a_context_menu_is_a_modal_part_of_its_window() {
    for toolkit in [Toolkit::Gtk3, Toolkit::Gtk4, Toolkit::Qt, Toolkit::Chromium] {
        let desk = Desk::new();
        let form = desk.form(toolkit, &["note=Ada"]);
        let driver = desk.drive(form.pid);
        let _events = block_on(driver.linux.watch(&driver.app, &deadline())).unwrap();
        driver.send(Operation::ContextMenu(&driver.find(Role::TextArea, "Note body")), Foreground);
        let menu = driver
            .find_by(&format!("the menu in {toolkit:?}"), |node| node.role == Role::Menu && node.is(States::MODAL));
        driver.find_by("its item", |node| {
            node.role == Role::MenuItem && node.name.to_lowercase().starts_with("select all")
        });
        assert_eq!(driver.windows().len(), 1);
        driver.send(Operation::Dismiss(&menu), Background);
        until("the menu to close", || driver.nodes(Detail::Showing).iter().all(|node| !node.is(States::MODAL)));
        form.assert_changed(json!({}));
    }
}

#[test]
fn a_long_gtk_table_is_read_as_the_rows_in_view() {
    let desk = Desk::new();
    let cells: Vec<String> = (0..4000).flat_map(|n| [format!("Part {n}"), format!("{n} kg")]).collect();
    let picked = desk.home().join("picked");
    let mut zenity = desk.command("zenity");
    zenity.args(["--list", "--height=400", "--column=Part", "--column=Weight"]).args(cells);
    let driver = desk.drive(desk.start_command(zenity.stdout(std::fs::File::create(&picked).unwrap())));

    assert_eq!(row(&driver, "Part 3").children[1].name, "3 kg");
    driver.find(Role::ColumnHeader, "Weight");
    assert!(driver.nodes(Detail::Showing).len() < 100);
    let far = row(&driver, "Part 40");
    assert!(far.is(States::OFFSCREEN));
    driver.send(Operation::Reveal(&far), Background);
    until("the row to come into view", || !row(&driver, "Part 40").is(States::OFFSCREEN));
    let top = first_row_in_view(&driver);
    let area = driver.find_by("the list", |node| node.is(States::SCROLLABLE));
    driver.send(Operation::Scroll { area: &area, direction: Direction::Down }, Background);
    until("the list to move", || first_row_in_view(&driver) != top);

    driver.send(Operation::Select(&row(&driver, "Part 52")), Background);
    assert!(row(&driver, "Part 52").is(States::SELECTED));
    driver.send(Operation::Press(&driver.find(Role::Button, "OK")), Background);
    until_eq("Part 52\n", || std::fs::read_to_string(&picked).unwrap());
}

#[test]
fn a_long_qt_list_is_read_as_the_rows_in_view() {
    let desk = Desk::new();
    let form = desk.form(Toolkit::Qt, &[]);
    let driver = desk.drive(form.pid);
    assert!(driver.nodes(Detail::Showing).len() < 100);
    for part in ["Part 1", "Part 4"] {
        driver.send(Operation::Select(&row(&driver, part)), Background);
        form.assert_changed(json!({"parts": [part]}));
    }
    let top = first_row_in_view(&driver);
    let area = driver.find_by("the list", |node| node.role == Role::List && node.is(States::SCROLLABLE));
    driver.send(Operation::Scroll { area: &area, direction: Direction::Down }, Foreground);
    until("the list to move", || first_row_in_view(&driver) != top);
}

#[test]
fn a_page_offers_what_is_scrolled_away() {
    let desk = Desk::new();
    let form = desk.form(Toolkit::Chromium, &[]);
    let driver = desk.drive(form.pid);
    let far = driver.find(Role::Button, "Details");
    assert!(far.is(States::OFFSCREEN) && driver.nodes(Detail::Showing).iter().all(|node| node.key != far.key));
    let page = driver.find_by("the page", |node| node.role == Role::Document && node.is(States::SCROLLABLE));
    driver.send(Operation::Scroll { area: &page, direction: Direction::Down }, Background);
    until("the page to move", || driver.find(Role::TextField, "Name").is(States::OFFSCREEN));
    driver.send(Operation::Reveal(&far), Background);
    until("the button to come into view", || !driver.find(Role::Button, "Details").is(States::OFFSCREEN));
}

#[test]
fn a_sheet_of_two_billion_cells_is_read_and_written() {
    let desk = Desk::new();
    let driver = desk.drive(desk.start("soffice", &["--calc", "--norestore", "--nologo"]));
    let cell = |address| driver.find(Role::Cell, address);
    driver.send(Operation::Write { field: &cell("B2"), text: "42", at: Place::Replace }, Background);
    driver.send(Operation::Write { field: &cell("C3"), text: "=B2*2", at: Place::Replace }, Foreground);
    driver.find_by("the result", |node| node.identifier == "C3" && node.name == "84" && node.help == "=B2*2");
    assert!(driver.nodes(Detail::Showing).len() < 3000);
}

#[test]
fn a_hostile_tree_is_read_up_to_the_limits_and_says_so() {
    let desk = Desk::new();
    let mut app = desk.command(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/apps/odd_tree.py")).spawn().unwrap();
    let driver = desk.drive(app.id());
    let tree = block_on(driver.linux.read(&driver.top(), Detail::Reachable, &deadline())).unwrap();
    let child = |name| tree.root.children.iter().find(|child| child.name == name).unwrap();
    assert!(tree.truncated && child("Plain").role == Role::Button);
    assert!(child("loop").children.is_empty() && child("wide").children.len() < 1000);
    assert!(child("huge").is(States::CLIPPED));
    app.kill().unwrap();
    app.wait().unwrap();
}

#[test]
fn rows_join_and_leave_a_selection() {
    let desk = Desk::new();
    let picked = desk.home().join("picked");
    let mut zenity = desk.command("zenity");
    zenity.args(["--list", "--multiple", "--height=400", "--column=Part", "a", "b", "c", "d"]);
    let driver = desk.drive(desk.start_command(zenity.stdout(std::fs::File::create(&picked).unwrap())));
    for part in ["a", "b"] {
        driver.send(Operation::Select(&row(&driver, part)), Background);
    }
    for (part, included) in [("c", true), ("d", true), ("c", false)] {
        driver.send(Operation::Include { item: &row(&driver, part), included }, Background);
    }
    driver.send(Operation::Press(&driver.find(Role::Button, "OK")), Background);
    until_eq("b|d\n", || std::fs::read_to_string(&picked).unwrap());
}

#[test]
fn tabs_switch_in_the_background() {
    for editor in ["mousepad", "featherpad"] {
        let desk = Desk::new();
        let files = ["a.txt", "b.txt"].map(|name| desk.file(name, name).display().to_string());
        let driver = desk.drive(desk.start(editor, &[&files[0], &files[1]]));
        desk.work_elsewhere();
        for name in ["a.txt", "b.txt", "a.txt"] {
            driver.send(Operation::Select(&driver.find(Role::Tab, name)), Background);
            desk.until_seen(driver.app.pid, name);
            driver.find_by(name, |node| node.value.as_deref() == Some(name));
            assert!(driver.find(Role::Tab, name).is(States::SELECTED), "{editor}");
        }
    }
}

#[test]
fn a_gtk_4_menu_button_opens_a_modal_popover() {
    let desk = Desk::new();
    let driver = desk.drive(desk.start("gnome-calculator", &[]));
    let user = desk.work_elsewhere();
    driver.send(Operation::Press(&driver.find(Role::Button, "Basic")), Background);
    driver.find_by("the popover", |node| node.is(States::MODAL));
    driver.send(
        Operation::Press(&driver.find_by("its item", |node| node.role.is_pressable() && node.name == "Advanced")),
        Background,
    );
    desk.until_seen(driver.app.pid, "sin");
    assert_eq!(desk.focus_and_pointer(), user);
}
