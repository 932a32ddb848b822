//! What a read yields, and what it costs.

use std::time::Duration;

use jev_pilot::deadline::Deadline;
use jev_pilot::desktop::macos::system::{Element, Value};
use jev_pilot::desktop::{Desktop, Detail, Error};
use jev_pilot::screen::{MAX_DEPTH, Node, Range, Rect, Role, States};

use crate::sim::{Id, Rig, fixture, flatten, named, outline, soon, text};

pub fn assert_cheap(nodes: &[Node], calls: usize) {
    assert!(calls * 10 <= nodes.len() * 12, "{calls} calls for {} nodes", nodes.len());
}

#[tokio::test]
async fn a_form_keeps_its_names_values_and_states() {
    let nodes = Rig::order().nodes(Detail::Showing).await;
    let name = named(&nodes, Role::TextField, "");
    assert_eq!((&*name.labelled_by, &*name.placeholder, name.value.as_deref()), ("Name:", "First and last", Some("")));
    assert_eq!((name.states, name.bounds), (States::EDITABLE, Some(Rect::new(220, 140, 200, 22))));
    assert_eq!(named(&nodes, Role::TextField, "Code").value.as_deref(), Some("42"));
    assert_eq!(named(&nodes, Role::PopUp, "").value.as_deref(), Some("Small"));
    assert_eq!(
        named(&nodes, Role::Slider, "Volume").range,
        Some(Range { value: 0.25, min: Some(0.0), max: Some(1.0) })
    );
    for (role, name, states) in [
        (Role::CheckBox, "Gift wrap", States::empty()),
        (Role::CheckBox, "Extras", States::MIXED),
        (Role::Switch, "Express", States::CHECKED),
        (Role::Button, "Print", States::DISABLED),
        (Role::Button, "Save", States::DEFAULT),
        (Role::Button, "Close window", States::empty()),
    ] {
        assert_eq!(named(&nodes, role, name).states, states, "{name}");
    }
}

#[tokio::test]
async fn a_password_leaves_only_its_length() {
    let rig = Rig::order();
    let field = rig.world().tagged("password");
    rig.world().put(field, "AXValue", text("hunter2"));
    let nodes = rig.nodes(Detail::Reachable).await;
    assert_eq!(named(&nodes, Role::PasswordField, "").secret_length, Some(7));
    let everything = format!("{nodes:?}");
    assert!(!everything.contains("hunter2") && !everything.contains("inside the password"));
}

#[tokio::test]
async fn direction_marks_leave_text_without_joining_digits_and_stay_in_fields() {
    let rig = Rig::order();
    let status = rig.world().tagged("status");
    for (raw, shown) in
        [("\u{200e}84", "84"), ("\u{200e}2\u{200e}\u{200e}10", "2 10"), ("\u{200e}2\u{200e}+\u{200e}3", "2+3")]
    {
        rig.world().put(status, "AXValue", text(raw));
        assert_eq!(rig.find(Role::Text, shown).await.value, None);
    }
    let field = rig.world().tagged("name");
    rig.world().put(field, "AXValue", text(" \u{200f}Ada\n"));
    assert_eq!(rig.find(Role::TextField, "").await.value.as_deref(), Some(" \u{200f}Ada\n"));
}

#[tokio::test]
async fn a_read_costs_about_one_call_a_node() {
    let rig = Rig::new("Calculator", fixture("calculator"));
    let (nodes, calls) = rig.cost(Detail::Showing).await;
    assert_eq!((nodes.len(), calls), (28, 30));
    assert!(nodes.iter().all(|node| node.role != Role::MenuBar));
    assert_eq!(named(&nodes, Role::Button, "7").identifier, "Seven");
    assert_eq!(named(&nodes, Role::Button, "Mode").identifier, "");
    let again = rig.nodes(Detail::Showing).await;
    assert!(nodes.iter().zip(&again).all(|(a, b)| a.key == b.key && a.key != 0));
}

#[tokio::test]
async fn rows_out_of_view_cost_nothing() {
    let rig = Rig::contacts(10_000);
    let (nodes, calls) = rig.cost(Detail::Reachable).await;
    assert_eq!(nodes.iter().filter(|node| node.role == Role::Row).count(), 25);
    assert!(named(&nodes, Role::ScrollArea, "").is(States::SCROLLABLE));
    named(&nodes, Role::Text, "Person 24");
    assert_cheap(&nodes, calls);
    let world = rig.world();
    for (id, asked) in &world.calls {
        assert!(world.frame(*id).is_none_or(|frame| frame.y < 540));
        assert!(*id != world.tagged("table") || !asked.contains("AXChildren"), "the table was asked for all its rows");
    }
}

#[tokio::test]
async fn the_menu_bar_is_folded_paths_with_shortcuts() {
    let nodes = Rig::editor().nodes(Detail::Reachable).await;
    let bar = nodes.iter().skip_while(|node| node.role != Role::MenuBar).skip(1);
    assert!(bar.clone().all(|node| node.states == States::FOLDED && node.identifier.is_empty()));
    let listed: Vec<_> =
        bar.map(|node| node.shortcut.map_or(node.name.clone(), |chord| format!("{} {chord}", node.name))).collect();
    let expected = "TextEdit|About TextEdit|Quit TextEdit Cmd+Q|File|New Cmd+N|Save… Cmd+S|Move to Trash Cmd+Backspace|\
                    Revert|Show Properties Alt+Cmd+P|Edit|Redo Shift+Cmd+Z|Select All Cmd+A";
    assert_eq!(listed.join("|"), expected);

    let nodes = Rig::new("Calculator", fixture("calculator")).nodes(Detail::Reachable).await;
    assert!(named(&nodes, Role::MenuItem, "Basic").is(States::CHECKED));
    assert_eq!(named(&nodes, Role::MenuItem, "Enter Full Screen").shortcut, None);
    named(&nodes, Role::Menu, "Decimal Places");
}

#[tokio::test]
async fn sheets_popovers_and_open_menus_are_modal_even_outside_the_window() {
    let sheet = "AXSheet DefaultButton=\"#ok\", frame=[50,120,700,200]\n AXButton tag=\"ok\", Title=\"OK\", frame=[55,130,40,20]";
    let popover = "AXPopover frame=[900,100,200,200]\n AXButton Title=\"OK\", frame=[910,110,40,20]";
    let menu = "AXMenu frame=[900,100,200,200]\n AXMenuItem Title=\"OK\", frame=[910,110,40,20]";
    for (parent, tree, role) in
        [("AXWindow", sheet, Role::Dialog), ("AXButton", popover, Role::Popover), ("AXApplication", menu, Role::Menu)]
    {
        let rig = Rig::order();
        let parent = rig.world().with("AXRole", parent);
        rig.world().add(parent, tree);
        let nodes = rig.nodes(Detail::Showing).await;
        assert!(named(&nodes, role, "").is(States::MODAL));
        let inside = nodes.iter().find(|node| node.name == "OK").unwrap();
        assert_eq!(inside.states, if role == Role::Dialog { States::DEFAULT } else { States::empty() });
    }
}

#[tokio::test]
async fn a_page_lists_each_cell_once_and_what_is_out_of_view_only_on_request() {
    let rig = Rig::page();
    let nodes = rig.nodes(Detail::Showing).await;
    let table: Vec<_> = nodes.iter().skip_while(|node| node.role != Role::Table).map(|node| node.role).collect();
    assert_eq!(table, [Role::Table, Role::Row, Role::ColumnHeader, Role::Text, Role::Row, Role::Cell, Role::Text]);
    assert_eq!(named(&nodes, Role::TextField, "Email").identifier, "email");
    assert_eq!(named(&nodes, Role::Stepper, "Age").range, Some(Range { value: 30.0, min: None, max: None }));
    assert!(rig.find(Role::Button, "Join").await.is(States::OFFSCREEN));
}

#[tokio::test]
async fn an_empty_electron_or_chromium_tree_is_switched_on() {
    for switch in ["AXManualAccessibility", "AXEnhancedUserInterface"] {
        let rig = Rig::new("Chat", outline("AXWindow Title=\"Chat\", frame=[0,0,800,600]\n AXGroup tag=\"host\""));
        let app = rig.world().root(rig.pid);
        rig.world()[app].settable = vec![switch.into()];
        rig.world().on_set.insert(
            switch,
            std::sync::Arc::new(|world| {
                world.add(world.tagged("host"), "AXWebArea\n AXButton Title=\"Send\"");
                Ok(())
            }),
        );
        rig.find(Role::Button, "Send").await;
        rig.mac.close().await;
        assert_ne!(rig.world().get(app, "AXEnhancedUserInterface"), Value::Flag(true));
    }
    let native = Rig::order();
    native.nodes(Detail::Showing).await;
    assert!(native.world().calls.iter().all(|(_, asked)| !asked.starts_with("set ")));
}

#[tokio::test]
async fn odd_trees_are_read_as_far_as_they_go() {
    let rig = Rig::order();
    {
        let mut world = rig.world();
        let (canvas, window, gift) = (world.tagged("canvas"), world.with("AXRole", "AXWindow"), world.tagged("gift"));
        world.add(canvas, "AXButton Title=\"Inner\"");
        world[canvas].children.extend([canvas, window]);
        world[canvas].no_batches = true;
        world[gift].dead = true;
    }
    let nodes = rig.nodes(Detail::Showing).await;
    named(&nodes, Role::Button, "Inner");
    assert!(nodes.iter().all(|node| node.name != "Gift wrap"));

    let canvas = rig.world().tagged("canvas");
    (0..1000).fold(canvas, |parent, _| rig.world().add(parent, "AXGroup"));
    let tree = rig.mac.read(&rig.window().await, Detail::Showing, &soon()).await.unwrap();
    assert!(tree.truncated && flatten(tree.root).len() < MAX_DEPTH + nodes.len());
}

#[tokio::test]
async fn one_view_that_cannot_answer_does_not_hide_the_rest() {
    let rig = Rig::order();
    let canvas = rig.world().tagged("canvas");
    rig.world()[canvas].orphaned = true;
    let tree = rig.mac.read(&rig.window().await, Detail::Showing, &soon()).await.unwrap();
    assert!(tree.truncated);
    named(&tree.root.children, Role::Button, "Save");
}

#[tokio::test]
async fn a_hung_app_ends_the_read_at_its_deadline_without_stalling_this_thread() {
    let rig = Rig::order();
    let window = rig.window().await;
    rig.world().calls.clear();
    rig.world().hangs_after = Some(6);
    let deadline = Deadline::after(Duration::from_millis(900));
    let ticks = async {
        tokio::time::sleep(Duration::from_millis(1)).await;
        deadline.remaining()
    };
    let (tree, left_at_tick) = tokio::join!(rig.mac.read(&window, Detail::Showing, &deadline), ticks);
    let tree = tree.unwrap();
    assert!(tree.truncated && !tree.root.children.is_empty() && !left_at_tick.is_zero());
    assert_eq!(rig.world().calls.len(), 7);
    assert_eq!(rig.mac.read(&window, Detail::Showing, &soon()).await.unwrap_err(), Error::NotResponding("Shop".into()));
}

#[tokio::test]
async fn a_closed_window_a_lost_grant_and_an_exit_are_told_apart() {
    let rig = Rig::order();
    let window = rig.window().await;
    let read = async || rig.mac.read(&window, Detail::Showing, &soon()).await.unwrap_err();
    rig.world().remove(Id::of(window.handle.get::<Element>().unwrap()));
    assert_eq!(read().await, Error::WindowGone);
    rig.world().quit(rig.pid);
    assert!(matches!(read().await, Error::AppGone(_)));
    rig.world().grants.clear();
    assert!(matches!(read().await, Error::NoPermission(text) if text.contains("Accessibility")));
}
