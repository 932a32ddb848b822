//! Operations that go through accessibility actions and attributes.

use jev_pilot::desktop::macos::system::{AxError, Value};
use jev_pilot::desktop::{
    AppOperation, Delivery, Desktop, Detail, Direction, Operation, Reach, Refusal, WindowOperation,
};
use jev_pilot::screen::{Rect, Role, States};

use crate::sim::apps::wire_calculator;
use crate::sim::{Rig, fixture, named, outline, soon};

pub const BY_ACTION: Delivery = Delivery::Sent("accessibility action");
pub const BY_ATTRIBUTE: Delivery = Delivery::Sent("accessibility attribute");
pub const NEEDS_FOREGROUND: Delivery = Delivery::NotSent(Refusal::NeedsForeground);

#[tokio::test]
async fn a_press_takes_three_calls() {
    let rig = Rig::new("Calculator", fixture("calculator"));
    wire_calculator(&mut rig.world());
    let (seven, window) = (rig.find(Role::Button, "7").await, rig.window().await);
    rig.world().calls.clear();
    assert_eq!(rig.mac.perform(&window, Operation::Press(&seven), Reach::Background, &soon()).await, Ok(BY_ACTION));
    assert_eq!(rig.world().calls.len(), 3);
    rig.find(Role::Text, "7").await;
}

#[tokio::test]
async fn a_press_that_errors_after_it_worked_is_unknown_and_not_repeated() {
    for error in [AxError::CANNOT_COMPLETE, AxError::INVALID_ELEMENT, AxError::FAILURE] {
        let rig = Rig::order();
        let save = rig.world().tagged("save");
        rig.world().on_press(save, move |_| Err(error));
        let delivery = rig.quietly(Operation::Press(&rig.find(Role::Button, "Save").await)).await;
        assert_eq!(delivery, Delivery::Unknown("accessibility action"));
        assert_eq!(rig.world().performed, [(save, "AXPress".into())]);
    }
}

#[tokio::test]
async fn nothing_is_sent_to_a_dead_or_disabled_control_or_a_hung_app() {
    let rig = Rig::order();
    let (save, print, window) =
        (rig.find(Role::Button, "Save").await, rig.find(Role::Button, "Print").await, rig.window().await);
    assert_eq!(rig.quietly(Operation::Press(&print)).await, Delivery::NotSent(Refusal::Disabled));
    let dead = rig.world().tagged("save");
    rig.world().remove(dead);
    assert_eq!(rig.quietly(Operation::Press(&save)).await, Delivery::NotSent(Refusal::Gone));
    rig.world().hung.insert(rig.pid);
    let brief = soon().within(std::time::Duration::from_millis(100));
    assert!(rig.mac.perform(&window, Operation::Press(&print), Reach::Background, &brief).await.is_err());
    assert!(rig.world().performed.is_empty());
}

#[tokio::test]
async fn pressing_a_field_focuses_it_and_never_confirms_it() {
    let rig = Rig::order();
    assert_eq!(rig.quietly(Operation::Press(&rig.find(Role::TextField, "Code").await)).await, BY_ATTRIBUTE);
    assert!(rig.find(Role::TextField, "Code").await.is(States::FOCUSED));
    assert!(rig.world().performed.is_empty());
}

#[tokio::test]
async fn a_menu_command_runs_in_the_background_on_the_right_window() {
    let rig = Rig::editor();
    let ours = rig.window().await;
    let app = rig.world().root(rig.pid);
    let other = rig.world().add(app, "AXWindow Title=\"Other\", frame=[0,0,300,300]");
    rig.world().make_main(other);
    let new = rig.find(Role::MenuItem, "New").await;
    assert_eq!(rig.quietly(Operation::Press(&new)).await, BY_ACTION);
    assert_eq!(rig.windows().await.iter().find(|window| window.active).unwrap().id, ours.id);

    // With the user in the app's other window, turning to ours would take their keyboard.
    rig.world().make_main(other);
    rig.world().front = rig.pid;
    assert_eq!(rig.perform(Operation::Press(&new), Reach::Background).await, NEEDS_FOREGROUND);
    assert_eq!(rig.world().performed.len(), 1);
}

#[tokio::test]
async fn a_command_that_needs_a_key_window_needs_the_foreground() {
    let rig = Rig::editor();
    let (save, revert) = (rig.find(Role::MenuItem, "Save…").await, rig.find(Role::MenuItem, "Revert").await);
    assert_eq!(rig.quietly(Operation::Press(&save)).await, NEEDS_FOREGROUND);
    assert_eq!(rig.perform(Operation::Press(&save), Reach::Foreground).await, BY_ACTION);
    assert_eq!(rig.perform(Operation::Press(&revert), Reach::Foreground).await, Delivery::NotSent(Refusal::Disabled));
    assert_eq!(rig.world().performed.iter().filter(|(_, action)| action == "AXPress").count(), 1);
}

#[tokio::test]
async fn a_pop_up_is_opened_chosen_from_and_left_closed() {
    for extra in ["", "stays_open=true,"] {
        let rig = Rig::order();
        let canvas = rig.world().tagged("canvas");
        rig.world().add(
            canvas,
            &format!("AXPopUpButton tag=\"ink\", Title=\"Ink\", {extra} Value=\"Red\", options=[\"Red\",\"Blue\"]"),
        );
        let popup = rig.find(Role::PopUp, "Ink").await;
        assert_eq!(rig.quietly(Operation::Press(&popup)).await, BY_ACTION);
        assert!(rig.find(Role::Option, "Red").await.is(States::SELECTED));
        let option = rig.find(Role::Option, "Blue").await;
        assert_eq!(rig.quietly(Operation::Choose { popup: &popup, option: &option }).await, BY_ACTION);
        assert_eq!(rig.value("ink"), "Blue");
        assert!(rig.nodes(Detail::Showing).await.iter().all(|node| !node.is(States::MODAL)));
        assert!(rig.world().events.is_empty());
    }
}

#[tokio::test]
async fn a_folded_option_is_chosen_in_one_operation_or_not_at_all() {
    let rig = Rig::order();
    let size = rig.world().tagged("size");
    rig.world().add(size, "AXMenu frame=[0,0,0,0]\n AXMenuItem Title=\"Large\"\n AXMenuItem Title=\"Huge\"");
    let popup = rig.find(Role::PopUp, "").await;
    for (name, delivery) in [("Large", BY_ACTION), ("Huge", Delivery::NotSent(Refusal::Gone))] {
        let option = rig.find(Role::Option, name).await;
        assert_eq!(rig.quietly(Operation::Choose { popup: &popup, option: &option }).await, delivery);
        assert_eq!(rig.value("size"), "Large");
        assert!(rig.nodes(Detail::Showing).await.iter().all(|node| !node.is(States::MODAL)));
    }
}

#[tokio::test]
async fn dismissing_closes_a_menu_and_never_sends_a_stray_escape() {
    let rig = Rig::order();
    let popup = rig.find(Role::PopUp, "").await;
    rig.quietly(Operation::Press(&popup)).await;
    for _ in 0..2 {
        assert!(matches!(rig.quietly(Operation::Dismiss(&popup)).await, Delivery::Sent(_)));
    }
    assert!(rig.nodes(Detail::Showing).await.iter().all(|node| node.role != Role::Option));
    assert_eq!((rig.value("size"), rig.world().events.len()), ("Small".into(), 0));
}

#[tokio::test]
async fn rows_are_selected_added_and_removed() {
    let rig = Rig::contacts(5);
    let rows =
        async || rig.nodes(Detail::Showing).await.into_iter().filter(|node| node.role == Role::Row).collect::<Vec<_>>();
    let all = rows().await;
    for (operation, selected) in [
        (Operation::Select(&all[0]), vec![0]),
        (Operation::Press(&all[1]), vec![1]),
        (Operation::Include { item: &all[3], included: true }, vec![1, 3]),
        (Operation::Include { item: &all[1], included: false }, vec![3]),
    ] {
        assert_eq!(rig.quietly(operation).await, BY_ATTRIBUTE);
        let now = rows().await;
        assert_eq!((0..5).filter(|&row| now[row].is(States::SELECTED)).collect::<Vec<_>>(), selected);
    }
}

#[tokio::test]
async fn numbers_are_set_or_stepped_to() {
    let rig = Rig::order();
    for (role, name, value, reached) in [
        (Role::Slider, "Volume", 0.75, 0.75),
        (Role::Stepper, "Copies", 4.0, 4.0),
        (Role::Stepper, "Copies", -3.0, 1.0),
    ] {
        let control = rig.find(role, name).await;
        assert!(matches!(rig.quietly(Operation::SetNumber { control: &control, value }).await, Delivery::Sent(_)));
        assert_eq!(rig.find(role, name).await.range.unwrap().value, reached);
    }
}

#[tokio::test]
async fn scrolling_moves_the_bar_by_a_page_and_revealing_centres() {
    let rig = Rig::contacts(125);
    let (area, bar) = (rig.find(Role::ScrollArea, "").await, rig.world().tagged("bar"));
    assert_eq!(rig.quietly(Operation::Scroll { area: &area, direction: Direction::Down }).await, BY_ATTRIBUTE);
    assert_eq!(rig.world().get(bar, "AXValue"), Value::Number(450.0 / 2000.0));
    assert_eq!(rig.quietly(Operation::Scroll { area: &area, direction: Direction::Right }).await, NEEDS_FOREGROUND);

    let tree = "AXWindow frame=[0,0,400,500]\n AXScrollArea frame=[0,0,400,500]\n  AXGroup frame=[0,0,400,1500]\n   \
                AXButton Title=\"Far\", frame=[0,740,80,20]\n  AXScrollBar tag=\"bar\", Value=0";
    let rig = Rig::new("Settings", outline(tree));
    assert_eq!(rig.quietly(Operation::Reveal(&rig.find(Role::Button, "Far").await)).await, BY_ATTRIBUTE);
    let bar = rig.world().tagged("bar");
    assert_eq!(rig.world().get(bar, "AXValue"), Value::Number(0.5));

    let rig = Rig::page();
    assert_eq!(rig.quietly(Operation::Reveal(&rig.find(Role::Button, "Join").await)).await, BY_ACTION);
}

#[tokio::test]
async fn named_actions_go_by_their_short_names_and_a_miss_lists_them() {
    let rig = Rig::order();
    let nodes = rig.nodes(Detail::Showing).await;
    let node = named(&nodes, Role::Image, "Logo");
    assert_eq!(rig.quietly(Operation::Named { node, action: "show details" }).await, BY_ACTION);
    assert_eq!(rig.world().performed[0].1, "Name:show details\nTarget:0x0\nSelector:(null)");
    let miss = Refusal::Unsupported("its actions are AXOpen, show details".into());
    assert_eq!(rig.quietly(Operation::Named { node, action: "AXPress" }).await, Delivery::NotSent(miss));
    assert_eq!(rig.quietly(Operation::ContextMenu(node)).await, NEEDS_FOREGROUND);
    assert_eq!(rig.quietly(Operation::ContextMenu(named(&nodes, Role::TextField, "Code"))).await, BY_ACTION);
}

#[tokio::test]
async fn windows_move_without_animation_minimize_and_close() {
    let rig = Rig::order();
    let (app, bounds) = (rig.world().root(rig.pid), Rect::new(-900, 20, 640, 480));
    rig.world().put(app, "AXEnhancedUserInterface", Value::Flag(true));
    rig.world().on_set.insert(
        "AXPosition",
        std::sync::Arc::new(move |world| {
            if world.get(app, "AXEnhancedUserInterface") == Value::Flag(true) { Err(AxError::FAILURE) } else { Ok(()) }
        }),
    );
    assert_eq!(rig.quietly(Operation::Window(WindowOperation::Place(bounds))).await, BY_ATTRIBUTE);
    assert_eq!(rig.window().await.bounds, Some(bounds));
    assert_eq!(rig.world().get(app, "AXEnhancedUserInterface"), Value::Flag(true));
    for (operation, minimized) in [(WindowOperation::Minimize, true), (WindowOperation::Restore, false)] {
        rig.quietly(Operation::Window(operation)).await;
        assert_eq!(rig.window().await.minimized, minimized);
    }
    assert_eq!(rig.quietly(Operation::Window(WindowOperation::Close)).await, BY_ACTION);
    let world = rig.world();
    assert_eq!(world.performed, [(world.tagged("close"), "AXPress".into())]);
}

#[tokio::test]
async fn only_the_foreground_activates_and_the_keyboard_goes_back() {
    let rig = Rig::order();
    let front = rig.mac.session(&soon()).await.unwrap().front.unwrap();
    let activate = Operation::App(AppOperation::Activate);
    for operation in
        [activate, Operation::Window(WindowOperation::Raise), Operation::Window(WindowOperation::Fullscreen)]
    {
        assert_eq!(rig.quietly(operation).await, NEEDS_FOREGROUND);
    }
    assert_eq!(rig.perform(activate, Reach::Foreground).await, Delivery::Sent("activation"));
    assert_eq!(rig.mac.session(&soon()).await.unwrap().front.unwrap().pid, rig.pid);
    rig.mac.refocus(front, &soon()).await.unwrap();
    assert_eq!(rig.mac.session(&soon()).await.unwrap().front, Some(front));
    assert_eq!(rig.quietly(Operation::App(AppOperation::Hide)).await, BY_ATTRIBUTE);
    assert_eq!(rig.quietly(Operation::App(AppOperation::Quit)).await, Delivery::Sent("quit request"));
    assert_eq!(rig.mac.apps(&soon()).await.unwrap().len(), 1);
}
