//! Which key gives which symbol under the current layout.

use x11rb::connection::Connection;
use x11rb::protocol::xkb::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{ConnectionExt, KeyButMask, ModMask};
use xkeysym::Keysym;

use super::{Reply, X};
use crate::screen::{Key, Modifiers};

pub const MODIFIER_KEYS: [(Modifiers, Keysym, KeyButMask); 4] = [
    (Modifiers::CTRL, Keysym::Control_L, KeyButMask::CONTROL),
    (Modifiers::ALT, Keysym::Alt_L, KeyButMask::MOD1),
    (Modifiers::SHIFT, Keysym::Shift_L, KeyButMask::SHIFT),
    (Modifiers::SUPER, Keysym::Super_L, KeyButMask::MOD4),
];

pub struct Keymap {
    first_code: u8,
    /// For each key: plain and shifted in the first layout, then in the second, then the rest.
    keys: Vec<Vec<u32>>,
    /// Which of the user's layouts is in use.
    pub group: u8,
    pub caps_lock: bool,
    /// The user is holding a modifier or a button.
    pub held: bool,
}

impl Keymap {
    pub fn read(x: &X) -> Reply<Self> {
        let (first_code, last_code) = (x.connection.setup().min_keycode, x.connection.setup().max_keycode);
        x.connection.xkb_use_extension(1, 0)?.reply()?;
        let state = x.connection.xkb_get_state(xkb::ID::USE_CORE_KBD.into())?.reply()?;
        let map = x.connection.get_keyboard_mapping(first_code, last_code - first_code + 1)?.reply()?;
        Ok(Self {
            first_code,
            keys: map.keysyms.chunks(usize::from(map.keysyms_per_keycode).max(1)).map(<[u32]>::to_vec).collect(),
            group: state.group.into(),
            caps_lock: state.locked_mods.contains(ModMask::LOCK),
            held: u16::from(state.base_mods) != 0 || u16::from(state.ptr_btn_state) != 0,
        })
    }

    fn codes(&self) -> impl Iterator<Item = (u8, &[u32])> {
        (self.first_code..=u8::MAX).zip(self.keys.iter().map(Vec::as_slice))
    }

    /// The key, and whether it needs Shift. `None` for a symbol that takes more than that.
    pub fn find(&self, symbol: Keysym) -> Option<(u8, bool)> {
        // Keys that type nothing are the same in every layout.
        let everywhere = symbol.raw() >> 8 == 0xff;
        let plain = if everywhere { 0 } else { Some(usize::from(self.group) * 2).filter(|column| *column < 4)? };
        let at = |column: usize| self.codes().find(|(_, symbols)| symbols.get(column) == Some(&symbol.raw()));
        at(plain).map(|(code, _)| (code, false)).or_else(|| at(plain + 1).map(|(code, _)| (code, true)))
    }

    /// Keys that the layout leaves without a symbol. Toolkits take the very first code for no key at all.
    pub fn spare(&self) -> Vec<u8> {
        self.codes()
            .skip(1)
            .filter(|(_, symbols)| symbols.iter().all(|symbol| *symbol == 0))
            .map(|(code, _)| code)
            .collect()
    }
}

pub fn symbol(key: Key) -> Keysym {
    match key {
        Key::Char(c) => Keysym::from_char(c),
        Key::Return => Keysym::Return,
        Key::Tab => Keysym::Tab,
        Key::Space => Keysym::space,
        Key::Escape => Keysym::Escape,
        Key::Backspace => Keysym::BackSpace,
        Key::Delete => Keysym::Delete,
        Key::Home => Keysym::Home,
        Key::End => Keysym::End,
        Key::PageUp => Keysym::Page_Up,
        Key::PageDown => Keysym::Page_Down,
        Key::Left => Keysym::Left,
        Key::Right => Keysym::Right,
        Key::Up => Keysym::Up,
        Key::Down => Keysym::Down,
        Key::Function(number) => Keysym::new(Keysym::F1.raw() + u32::from(number.saturating_sub(1))),
    }
}
