//! Chords as key codes, under the layout in use.

use crate::desktop::macos::system::System;
use crate::screen::{Chord, Key, Modifiers};

/// These keys are in the same place on every layout.
const NAMED: [(Key, u16); 14] = [
    (Key::Return, 36),
    (Key::Tab, 48),
    (Key::Space, 49),
    (Key::Backspace, 51),
    (Key::Escape, 53),
    (Key::Home, 115),
    (Key::PageUp, 116),
    (Key::Delete, 117),
    (Key::End, 119),
    (Key::PageDown, 121),
    (Key::Left, 123),
    (Key::Right, 124),
    (Key::Down, 125),
    (Key::Up, 126),
];
const FUNCTION: [u16; 20] =
    [122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111, 105, 107, 113, 106, 64, 79, 80, 90];

const FLAGS: [(Modifiers, u64); 4] = [
    (Modifiers::SHIFT, 0x2_0000),
    (Modifiers::CTRL, 0x4_0000),
    (Modifiers::ALT, 0x8_0000),
    (Modifiers::CMD, 0x10_0000),
];
/// A real keyboard sets these for its arrow, navigation and function keys, and shortcuts match on them.
const NUMERIC_PAD: u64 = 0x20_0000;
const FUNCTION_KEY: u64 = 0x80_0000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Stroke {
    pub(super) code: u16,
    pub(super) flags: u64,
    pub(super) text: Option<char>,
}

impl Stroke {
    /// Types `c` whatever the layout and input method.
    pub(super) fn typing(c: char) -> Self {
        Self { code: 0, flags: 0, text: Some(c) }
    }
}

pub(super) fn flags(modifiers: Modifiers) -> u64 {
    let held = modifiers.for_keyboard(true);
    FLAGS.iter().filter(|(modifier, _)| held.contains(*modifier)).map(|(_, flag)| flag).sum()
}

fn fixed_keys() -> impl Iterator<Item = (Key, u16)> {
    NAMED.into_iter().chain((1..).map(Key::Function).zip(FUNCTION))
}

pub(in crate::desktop::macos) fn named_key(code: u16) -> Option<Key> {
    fixed_keys().find(|&(_, known)| known == code).map(|(key, _)| key)
}

/// Nothing if the layout has no such key. A position is never guessed: on AZERTY, the A of US keyboards is Q.
pub(super) fn stroke(system: &dyn System, chord: Chord) -> Option<Stroke> {
    let held = chord.modifiers.for_keyboard(true);
    let Key::Char(wanted) = chord.key else {
        let (key, code) = fixed_keys().find(|&(key, _)| key == chord.key)?;
        let implied = match key {
            Key::Left | Key::Right | Key::Up | Key::Down => FUNCTION_KEY | NUMERIC_PAD,
            Key::Return | Key::Tab | Key::Space | Key::Backspace | Key::Escape => 0,
            _ => FUNCTION_KEY,
        };
        return Some(Stroke { code, flags: flags(held) | implied, text: None });
    };
    // The layout, too, is as it was at the last turn.
    system.turn_run_loop();
    let find = |state: Modifiers, added: Modifiers| {
        // The main block, and the two extra keys of Japanese keyboards.
        let code = (0..=50).chain([93, 94]).find(|&code| system.key_char(code, state) == Some(wanted))?;
        Some(Stroke { code, flags: flags(held | added), text: None })
    };
    let none = Modifiers::empty();
    // Some layouts rearrange themselves under Command, and non-Latin ones keep their Latin letters there.
    find(held & Modifiers::CMD, none)
        .or_else(|| {
            [Modifiers::SHIFT, Modifiers::ALT, Modifiers::SHIFT | Modifiers::ALT]
                .into_iter()
                .find_map(|added| find(added, added))
        })
        .or_else(|| if held.is_empty() { Some(Stroke::typing(wanted)) } else { find(Modifiers::CMD, none) })
}
