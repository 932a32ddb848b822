//! Keys and pointer for one operation. Whatever happens, nothing stays held and the layout is as it was.

mod pointer;

use x11rb::CURRENT_TIME;
use x11rb::connection::Connection;
use x11rb::errors::{ConnectionError, ReplyError, ReplyOrIdError};
use x11rb::protocol::xkb::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{self as core, ConnectionExt, EventMask, GrabMode, GrabStatus, KeyButMask, ModMask};
use x11rb::protocol::xtest::ConnectionExt as _;
use xkeysym::Keysym;

use super::keymap::{Keymap, MODIFIER_KEYS, symbol};
use super::{Reply, X, fault, until};
use crate::deadline::{Deadline, Expired};
use crate::desktop::{Error, Refusal};
use crate::screen::{Chord, Key, Modifiers, Point};

/// Why an operation stopped.
#[derive(Debug)]
pub enum Halt {
    Refused(Refusal),
    Fault(Error),
}

macro_rules! halts {
    ($($source:ty => $convert:expr),* $(,)?) => {$(
        impl From<$source> for Halt {
            fn from(source: $source) -> Self {
                $convert(source)
            }
        }
    )*};
}

halts! {
    Refusal => Halt::Refused,
    Error => Halt::Fault,
    Expired => |expired| Halt::Fault(Error::Expired(expired)),
    ReplyOrIdError => |error| Halt::Fault(fault(error)),
    ReplyError => |error: ReplyError| Halt::Fault(fault(error.into())),
    ConnectionError => |error: ConnectionError| Halt::Fault(fault(error.into())),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Events addressed to the window. They take nothing from the user, but only Qt and Chromium heed them.
    Posted,
    /// Real keys, but only while the app's open menu holds the keyboard anyway.
    InMenu,
    /// The real keyboard and pointer, through XTEST.
    Real,
}

pub struct Hands {
    x: X,
    window: u32,
    pid: u32,
    mode: Mode,
    deadline: Deadline,
    keymap: Keymap,
    last_user_input: Option<u64>,
    /// Whether any key or button has gone out.
    pub sent: bool,
    /// The event that would release each key or button that is down.
    held: Vec<(u8, u8)>,
    /// Spare keys that stand for symbols which the layout lacks.
    borrowed: Vec<(u8, Keysym)>,
    /// Where the user left the pointer, and where we have put it.
    pointer: Option<(Point, Point)>,
}

impl Hands {
    pub fn new(x: X, window: u32, pid: u32, mode: Mode, deadline: Deadline) -> Reply<Self> {
        let (keymap, last_user_input) = (Keymap::read(&x)?, x.last_user_input()?);
        let (held, borrowed) = (Vec::new(), Vec::new());
        Ok(Self { x, window, pid, mode, deadline, keymap, last_user_input, sent: false, held, borrowed, pointer: None })
    }

    /// Brings the window to the front, unless one of its menus holds the keyboard and would close.
    pub fn take_front(&mut self) -> Result<(), Halt> {
        if self.keymap.held {
            return Err(Refusal::UserActive.into());
        }

        // Window managers hold the keyboard for a moment after a click or a chord.
        let ready = self.menu_has_keyboard()?
            || (until(|| Ok(!self.keyboard_is_grabbed()?))? && self.x.activate(self.window)?);
        if !ready {
            return Err(Refusal::Covered("a window or menu that keeps the keyboard".to_owned()).into());
        }
        Ok(self.x.catch_up(self.window)?)
    }

    fn menu_has_keyboard(&self) -> Reply<bool> {
        Ok(!self.x.scene(Some(self.pid))?.overlays.is_empty() && self.keyboard_is_grabbed()?)
    }

    /// A grab for a window that is not mapped cannot succeed, but how it fails tells.
    fn keyboard_is_grabbed(&self) -> Reply<bool> {
        let (connection, probe) = (&self.x.connection, self.x.connection.generate_id()?);
        connection.create_window(
            0,
            probe,
            self.x.root,
            0,
            0,
            1,
            1,
            0,
            core::WindowClass::INPUT_ONLY,
            0,
            &Default::default(),
        )?;
        let status =
            connection.grab_keyboard(false, probe, CURRENT_TIME, GrabMode::ASYNC, GrabMode::ASYNC)?.reply()?.status;
        connection.destroy_window(probe)?;
        Ok(status == GrabStatus::ALREADY_GRABBED)
    }

    /// Tells a window that it has the keyboard, or no longer has, while the real focus stays where it is.
    pub fn pretend_focus(&mut self, focused: bool) -> Result<(), Halt> {
        if self.x.active()? != Some(self.window) {
            let response_type = if focused { core::FOCUS_IN_EVENT } else { core::FOCUS_OUT_EVENT };
            let (detail, mode) = (core::NotifyDetail::NONLINEAR, core::NotifyMode::NORMAL);
            let event = core::FocusInEvent { response_type, detail, sequence: 0, event: self.window, mode };
            self.x.connection.send_event(false, self.window, EventMask::FOCUS_CHANGE, event)?;
            self.x.catch_up(self.window)?;
        }
        Ok(())
    }

    pub fn chord(&mut self, chord: Chord) -> Result<(), Halt> {
        self.stroke(symbol(chord.key), chord.modifiers.for_keyboard(false))
    }

    /// A line break is typed with Shift, which starts a new line where Return alone would send.
    pub fn text(&mut self, text: &str) -> Result<(), Halt> {
        text.replace("\r\n", "\n").chars().try_for_each(|c| match c {
            '\n' | '\r' => self.stroke(symbol(Key::Return), Modifiers::SHIFT),
            c => self.stroke(Keysym::from_char(c), Modifiers::empty()),
        })
    }

    fn stroke(&mut self, symbol: Keysym, mut modifiers: Modifiers) -> Result<(), Halt> {
        self.deadline.check("the keys to be typed")?;
        let (code, shifted) = match self.keymap.find(symbol) {
            Some(found) => found,
            None => (self.borrow(symbol)?, false),
        };
        if shifted {
            modifiers |= Modifiers::SHIFT;
        }
        if self.mode == Mode::Posted {
            return self.post(code, modifiers);
        }
        let in_front = self.mode == Mode::Real && self.x.front()?.is_some_and(|front| front.pid == self.pid);
        if !in_front && !self.menu_has_keyboard()? {
            return Err(if self.mode == Mode::Real { Refusal::UserActive } else { Refusal::NeedsForeground }.into());
        }
        if self.keymap.caps_lock {
            self.set_caps_lock(false)?;
        }
        self.hold(modifiers)?;
        self.press(core::KEY_PRESS_EVENT, code)?;
        Ok(self.release()?)
    }

    fn post(&mut self, code: u8, modifiers: Modifiers) -> Result<(), Halt> {
        let masks = MODIFIER_KEYS.iter().filter(|(modifier, ..)| modifiers.contains(*modifier));
        let state = masks.fold(KeyButMask::from(u16::from(self.keymap.group) << 13), |state, (.., mask)| state | *mask);
        self.sent = true;
        for (response_type, mask) in
            [(core::KEY_PRESS_EVENT, EventMask::KEY_PRESS), (core::KEY_RELEASE_EVENT, EventMask::KEY_RELEASE)]
        {
            let (root, event) = (self.x.root, self.window);
            let key = core::KeyPressEvent {
                response_type,
                detail: code,
                root,
                event,
                state,
                same_screen: true,
                ..Default::default()
            };
            self.x.connection.send_event(false, self.window, mask, key)?;
        }
        Ok(())
    }

    fn borrow(&mut self, symbol: Keysym) -> Result<u8, Halt> {
        if let Some((code, _)) = self.borrowed.iter().find(|(_, lent)| *lent == symbol) {
            return Ok(*code);
        }
        let spare = self.keymap.spare();
        if self.borrowed.len() == spare.len() {
            self.give_back()?;
        }
        let no_key = || Refusal::Unsupported("the keyboard layout has no key to spare for that character".to_owned());
        let code = *spare.get(self.borrowed.len()).ok_or_else(no_key)?;
        self.borrowed.push((code, symbol));
        self.x.connection.change_keyboard_mapping(1, code, 2, &[symbol.raw(); 2])?;
        Ok(code)
    }

    /// An app looks a key up when it gets to it, so it must be done with them first.
    fn give_back(&mut self) -> Reply<()> {
        let caught_up = self.x.catch_up(self.window);
        for (code, _) in self.borrowed.drain(..) {
            self.x.connection.change_keyboard_mapping(1, code, 2, &[0; 2])?;
        }
        caught_up
    }

    fn set_caps_lock(&self, on: bool) -> Reply<()> {
        let (none, group) = (ModMask::default(), xkb::Group::M1);
        let locks = if on { ModMask::LOCK } else { none };
        self.x.connection.xkb_latch_lock_state(
            xkb::ID::USE_CORE_KBD.into(),
            ModMask::LOCK,
            locks,
            false,
            group,
            none,
            false,
            0,
        )?;
        Ok(())
    }

    fn fake(&self, event: u8, detail: u8, at: Point) -> Reply<()> {
        let [x, y] = [at.x, at.y].map(|n| n.clamp(i16::MIN.into(), i16::MAX.into()) as i16);
        self.x.connection.xtest_fake_input(event, detail, CURRENT_TIME, self.x.root, x, y, 0)?;
        Ok(())
    }

    fn press(&mut self, event: u8, detail: u8) -> Reply<()> {
        self.sent = true;
        // Each release is numbered one after its press.
        self.held.push((event + 1, detail));
        self.fake(event, detail, Point::default())
    }

    fn hold(&mut self, modifiers: Modifiers) -> Result<(), Halt> {
        for (_, symbol, _) in
            MODIFIER_KEYS.iter().filter(|(modifier, ..)| modifiers.for_keyboard(false).contains(*modifier))
        {
            let no_key = || Refusal::Unsupported("the keyboard layout lacks that modifier".to_owned());
            let (code, _) = self.keymap.find(*symbol).ok_or_else(no_key)?;
            self.press(core::KEY_PRESS_EVENT, code)?;
        }
        Ok(())
    }

    fn release(&mut self) -> Reply<()> {
        while let Some((event, detail)) = self.held.pop() {
            self.fake(event, detail, Point::default())?;
        }
        Ok(())
    }
}

impl Drop for Hands {
    fn drop(&mut self) {
        _ = self.release();
        if self.sent || !self.borrowed.is_empty() {
            _ = self.give_back();
        }
        if self.mode != Mode::Posted {
            if let Some((home, _)) = self.pointer {
                _ = self.fake(core::MOTION_NOTIFY_EVENT, 0, home);
            }
            if self.keymap.caps_lock {
                _ = self.set_caps_lock(true);
            }
            if let Some(last_user_input) = self.last_user_input {
                _ = self.x.note_own_input(last_user_input);
            }
        }
        _ = self.x.sync();
    }
}
