//! Requests to the window manager.

use x11rb::CURRENT_TIME;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConfigureWindowAux, ConnectionExt, EventMask, InputFocus, StackMode,
};

use super::{Reply, X, until};
use crate::desktop::WindowOperation;

/// Marks a request as made for the user, which focus-stealing prevention lets through.
const FROM_PAGER: u32 = 2;
const ICONIC: u32 = 3;
/// Static gravity, so that the place is the window's own and not its frame's; all four numbers are given.
const EXACT_PLACE: u32 = 10 | 0xf << 8 | FROM_PAGER << 12;

impl X {
    fn request(&self, window: u32, kind: u32, data: [u32; 5]) -> Reply<()> {
        let to_manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        Ok(self
            .connection
            .send_event(false, self.root, to_manager, ClientMessageEvent::new(32, window, kind, data))?
            .check()?)
    }

    fn set_states(&self, window: u32, on: bool, states: [u32; 2]) -> Reply<()> {
        self.request(window, self.atoms._NET_WM_STATE, [on.into(), states[0], states[1], FROM_PAGER, 0])
    }

    /// Raises a window and gives it the keyboard. Says whether it then has it.
    pub fn activate(&self, window: u32) -> Reply<bool> {
        if self.bounds(window)?.is_none() {
            return Ok(false);
        }
        if self.is_managed()? {
            self.request(window, self.atoms._NET_ACTIVE_WINDOW, [FROM_PAGER, CURRENT_TIME, 0, 0, 0])?;
        } else {
            self.connection.configure_window(window, &ConfigureWindowAux::new().stack_mode(StackMode::ABOVE))?;
            self.connection.set_input_focus(InputFocus::PARENT, window, CURRENT_TIME)?;
        }
        until(|| Ok(self.active()? == Some(window)))
    }

    /// Says whether the request could be made.
    pub fn manage(&self, window: u32, operation: WindowOperation) -> Reply<bool> {
        let atoms = &self.atoms;
        match operation {
            // Asked of the app itself: a window manager would kill one that does not take this message.
            WindowOperation::Close => return self.send_protocol(window, atoms.WM_DELETE_WINDOW),
            WindowOperation::Raise => _ = self.activate(window)?,
            _ if !self.is_managed()? => return Ok(false),
            WindowOperation::Place(rect) => {
                self.set_states(
                    window,
                    false,
                    [atoms._NET_WM_STATE_MAXIMIZED_HORZ, atoms._NET_WM_STATE_MAXIMIZED_VERT],
                )?;
                let [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map(i32::cast_unsigned);
                self.request(window, atoms._NET_MOVERESIZE_WINDOW, [EXACT_PLACE, x, y, width, height])?;
            }
            WindowOperation::Minimize => self.request(window, atoms.WM_CHANGE_STATE, [ICONIC, 0, 0, 0, 0])?,
            WindowOperation::Fullscreen => self.set_states(window, true, [atoms._NET_WM_STATE_FULLSCREEN, 0])?,
            WindowOperation::Restore => {
                self.set_states(window, false, [atoms._NET_WM_STATE_FULLSCREEN, 0])?;
                if !self.is_viewable(window)? {
                    self.activate(window)?;
                }
            }
        }
        Ok(true)
    }
}
