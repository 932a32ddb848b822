//! Text, keys, the clipboard and the pointer.

use std::time::Duration;

use jev_pilot::desktop::macos::system::{Destination, Event, Motion, Value};
use jev_pilot::desktop::{Button, Delivery, Desktop, Direction, Operation, Place, Reach, Refusal, Spot};
use jev_pilot::screen::{Modifiers, Point, Role};

use crate::acting::{BY_ACTION, BY_ATTRIBUTE, NEEDS_FOREGROUND};
use crate::sim::{AZERTY, RUSSIAN, Rig, soon};

const BY_KEYS: Delivery = Delivery::Sent("keys to the process");
const HOME: Point = Point { x: 1500, y: 900 };
const CANVAS: Point = Point { x: 200, y: 400 };

fn noticed(rig: &Rig) -> Vec<String> {
    rig.world().noticed.values().cloned().collect()
}

/// The code and flags of each key that went down.
fn keys(rig: &Rig) -> Vec<(u16, u64)> {
    let down = |(event, _): &(Event, _)| {
        if let Event::Key { code, flags, down: true, .. } = *event { Some((code, flags)) } else { None }
    };
    rig.world().events.iter().filter_map(down).collect()
}

fn click(at: Spot<'_>, count: u8) -> Operation<'_> {
    Operation::Click { at, button: Button::Left, count, modifiers: Modifiers::empty() }
}

#[tokio::test]
async fn native_text_goes_through_the_text_system_without_keys() {
    let rig = Rig::editor();
    let field = rig.find(Role::TextArea, "").await;
    let write =
        async |text, at| assert_eq!(rig.quietly(Operation::Write { field: &field, text, at }).await, BY_ATTRIBUTE);
    write("😀 \"one\"\n", Place::Caret).await;
    write("two", Place::End).await;
    let area = rig.world().with("AXRole", "AXTextArea");
    rig.world().put(area, "AXSelectedTextRange", Value::Span(0, 2));
    write("!", Place::Caret).await;
    assert_eq!(noticed(&rig), ["😀! \"one\"\ntwo"]);
    write("", Place::Replace).await;
    assert_eq!((noticed(&rig), keys(&rig)), (vec![String::new()], vec![]));
}

#[tokio::test]
async fn web_fields_are_typed_into_whatever_the_layout() {
    for selectable in [true, false] {
        let rig = Rig::page();
        let email = rig.world().tagged("email");
        rig.world()[email].settable.retain(|name| selectable || name != "AXSelectedTextRange");
        rig.world().layout = AZERTY;
        let field = rig.find(Role::TextField, "Email").await;
        for (text, at, expected) in
            [("zoë😀", Place::Replace, "zoë😀"), ("@qa", Place::End, "zoë😀@qa"), ("", Place::Replace, "")]
        {
            assert_eq!(rig.quietly(Operation::Write { field: &field, text, at }).await, BY_KEYS);
            assert_eq!(noticed(&rig), [expected]);
        }
    }
    let rig = Rig::page();
    rig.quietly(Operation::SetNumber { control: &rig.find(Role::Stepper, "Age").await, value: 41.0 }).await;
    assert_eq!(noticed(&rig), ["41"]);
}

#[tokio::test]
async fn no_key_is_sent_when_the_field_does_not_take_the_focus() {
    let rig = Rig::page();
    let email = rig.world().tagged("email");
    rig.world()[email].settable.clear();
    let field = rig.find(Role::TextField, "Email").await;
    assert_eq!(rig.quietly(Operation::Write { field: &field, text: "x", at: Place::End }).await, NEEDS_FOREGROUND);
    assert_eq!(keys(&rig), []);
}

#[tokio::test]
async fn a_password_is_typed_and_never_touches_the_clipboard() {
    let rig = Rig::order();
    let field = rig.find(Role::PasswordField, "").await;
    for text in ["first", "s3cret"] {
        assert_eq!(rig.quietly(Operation::Write { field: &field, text, at: Place::Replace }).await, BY_KEYS);
    }
    assert_eq!(noticed(&rig), ["s3cret"]);
    let two_lines =
        rig.perform(Operation::Write { field: &field, text: "a\nb", at: Place::Replace }, Reach::Foreground).await;
    assert!(matches!(two_lines, Delivery::NotSent(Refusal::Unsupported(_))));
    rig.assert_undisturbed();
}

#[tokio::test]
async fn a_line_break_is_pasted_into_a_page_and_the_whole_clipboard_comes_back() {
    let rig = Rig::page();
    let copied = vec![
        vec![("public.png".to_owned(), vec![1, 2]), ("public.tiff".to_owned(), vec![3])],
        vec![("public.file-url".to_owned(), vec![4])],
    ];
    rig.world().clipboard = copied.clone();
    let field = rig.find(Role::TextArea, "Notes").await;
    for operation in [
        Operation::Paste { field: &field, text: "b" },
        Operation::Write { field: &field, text: "a\n", at: Place::Replace },
    ] {
        assert_eq!(rig.quietly(operation).await, NEEDS_FOREGROUND);
    }
    for operation in [
        Operation::Write { field: &field, text: "a\n", at: Place::Replace },
        Operation::Paste { field: &field, text: "b" },
    ] {
        assert_eq!(rig.perform(operation, Reach::Foreground).await, Delivery::Sent("keyboard"));
        assert_eq!(rig.world().clipboard, copied);
    }
    assert_eq!((noticed(&rig), keys(&rig)), (vec!["a\nb".to_owned()], vec![(9, 0x10_0000); 2]));
}

#[tokio::test]
async fn chords_follow_the_layout() {
    let cases = [
        (None, "cmd+a", (0, 0x10_0000)),
        (Some(AZERTY), "cmd+a", (12, 0x10_0000)),
        (Some(AZERTY), "cmd+1", (18, 0x12_0000)),
        (Some(RUSSIAN), "cmd+a", (0, 0x10_0000)),
        (Some(RUSSIAN), "ctrl+e", (14, 0x4_0000)),
        (None, "super+plus", (24, 0x12_0000)),
        (None, "alt+left", (123, 0xa8_0000)),
        (None, "return", (36, 0)),
        (None, "f5", (96, 0x80_0000)),
    ];
    for (layout, chord, key) in cases {
        let rig = Rig::order();
        if let Some(layout) = layout {
            rig.world().layout = layout;
        }
        assert_eq!(rig.quietly(Operation::Key { chord: chord.parse().unwrap(), focus: None }).await, BY_KEYS);
        assert_eq!((keys(&rig), rig.world().events.len()), (vec![key], 2), "{chord}");
    }
    let missing = Rig::order().quietly(Operation::Key { chord: "cmd+ß".parse().unwrap(), focus: None }).await;
    assert!(matches!(missing, Delivery::NotSent(Refusal::Unsupported(_))));
}

#[tokio::test]
async fn a_shortcut_that_the_background_disables_is_not_sent_into_the_void() {
    let rig = Rig::editor();
    let save = Operation::Key { chord: "cmd+s".parse().unwrap(), focus: None };
    assert_eq!(rig.quietly(save).await, NEEDS_FOREGROUND);
    assert_eq!(rig.perform(save, Reach::Foreground).await, Delivery::Sent("keyboard"));
}

#[tokio::test]
async fn real_keys_stop_when_the_user_moves_and_avoid_a_password_prompt() {
    let rig = Rig::order();
    assert_eq!(rig.quietly(Operation::Keystrokes("hello")).await, NEEDS_FOREGROUND);
    rig.world().user_moves_after = Some(4);
    assert_eq!(rig.perform(Operation::Keystrokes("hello"), Reach::Foreground).await, Delivery::Unknown("keyboard"));
    assert_eq!(rig.world().events.len(), 4);
    rig.world().login.as_mut().unwrap().secure_input = Some(1);
    assert_eq!(rig.perform(Operation::Keystrokes("x"), Reach::Foreground).await, BY_KEYS);
    assert_eq!(rig.world().events[4].1, Destination::Process(rig.pid));
}

#[tokio::test]
async fn a_double_click_counts_its_clicks_and_puts_the_pointer_back() {
    let rig = Rig::order();
    assert_eq!(rig.quietly(click(Spot::Node(&rig.find(Role::Image, "Logo").await), 2)).await, BY_ACTION);
    assert_eq!(rig.quietly(click(Spot::Point(CANVAS), 2)).await, NEEDS_FOREGROUND);
    assert_eq!(rig.perform(click(Spot::Point(CANVAS), 2), Reach::Foreground).await, Delivery::Sent("pointer"));
    let button = |motion, clicks| Event::Button { button: Button::Left, motion, at: CANVAS, clicks, flags: 0 };
    let clicks = [button(Motion::Down, 1), button(Motion::Up, 1), button(Motion::Down, 2), button(Motion::Up, 2)];
    assert_eq!(rig.world().desktop_events(), [&[Event::Move(CANVAS)], &clicks[..], &[Event::Move(HOME)]].concat());
    assert!(
        rig.mac.session(&soon()).await.unwrap().idle.unwrap() >= Duration::from_secs(10),
        "our input passed for the user's"
    );
    tokio::time::sleep(Duration::from_millis(100)).await;
    rig.world().last_input = std::time::Instant::now();
    assert!(rig.mac.session(&soon()).await.unwrap().idle.unwrap() < Duration::from_secs(10));
}

#[tokio::test]
async fn a_covered_point_is_not_clicked() {
    let rig = Rig::order();
    let save = rig.find(Role::Button, "Save").await;
    let window = rig.world().with("AXRole", "AXWindow");
    rig.world().add(window, "AXSheet frame=[100,500,600,100]");
    let covered = |by: &str| Delivery::NotSent(Refusal::Covered(by.into()));
    assert_eq!(rig.perform(click(Spot::Node(&save), 1), Reach::Foreground).await, covered("another part of the app"));
    rig.world().covered = true;
    assert_eq!(rig.perform(click(Spot::Point(CANVAS), 1), Reach::Foreground).await, covered("Notes"));
    assert_eq!(rig.world().events, []);
}

#[tokio::test]
async fn a_drag_always_lets_go() {
    let to = Point { x: 400, y: 460 };
    let drag = Operation::Drag { from: Spot::Point(CANVAS), to: Spot::Point(to), modifiers: Modifiers::ALT };
    for (user_moves_after, delivery, dropped_at) in
        [(None, Delivery::Sent("pointer"), to), (Some(5), Delivery::Unknown("pointer"), CANVAS)]
    {
        let rig = Rig::order();
        rig.world().user_moves_after = user_moves_after;
        assert_eq!(rig.perform(drag, Reach::Foreground).await, delivery);
        let last = rig.world().desktop_events().into_iter().rfind(|event| matches!(event, Event::Button { .. }));
        assert_eq!(
            last,
            Some(Event::Button {
                button: Button::Left,
                motion: Motion::Up,
                at: dropped_at,
                clicks: 1,
                flags: 0x8_0000
            })
        );
    }

    let rig = Rig::order();
    let (window, deadline) = (rig.window().await, soon());
    let held = async {
        while rig.world().events.len() < 2 {
            tokio::task::yield_now().await;
        }
    };
    tokio::select! {
        _ = rig.mac.perform(&window, drag, Reach::Foreground, &deadline) => panic!("it ended before it was abandoned"),
        () = held => {}
    }
    assert!(matches!(
        rig.world().desktop_events()[..],
        [.., Event::Button { motion: Motion::Up, .. }, Event::Move(HOME)]
    ));
}

#[tokio::test]
async fn a_hover_lasts_until_the_desktop_is_given_back() {
    let rig = Rig::order();
    assert_eq!(rig.perform(Operation::Hover(Spot::Point(CANVAS)), Reach::Foreground).await, Delivery::Sent("pointer"));
    assert_eq!(rig.world().pointer, CANVAS);
    rig.mac.close().await;
    assert_eq!(rig.world().pointer, HOME);
}

#[tokio::test]
async fn a_page_scrolls_by_the_wheel() {
    let rig = Rig::page();
    let area = rig.find(Role::Document, "Sign up").await;
    rig.perform(Operation::Scroll { area: &area, direction: Direction::Down }, Reach::Foreground).await;
    assert!(rig.world().desktop_events().contains(&Event::Wheel { at: Point { x: 400, y: 320 }, up: -504, left: 0 }));
}

#[tokio::test]
async fn a_password_never_reaches_the_clipboard() {
    let rig = Rig::order();
    let field = &rig.find(Role::PasswordField, "").await;
    let delivery = rig.perform(Operation::Paste { field, text: "hunter2" }, Reach::Foreground).await;
    assert!(matches!(delivery, Delivery::NotSent(Refusal::Unsupported(_))), "{delivery:?}");
    rig.assert_undisturbed();
}
