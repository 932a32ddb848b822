//! Terminal apps, whose screens macOS calls text areas or does not expose at all.

use jev_pilot::control::Reason;
use jev_pilot::desktop::macos::system::Event;
use jev_pilot::desktop::{Delivery, Detail, Operation, Place, Reach, Refusal};
use jev_pilot::screen::{Role, States};

use crate::acting::NEEDS_FOREGROUND;
use crate::sim::{Rig, outline};

const BARE: &str =
    "AXWindow Title=\"zsh\", frame=[0,0,600,400]\n AXButton Subrole=\"AXCloseButton\", frame=[8,8,16,16]";
const SCREEN: &str = "\n AXScrollArea frame=[0,30,600,370]\n  AXTextArea Value=\"% \", frame=[0,30,600,370]";

fn app(id: &str, content: &str) -> Rig {
    let rig = Rig::new("Shell", outline(&format!("{BARE}{content}")));
    rig.world().processes[1].bundle_id = Some(id.into());
    rig
}

/// What each key that went down typed.
fn typed(rig: &Rig) -> Vec<Option<char>> {
    let down =
        |(event, _): &(Event, _)| if let Event::Key { text, down: true, .. } = *event { Some(text) } else { None };
    rig.world().events.iter().filter_map(down).collect()
}

#[tokio::test]
async fn a_terminal_apps_screen_is_a_terminal_with_the_focus() {
    for (id, content) in [
        ("com.apple.Terminal", SCREEN),
        ("com.googlecode.iterm2", SCREEN),
        ("com.mitchellh.ghostty", SCREEN),
        ("net.kovidgoyal.kitty", SCREEN),
        ("dev.warp.Warp-Stable", SCREEN),
        ("org.alacritty", ""),
        ("com.github.wez.wezterm", ""),
    ] {
        let nodes = app(id, content).nodes(Detail::Showing).await;
        let terminals = nodes.iter().filter(|node| node.role == Role::Terminal);
        let found: Vec<_> = terminals.map(|node| (node.value.as_deref(), node.is(States::FOCUSED))).collect();
        assert_eq!(found, [((!content.is_empty()).then_some("% "), true)], "{id}");
    }
}

#[tokio::test]
async fn an_editor_and_a_terminals_settings_hold_no_terminal() {
    let settings = "\n AXTextField Value=\"80\", frame=[10,40,80,20]";
    for rig in [app("com.apple.TextEdit", SCREEN), app("com.apple.Terminal", settings)] {
        assert!(rig.nodes(Detail::Showing).await.iter().all(|node| node.role != Role::Terminal));
    }
}

#[tokio::test]
async fn a_terminal_gets_one_line_as_keys_and_nothing_else() {
    let rig = app("com.apple.Terminal", SCREEN);
    let field = &rig.find(Role::Terminal, "").await;
    for runs in [Operation::Write { field, text: "ls\n", at: Place::Caret }, Operation::Paste { field, text: "ls\n" }] {
        assert!(matches!(rig.perform(runs, Reach::Foreground).await, Delivery::NotSent(Refusal::Unsupported(_))));
    }
    let delivery = rig.quietly(Operation::Write { field, text: "ls", at: Place::Caret }).await;
    assert_eq!((delivery, typed(&rig)), (Delivery::Sent("keys to the process"), vec![Some('l'), Some('s')]));
}

#[tokio::test]
async fn a_terminal_that_cannot_be_read_back_is_typed_into_only_in_front() {
    let rig = app("org.alacritty", "");
    let field = &rig.find(Role::Terminal, "").await;
    let write = || Operation::Write { field, text: "ls", at: Place::Caret };
    assert_eq!(rig.quietly(write()).await, NEEDS_FOREGROUND);
    assert_eq!(rig.perform(write(), Reach::Foreground).await, Delivery::Sent("keyboard"));
    let enter = Operation::Key { chord: "Return".parse().unwrap(), focus: Some(field) };
    assert_eq!(rig.perform(enter, Reach::Foreground).await, Delivery::Sent("keyboard"));
    assert_eq!(typed(&rig), [Some('l'), Some('s'), None]);
}

#[tokio::test]
async fn return_in_a_terminal_needs_confirmation() {
    for rig in [app("com.apple.Terminal", SCREEN), app("org.alacritty", "")] {
        let outcome = rig.pursue("in Shell, press Return", true).await;
        assert_eq!(outcome.reason, Some(Reason::NeedsConfirmation), "{outcome:?}");
        assert_eq!(rig.world().events, []);
    }
}
