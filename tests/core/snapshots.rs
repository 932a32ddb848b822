//! Labels, ids and what `--expect` and `--read` see.

use jev_pilot::control::readout::{expect, read};
use jev_pilot::screen::{Node, Rect, Role};

use crate::scene::*;

fn at(x: i32, y: i32, node: Node) -> Node {
    Node { bounds: Some(Rect::new(x, y, 80, 20)), ..node }
}

#[test]
fn a_field_without_a_name_takes_the_text_beside_or_above_it() {
    let window = snapshot(vec![
        at(100, 0, field("", "left")),
        at(100, 30, field("", "also left")),
        at(0, 100, field("", "above")),
        at(200, 30, field("", "behind another field")),
        at(0, 30, text("City:")),
        at(0, 0, text("Name:")),
        at(0, 75, text("Street")),
    ]);
    let labels: Vec<&str> = window.all().filter(|one| one.role.is_field()).map(|one| one.label()).collect();
    assert_eq!(labels, ["Name", "City", "Street", ""]);
}

#[test]
fn another_panes_text_is_no_label_for_an_editor() {
    let editor = Node { bounds: Some(Rect::new(100, 0, 600, 500)), ..area("", "") };
    assert_eq!(snapshot(vec![at(0, 240, text("No symbols found")), editor]).all().last().unwrap().label(), "");
}

#[test]
fn an_id_survives_edits_and_reordering_but_not_other_data_in_its_row() {
    let table = |names: &[&str], value: &str| {
        let rows = names.iter().map(|name| row(name, vec![button("Edit")])).collect();
        snapshot(vec![
            field("Name", value),
            Node { name: value.into(), ..popup("", &[value]) },
            group(Role::Table, "", rows),
        ])
    };
    let (before, after) = (table(&["Ada", "Bob"], "a"), table(&["Bob", "Cy"], "b"));
    let edit = |name: &str| before.all().find(|one| one.label() == "Edit" && one.context() == name).unwrap().id();
    assert_eq!(after.get(edit("Bob")).unwrap().context(), "Bob");
    assert!(after.get(edit("Ada")).is_none());
    for input in before.all().filter(|one| one.role.is_input()) {
        assert_eq!(after.get(input.id()).unwrap().reading().unwrap(), "b");
    }
}

#[test]
fn look_alikes_outside_a_list_are_told_apart_by_the_text_around_them() {
    let card = |name: &str| group(Role::Group, "", vec![text(name), button("Open")]);
    let window = snapshot(vec![card("Ada"), card("Bob")]);
    let described: Vec<String> =
        window.all().filter(|one| one.role == Role::Button).map(|one| one.describe()).collect();
    assert_eq!(described, [r#"button "Open" by "Ada""#, r#"button "Open" by "Bob""#]);
}

#[test]
fn a_modal_is_the_surface_and_a_password_has_no_value() {
    let window = snapshot(vec![Node { value: Some("hunter2".into()), ..password("PIN") }, dialog("Sure?", &["OK"])]);
    assert!(window.elements().all(|one| one.label() != "PIN"));
    assert!(!format!("{window:?}").contains("hunter2"));
}

#[test]
fn a_bound_that_was_never_set_is_no_limit() {
    let max = |value, min, max| {
        let stepper =
            Node { range: Some(jev_pilot::screen::Range { value, min, max }), ..Node::new(Role::Stepper, "N") };
        labelled(&snapshot(vec![stepper]), "N").range.unwrap().max
    };
    assert_eq!(
        [max(1.0, None, Some(0.0)), max(0.0, Some(0.0), Some(0.0)), max(-1.0, Some(-9.0), Some(0.0))],
        [None, None, Some(0.0)]
    );
}

#[test]
fn a_tree_of_great_depth_is_cut_and_says_so() {
    let deep = (0..1000).fold(button("Deep"), |inner, _| group(Role::Group, "", vec![inner]));
    assert!(snapshot(vec![deep]).truncated);
}

#[test]
fn an_expectation_is_met_by_values_and_statuses_but_never_by_a_label() {
    let mut nodes = form();
    nodes.extend([group(Role::Button, "", vec![text("8")]), text("Name"), text("Total: 12"), field("Sum", "1+1=2")]);
    let window = snapshot(nodes);
    for met in [
        "Ready",
        "Small",
        "Size=Small",
        "Name=",
        "Send newsletter=off",
        "Total=12",
        "1+1=2",
        "Sum=1+1=2",
        "status=Ready",
    ] {
        assert_eq!(expect(&window, met), Ok(()), "{met}");
    }
    for unmet in ["8", "Save", "Name", "Large", "ready", "todo:", "Name=Ready", "Send newsletter=on", "off"] {
        assert!(expect(&window, unmet).is_err(), "{unmet}");
    }
    assert_eq!(read(&window, "note").unwrap(), "todo:\n");
    assert!(read(&window, "Nothing").is_err());
}
