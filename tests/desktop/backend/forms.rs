//! The same form in every toolkit.

use jev_pilot::desktop::Reach::{Background, Foreground};
use jev_pilot::desktop::{Delivery, Desktop, Detail, Operation, Place, Refusal};
use jev_pilot::screen::{Role, States};
use serde_json::json;

use crate::support::{Desk, Driver, Form, Toolkit, block_on, deadline, eventually, until_eq};

fn fill_in(toolkit: Toolkit) {
    let desk = Desk::new();
    let form = desk.form(toolkit, &["name=old", "note=todo:\n"]);
    let user = desk.work_elsewhere();
    let driver = desk.drive(form.pid);
    let write = |role, label, text, at| {
        driver.send(Operation::Write { field: &driver.find(role, label), text, at }, Background)
    };

    write(Role::TextField, "Name", "  Zoë 東京 🙂 ", Place::Replace);
    write(Role::TextArea, "Note body", "Ça 🙂\nmilk", Place::End);
    write(Role::PasswordField, "Password", "hunter2", Place::Replace);
    driver.send(Operation::SetNumber { control: &driver.find(Role::Stepper, "Quantity"), value: 7.0 }, Background);
    let mut changes = json!({"name": "  Zoë 東京 🙂 ", "note": "todo:\nÇa 🙂\nmilk", "password": "hunter2", "quantity": 7, "saves": 2});
    let save = driver.find(Role::Button, "Save");
    driver.send(Operation::Press(&save), Background);
    driver.send(Operation::Press(&save), Background);
    form.assert_changed(changes.clone());

    let express = driver.find(Role::Button, "Express delivery");
    assert_eq!(driver.perform(Operation::Press(&express), Background), Delivery::NotSent(Refusal::Disabled));
    driver.find_by("the name", |node| node.value.as_deref() == Some("  Zoë 東京 🙂 "));
    driver.find_by("the password's length", |node| node.secret_length == Some(7));
    assert!(!format!("{:?}", driver.nodes(Detail::Reachable)).contains("hunter2"));

    let popup = driver.find(Role::PopUp, "Size");
    assert_eq!(popup.value.as_deref(), Some("Small"));
    if popup.children.is_empty() {
        driver.send(Operation::Press(&popup), Background);
    }
    let option = driver.find(Role::Option, "Large");
    driver.send(Operation::Choose { popup: &driver.find(Role::PopUp, "Size"), option: &option }, Background);

    driver.find_by("the closed pop-up", |node| node.value.as_deref() == Some("Large") && !node.is(States::MODAL));
    assert_eq!(desk.focus_and_pointer(), user);

    // GTK 4 gives a check box no action.
    let reach = if toolkit == Toolkit::Gtk4 { Foreground } else { Background };
    driver.send(Operation::Press(&driver.find(Role::CheckBox, "Send newsletter")), reach);
    (changes["size"], changes["newsletter"]) = (json!("Large"), json!(true));
    form.assert_changed(changes);
    answer_a_modal(&driver, &form, toolkit);
}

fn answer_a_modal(driver: &Driver, form: &Form, toolkit: Toolkit) {
    let main = driver.top();
    let export = driver.find(Role::Button, "Export…");
    let mut changes = block_on(driver.linux.watch(&driver.app, &deadline())).unwrap();
    driver.send(Operation::Press(&export), Background);
    block_on(deadline().wait("an event", changes.next())).unwrap();
    if toolkit == Toolkit::Chromium {
        driver.find_by("the dialog", |node| node.role == Role::Dialog && node.is(States::MODAL));
    } else {
        eventually("the dialog", || match driver.top() {
            top if top.dialog && top.modal && top.parent == Some(main.id) => Ok(()),
            _ => Err(driver.windows()),
        });
    }
    let answer = if toolkit == Toolkit::Chromium { "OK" } else { "Continue" };
    driver.find(Role::Text, "Export the order as text?");
    driver.send(Operation::Press(&driver.find(Role::Button, answer)), Background);
    until_eq(json!(1), || form.state()["exports"].clone());
    until_eq(vec![main.id], || driver.windows().iter().map(|window| window.id).collect::<Vec<_>>());
}

#[test]
fn gtk3() {
    fill_in(Toolkit::Gtk3);
}

#[test]
fn gtk4() {
    fill_in(Toolkit::Gtk4);
}

#[test]
fn qt() {
    fill_in(Toolkit::Qt);
}

#[test]
fn chromium() {
    fill_in(Toolkit::Chromium);
}
