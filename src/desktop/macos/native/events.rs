//! Quartz events, the keyboard layout and the login session.

use std::ffi::{c_ulong, c_void};
use std::time::Duration;

use core_foundation::base::{CFTypeRef, TCFType};
use core_foundation::data::CFData;
use core_foundation::dictionary::CFDictionary;
use core_foundation::string::{CFString, CFStringRef};
use core_graphics::event::{
    CGEvent, CGEventFlags, CGEventTapLocation, CGEventType, CGMouseButton, EventField, ScrollEventUnit,
};
use core_graphics::event_source::{CGEventSource, CGEventSourceStateID};
use core_graphics::geometry::CGPoint;
use objc2::MainThreadMarker;

use super::values::{borrowed, decode, owned};
use crate::desktop::Button;
use crate::desktop::macos::system::{Destination, Event, Login, Motion, Value};
use crate::screen::{Modifiers, Point};

/// `kCGAnyInputEventType`.
const ANY_INPUT: u32 = !0;
/// `kUCKeyActionDown`.
const KEY_DOWN: u16 = 0;
/// Carbon's `cmdKey`, `shiftKey` and `optionKey`, shifted right by 8 as `UCKeyTranslate` wants them.
const CARBON_MODIFIERS: [(Modifiers, u32); 3] = [(Modifiers::CMD, 1), (Modifiers::SHIFT, 2), (Modifiers::ALT, 8)];

#[link(name = "CoreGraphics", kind = "framework")]
unsafe extern "C" {
    safe fn CGEventSourceSecondsSinceLastEventType(state: CGEventSourceStateID, event_type: u32) -> f64;
    safe fn CGSessionCopyCurrentDictionary() -> CFTypeRef;
}

#[link(name = "Carbon", kind = "framework")]
unsafe extern "C" {
    static kTISPropertyUnicodeKeyLayoutData: CFStringRef;
    fn TISCopyCurrentKeyboardLayoutInputSource() -> CFTypeRef;
    fn TISGetInputSourceProperty(source: CFTypeRef, key: CFStringRef) -> CFTypeRef;
    fn LMGetKbdType() -> u8;
    fn UCKeyTranslate(
        layout: *const c_void,
        code: u16,
        action: u16,
        modifiers: u32,
        keyboard_type: u32,
        options: u32,
        dead_key_state: *mut u32,
        capacity: c_ulong,
        length: *mut c_ulong,
        units: *mut u16,
    ) -> i32;
}

pub(super) fn post(event: &Event, to: Destination) -> Result<(), ()> {
    match to {
        Destination::Process(pid) => {
            make(event, CGEventSourceStateID::CombinedSessionState)?.post_to_pid(pid.cast_signed());
        }
        // A private source keeps our modifiers and the user's apart.
        Destination::Desktop => make(event, CGEventSourceStateID::Private)?.post(CGEventTapLocation::HID),
    }
    Ok(())
}

fn make(event: &Event, state: CGEventSourceStateID) -> Result<CGEvent, ()> {
    let source = CGEventSource::new(state)?;
    let place = |at: Point| CGPoint::new(at.x.into(), at.y.into());
    let (made, flags) = match *event {
        Event::Key { code, down, flags, text } => {
            let made = CGEvent::new_keyboard_event(source, code, down)?;
            if let Some(text) = text {
                made.set_string(text.encode_utf8(&mut [0; 4]));
            }
            (made, flags)
        }
        Event::Move(at) => {
            (CGEvent::new_mouse_event(source, CGEventType::MouseMoved, place(at), CGMouseButton::Left)?, 0)
        }
        Event::Button { button, motion, at, clicks, flags } => {
            let (kind, button) = mouse_event(button, motion);
            let made = CGEvent::new_mouse_event(source, kind, place(at), button)?;
            made.set_integer_value_field(EventField::MOUSE_EVENT_CLICK_STATE, clicks.into());
            (made, flags)
        }
        Event::Wheel { at, up, left } => {
            let made = CGEvent::new_scroll_event(source, ScrollEventUnit::PIXEL, 2, up, left, 0)?;
            made.set_location(place(at));
            (made, 0)
        }
    };
    // Also when there are none, so that keys which the user holds do not leak in.
    made.set_flags(CGEventFlags::from_bits_retain(flags));
    Ok(made)
}

fn mouse_event(button: Button, motion: Motion) -> (CGEventType, CGMouseButton) {
    use CGEventType::*;
    let (button, down, drag, up) = match button {
        Button::Left => (CGMouseButton::Left, LeftMouseDown, LeftMouseDragged, LeftMouseUp),
        Button::Right => (CGMouseButton::Right, RightMouseDown, RightMouseDragged, RightMouseUp),
        Button::Middle => (CGMouseButton::Center, OtherMouseDown, OtherMouseDragged, OtherMouseUp),
    };
    match motion {
        Motion::Down => (down, button),
        Motion::Drag => (drag, button),
        Motion::Up => (up, button),
    }
}

pub(super) fn pointer() -> Option<Point> {
    let at = CGEvent::new(CGEventSource::new(CGEventSourceStateID::CombinedSessionState).ok()?).ok()?.location();
    Some(Point { x: at.x.round() as i32, y: at.y.round() as i32 })
}

pub(super) fn since_last_input() -> Option<Duration> {
    let seconds = CGEventSourceSecondsSinceLastEventType(CGEventSourceStateID::HIDSystemState, ANY_INPUT);
    Duration::try_from_secs_f64(seconds).ok()
}

pub(super) fn login() -> Option<Login> {
    // SAFETY: Copy gives us one count, or null outside a graphical session.
    let session = unsafe { owned(CGSessionCopyCurrentDictionary()) }?.downcast_into::<CFDictionary>()?;
    let entry = |key: &'static str| {
        let key = CFString::from_static_string(key);
        // SAFETY: the dictionary holds Core Foundation objects and keeps them alive.
        session.find(key.as_CFTypeRef()).and_then(|value| unsafe { borrowed(*value) }).map(|value| decode(&value))
    };
    let flag = |key| entry(key).as_ref().and_then(Value::flag);
    Some(Login {
        locked: flag("CGSSessionScreenIsLocked") == Some(true),
        on_console: flag("kCGSSessionOnConsoleKey") != Some(false),
        secure_input: entry("kCGSSessionSecureInputPID").as_ref().and_then(Value::number).map(|pid| pid as u32),
    })
}

pub(super) fn key_char(code: u16, held: Modifiers) -> Option<char> {
    // Text Input Sources abort the process when used from another thread.
    MainThreadMarker::new()?;
    // SAFETY: this is the main thread, and Copy gives us one count.
    let source = unsafe { owned(TISCopyCurrentKeyboardLayoutInputSource()) }?;
    // SAFETY: `source` is live and keeps its property alive. The key is a constant of the framework.
    let layout =
        unsafe { borrowed(TISGetInputSourceProperty(source.as_CFTypeRef(), kTISPropertyUnicodeKeyLayoutData)) };
    let layout = layout?.downcast_into::<CFData>()?;
    let modifiers = CARBON_MODIFIERS.iter().filter(|(modifier, _)| held.contains(*modifier)).map(|(_, bit)| bit).sum();
    let (mut dead_key_state, mut length, mut units) = (0, 0, [0; 4]);
    // SAFETY: the data is a UCKeyboardLayout that outlives the call, and `units` has the stated capacity.
    // With no options, a dead key gives no text, and so is never taken for its accent.
    let status = unsafe {
        UCKeyTranslate(
            layout.bytes().as_ptr().cast(),
            code,
            KEY_DOWN,
            modifiers,
            LMGetKbdType().into(),
            0,
            &raw mut dead_key_state,
            units.len() as c_ulong,
            &raw mut length,
            units.as_mut_ptr(),
        )
    };
    char::from_u32(units[0].into()).filter(|_| status == 0 && length == 1)
}
