//! Keys by meaning, never by position: backends resolve them through the current layout.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(transparent)]
    pub struct Modifiers: u8 {
        const CTRL = 1;
        const ALT = 1 << 1;
        const SHIFT = 1 << 2;
        /// Command on macOS; Control elsewhere.
        const CMD = 1 << 3;
        /// The logo key; Command on macOS.
        const SUPER = 1 << 4;
    }
}

impl Modifiers {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.to_lowercase().as_str() {
            "ctrl" | "control" | "strg" | "⌃" => Self::CTRL,
            "alt" | "option" | "opt" | "⌥" => Self::ALT,
            "shift" | "⇧" => Self::SHIFT,
            "cmd" | "command" | "primary" | "⌘" => Self::CMD,
            "super" | "meta" | "win" => Self::SUPER,
            _ => return None,
        })
    }

    /// Leaves only modifiers that the keyboard has: no `SUPER` on a Mac, no `CMD` elsewhere.
    pub fn for_keyboard(self, mac: bool) -> Self {
        let (from, to) = if mac { (Self::SUPER, Self::CMD) } else { (Self::CMD, Self::CTRL) };
        if self.contains(from) { (self - from) | to } else { self }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    /// The key that types this character. Letters are lower case.
    Char(char),
    Return,
    Tab,
    Space,
    Escape,
    Backspace,
    Delete,
    Home,
    End,
    PageUp,
    PageDown,
    Left,
    Right,
    Up,
    Down,
    /// F1 to F20.
    Function(u8),
}

/// The first name is the one that is printed.
const NAMED_KEYS: [(Key, &[&str]); 16] = [
    (Key::Return, &["Return", "Enter"]),
    (Key::Tab, &["Tab"]),
    (Key::Space, &["Space", "Spacebar"]),
    (Key::Escape, &["Escape", "Esc"]),
    (Key::Backspace, &["Backspace"]),
    (Key::Delete, &["Delete", "Del"]),
    (Key::Home, &["Home"]),
    (Key::End, &["End"]),
    (Key::PageUp, &["PageUp", "PgUp"]),
    (Key::PageDown, &["PageDown", "PgDown", "PgDn"]),
    (Key::Left, &["Left", "ArrowLeft", "LeftArrow"]),
    (Key::Right, &["Right", "ArrowRight", "RightArrow"]),
    (Key::Up, &["Up", "ArrowUp", "UpArrow"]),
    (Key::Down, &["Down", "ArrowDown", "DownArrow"]),
    (Key::Char('+'), &["Plus"]),
    (Key::Char('-'), &["Minus"]),
];

impl Key {
    pub fn named(name: &str) -> Option<Self> {
        let mut chars = name.chars().flat_map(char::to_lowercase);
        if let (Some(only), None) = (chars.next(), chars.next()) {
            return Some(if only == ' ' { Self::Space } else { Self::Char(only) });
        }
        let name = name.replace([' ', '_'], "");
        if let Some(number @ 1..=20) = name.strip_prefix(['f', 'F']).and_then(|digits| digits.parse().ok()) {
            return Some(Self::Function(number));
        }
        let known = NAMED_KEYS.iter().find(|(_, names)| names.iter().any(|known| known.eq_ignore_ascii_case(&name)));
        known.map(|(key, _)| *key)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (NAMED_KEYS.iter().find(|(key, _)| key == self), self) {
            (Some((_, names)), _) => f.write_str(names[0]),
            (None, Self::Function(number)) => write!(f, "F{number}"),
            (None, Self::Char(c)) => write!(f, "{}", c.to_ascii_uppercase()),
            (None, other) => write!(f, "{other:?}"),
        }
    }
}

/// A key with the modifiers held for it, written as `Ctrl+Shift+S`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Chord {
    pub modifiers: Modifiers,
    pub key: Key,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("\"{0}\" is not a key. Write a key or a chord, such as Return, F5 or Ctrl+Shift+S")]
pub struct NotAKey(String);

impl From<Key> for Chord {
    fn from(key: Key) -> Self {
        Self { modifiers: Modifiers::empty(), key }
    }
}

impl FromStr for Chord {
    type Err = NotAKey;

    fn from_str(text: &str) -> Result<Self, NotAKey> {
        let mut modifiers = Modifiers::empty();
        let mut rest = text.trim();
        while let Some((modifier, tail)) = leading_modifier(rest) {
            modifiers |= modifier;
            rest = tail.trim_start();
        }
        let key = Key::named(rest).ok_or_else(|| NotAKey(text.to_owned()))?;
        Ok(Self { modifiers, key })
    }
}

fn leading_modifier(text: &str) -> Option<(Modifiers, &str)> {
    let symbol = || text.split_at_checked(text.chars().next()?.len_utf8());
    let cuts = [text.split_once('+'), text.split_once('-'), symbol()];
    cuts.into_iter().flatten().find_map(|(head, tail)| Some((Modifiers::named(head.trim_end())?, tail)))
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, _) in self.modifiers.iter_names() {
            write!(f, "{}{}+", &name[..1], name[1..].to_lowercase())?;
        }
        self.key.fmt(f)
    }
}

impl TryFrom<String> for Chord {
    type Error = NotAKey;

    fn try_from(text: String) -> Result<Self, NotAKey> {
        text.parse()
    }
}

impl From<Chord> for String {
    fn from(chord: Chord) -> Self {
        chord.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_parse_as_people_write_them() {
        let cases = [
            ("ctrl+shift+s", "Ctrl+Shift+S"),
            ("Control - S", "Ctrl+S"),
            ("⌘⇧Z", "Shift+Cmd+Z"),
            ("enter", "Return"),
            ("page down", "PageDown"),
            ("ctrl++", "Ctrl+Plus"),
            ("alt+f4", "Alt+F4"),
        ];
        for (written, printed) in cases {
            let chord: Chord = written.parse().unwrap();
            assert_eq!(chord.to_string(), printed);
            assert_eq!(printed.parse(), Ok(chord));
        }
        for wrong in ["", "ctrl+", "Save", "f21", "hyper+s"] {
            assert!(wrong.parse::<Chord>().is_err(), "{wrong}");
        }
    }
}
