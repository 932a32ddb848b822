//! Keys and text, sent to the page's own focus.

use futures_util::future::try_join_all;

use super::link::Answer;
use super::protocol::{InsertText, KeyEvent};
use super::tab::Gesture;
use crate::screen::{Chord, Key, Modifiers};

const MAC: bool = cfg!(target_os = "macos");

pub fn modifier_bits(modifiers: Modifiers) -> u8 {
    let held = modifiers.for_keyboard(MAC);
    let bits =
        [(Modifiers::ALT, 1), (Modifiers::CTRL, 2), (Modifiers::CMD | Modifiers::SUPER, 4), (Modifiers::SHIFT, 8)];
    bits.into_iter().filter(|(modifier, _)| held.intersects(*modifier)).map(|(_, bit)| bit).sum()
}

/// A key's `key`, `code` and `keyCode`, as pages see them.
fn identify(key: Key) -> (String, String, u32) {
    let named = |name: &str, number| (name.to_owned(), name.to_owned(), number);
    match key {
        Key::Char(c) if c.is_ascii_alphanumeric() => {
            let (upper, kind) = (c.to_ascii_uppercase(), if c.is_ascii_digit() { "Digit" } else { "Key" });
            (c.to_string(), format!("{kind}{upper}"), upper.into())
        }
        Key::Char(c) => (c.to_string(), String::new(), 0),
        Key::Space => (" ".to_owned(), "Space".to_owned(), 32),
        Key::Return => named("Enter", 13),
        Key::Tab => named("Tab", 9),
        Key::Escape => named("Escape", 27),
        Key::Backspace => named("Backspace", 8),
        Key::Delete => named("Delete", 46),
        Key::Home => named("Home", 36),
        Key::End => named("End", 35),
        Key::PageUp => named("PageUp", 33),
        Key::PageDown => named("PageDown", 34),
        Key::Left => named("ArrowLeft", 37),
        Key::Up => named("ArrowUp", 38),
        Key::Right => named("ArrowRight", 39),
        Key::Down => named("ArrowDown", 40),
        Key::Function(number) => named(&format!("F{number}"), 111 + u32::from(number)),
    }
}

/// On a Mac these shortcuts belong to the menu bar, which a key sent to the page never passes.
fn editing_command(chord: Chord) -> Option<&'static str> {
    let held = chord.modifiers.for_keyboard(MAC);
    match chord.key {
        Key::Char('a') if held == Modifiers::CMD => Some("selectAll"),
        Key::Char('z') if held == Modifiers::CMD => Some("undo"),
        Key::Char('z') if held == Modifiers::CMD | Modifiers::SHIFT => Some("redo"),
        _ => None,
    }
}

fn stroke(chord: Chord) -> [KeyEvent; 2] {
    let (mut key, code, windows_virtual_key_code) = identify(chord.key);
    if chord.modifiers.contains(Modifiers::SHIFT) && matches!(chord.key, Key::Char(_)) {
        key = key.to_uppercase();
    }
    let text = match chord.key {
        _ if !(chord.modifiers - Modifiers::SHIFT).is_empty() => String::new(),
        Key::Return => "\r".to_owned(),
        Key::Char(_) | Key::Space => key.clone(),
        _ => String::new(),
    };
    let modifiers = modifier_bits(chord.modifiers);
    let up = KeyEvent { r#type: "keyUp", modifiers, key, code, windows_virtual_key_code, ..KeyEvent::default() };
    let kind = if text.is_empty() { "rawKeyDown" } else { "keyDown" };
    [KeyEvent { r#type: kind, text, commands: editing_command(chord).into_iter().collect(), ..up.clone() }, up]
}

/// Down and up are sent together, so that no interruption can leave a key held.
pub async fn press(gesture: &Gesture<'_>, chord: Chord) -> Answer<()> {
    try_join_all(stroke(chord).map(|event| gesture.send(event))).await.map(drop)
}

async fn insert(gesture: &Gesture<'_>, text: &str) -> Answer<()> {
    gesture.send(InsertText { text: text.to_owned() }).await.map(drop)
}

/// Types key by key. What no key types, a line break included, is inserted.
pub async fn type_keys(gesture: &Gesture<'_>, text: &str) -> Answer<()> {
    for c in text.chars() {
        match c {
            ' ' => press(gesture, Key::Space.into()).await?,
            _ if c.is_ascii_graphic() => {
                let modifiers = if c.is_ascii_uppercase() { Modifiers::SHIFT } else { Modifiers::empty() };
                press(gesture, Chord { modifiers, key: Key::Char(c.to_ascii_lowercase()) }).await?;
            }
            _ => insert(gesture, &c.to_string()).await?,
        }
    }
    Ok(())
}

/// Enters text in one piece, inside a stroke of no particular key as on-screen keyboards do, for pages that listen for keys.
pub async fn enter(gesture: &Gesture<'_>, text: &str) -> Answer<()> {
    let key = |r#type| KeyEvent {
        r#type,
        key: "Unidentified".to_owned(),
        windows_virtual_key_code: 229,
        ..KeyEvent::default()
    };
    let (down, inserted, up) = (
        gesture.send(key("rawKeyDown")),
        gesture.send(InsertText { text: text.to_owned() }),
        gesture.send(key("keyUp")),
    );
    tokio::try_join!(down, inserted, up).map(drop)
}
