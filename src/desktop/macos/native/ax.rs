//! `AXUIElement` and `AXObserver`.

use std::ffi::c_void;
use std::hash::{Hash, Hasher};
use std::sync::mpsc::{self, TryRecvError};
use std::time::Duration;
use std::{ptr, thread};

use accessibility_sys::*;
use core_foundation::array::CFArray;
use core_foundation::base::{CFHash, CFType, CFTypeRef, TCFType};
use core_foundation::runloop::{CFRunLoop, CFRunLoopRunResult, CFRunLoopSource, kCFRunLoopDefaultMode};
use core_foundation::string::{CFString, CFStringRef};

use super::values::{borrowed, decode, encode, items, owned, text};
use crate::desktop::Cue;
use crate::desktop::macos::system::{AxError, AxResult, Element, Subscription, Value};
use crate::screen::Point;

const _: () = assert!(
    AxError::FAILURE.0 == kAXErrorFailure
        && AxError::ILLEGAL_ARGUMENT.0 == kAXErrorIllegalArgument
        && AxError::INVALID_ELEMENT.0 == kAXErrorInvalidUIElement
        && AxError::CANNOT_COMPLETE.0 == kAXErrorCannotComplete
        && AxError::API_DISABLED.0 == kAXErrorAPIDisabled
);

/// How long an observer's thread may outlive its subscription.
const OBSERVER_TURN: Duration = Duration::from_millis(500);

#[link(name = "ApplicationServices", kind = "framework")]
unsafe extern "C" {
    /// Exported but in no header. No public call ties an element to its window number.
    fn _AXUIElementGetWindow(element: AXUIElementRef, window: *mut u32) -> AXError;
}

/// Always an `AXUIElement`.
#[derive(PartialEq)]
pub(super) struct UiElement(pub(super) CFType);

// SAFETY: an element is a token for an object in another process, tied to no thread, and its count is atomic.
unsafe impl Send for UiElement {}
// SAFETY: as above. Its one mutable part is the time-out, a single word that is set before every call.
unsafe impl Sync for UiElement {}

impl Eq for UiElement {}

impl Hash for UiElement {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // SAFETY: `self` keeps the object alive.
        unsafe { CFHash(self.0.as_CFTypeRef()) }.hash(state);
    }
}

impl From<UiElement> for Element {
    fn from(element: UiElement) -> Self {
        Self::new(element)
    }
}

fn check(code: AXError) -> AxResult<()> {
    if code == kAXErrorSuccess { Ok(()) } else { Err(AxError(code)) }
}

/// Runs a call that returns an object through its last argument.
///
/// # Safety
/// On success, `call` leaves null or an object that we own one count of.
unsafe fn copy(call: impl FnOnce(*mut CFTypeRef) -> AXError) -> AxResult<CFType> {
    let mut result = ptr::null();
    check(call(&raw mut result))?;
    // SAFETY: the caller vouches for it.
    unsafe { owned(result) }.ok_or(AxError(kAXErrorNoValue))
}

pub(super) fn trusted() -> bool {
    // SAFETY: takes no arguments, and shows no prompt.
    unsafe { AXIsProcessTrusted() }
}

pub(super) fn application(pid: u32) -> UiElement {
    // SAFETY: gives us one count of a new element for any number, whether or not such a process exists.
    UiElement(unsafe { CFType::wrap_under_create_rule(AXUIElementCreateApplication(pid.cast_signed()) as CFTypeRef) })
}

pub(super) fn timed(element: &Element, timeout: Duration) -> AxResult<&UiElement> {
    let element = element.get::<UiElement>().ok_or(AxError::ILLEGAL_ARGUMENT)?;
    element.limit(timeout)?;
    Ok(element)
}

pub(super) fn element_at(point: Point, timeout: Duration) -> AxResult<(Element, u32)> {
    // SAFETY: Create gives us one count.
    let all = UiElement(unsafe { owned(AXUIElementCreateSystemWide() as CFTypeRef) }.ok_or(AxError::FAILURE)?);
    all.limit(timeout)?;
    let (x, y) = (point.x as f32, point.y as f32);
    // SAFETY: `all` is live, and Copy gives us one count of an element.
    let hit = UiElement(unsafe { copy(|out| AXUIElementCopyElementAtPosition(all.raw(), x, y, out.cast())) }?);
    let mut pid = 0;
    // SAFETY: `hit` is live, and `pid` is a place for the answer.
    check(unsafe { AXUIElementGetPid(hit.raw(), &raw mut pid) })?;
    Ok((hit.into(), pid.cast_unsigned()))
}

impl UiElement {
    fn raw(&self) -> AXUIElementRef {
        self.0.as_CFTypeRef() as AXUIElementRef
    }

    /// It holds for this reference alone, or for the process if that is the system-wide one. Zero would mean the default.
    fn limit(&self, timeout: Duration) -> AxResult<()> {
        // SAFETY: the element is live.
        check(unsafe { AXUIElementSetMessagingTimeout(self.raw(), timeout.as_secs_f32().max(0.01)) })
    }

    pub(super) fn attributes(&self, names: &[&str]) -> AxResult<Vec<Value>> {
        let names = CFArray::from_CFTypes(&names.iter().map(|name| CFString::new(name)).collect::<Vec<_>>());
        // SAFETY: both arguments are live, and Copy gives us one count. Options 0 goes on past a missing attribute.
        let values = unsafe {
            copy(|out| AXUIElementCopyMultipleAttributeValues(self.raw(), names.as_concrete_TypeRef(), 0, out.cast()))
        }?;
        Ok(items(&values).ok_or(AxError::FAILURE)?.iter().map(decode).collect())
    }

    pub(super) fn attribute(&self, name: &str) -> AxResult<Value> {
        let name = CFString::new(name);
        // SAFETY: both arguments are live, and Copy gives us one count.
        let value = unsafe { copy(|out| AXUIElementCopyAttributeValue(self.raw(), name.as_concrete_TypeRef(), out)) }?;
        Ok(decode(&value))
    }

    pub(super) fn settable(&self, name: &str) -> AxResult<bool> {
        let (name, mut settable) = (CFString::new(name), 0);
        // SAFETY: both arguments are live, and `settable` is a place for a one-byte Boolean.
        check(unsafe { AXUIElementIsAttributeSettable(self.raw(), name.as_concrete_TypeRef(), &raw mut settable) })?;
        Ok(settable != 0)
    }

    pub(super) fn set(&self, name: &str, value: &Value) -> AxResult<()> {
        let (name, value) = (CFString::new(name), encode(value).ok_or(AxError::ILLEGAL_ARGUMENT)?);
        // SAFETY: all three arguments are live for the call, which takes over none of them.
        check(unsafe { AXUIElementSetAttributeValue(self.raw(), name.as_concrete_TypeRef(), value.as_CFTypeRef()) })
    }

    pub(super) fn actions(&self) -> AxResult<Vec<String>> {
        // SAFETY: the element is live, and Copy gives us one count.
        let names = unsafe { copy(|out| AXUIElementCopyActionNames(self.raw(), out.cast())) }?;
        Ok(items(&names).unwrap_or_default().iter().filter_map(CFType::downcast).map(|name| text(&name)).collect())
    }

    pub(super) fn perform(&self, action: &str) -> AxResult<()> {
        let action = CFString::new(action);
        // SAFETY: both arguments are live.
        check(unsafe { AXUIElementPerformAction(self.raw(), action.as_concrete_TypeRef()) })
    }

    pub(super) fn window_number(&self) -> AxResult<u32> {
        let mut number = 0;
        // SAFETY: the element is live, and `number` is a place for a CGWindowID.
        check(unsafe { _AXUIElementGetWindow(self.raw(), &raw mut number) })?;
        Ok(number)
    }
}

/// Each observer gets a thread and a run loop of its own, since the main thread sleeps in tokio.
pub(super) fn observe(pid: u32, names: &'static [&str], cue: Cue, timeout: Duration) -> AxResult<Subscription> {
    let (report, subscribed) = mpsc::channel();
    let (subscription, wanted) = mpsc::channel::<()>();
    let listen = move || match subscribe(pid, names, &cue, timeout) {
        Ok((_observer, source)) => {
            // SAFETY: a constant that Core Foundation sets before any of our code runs.
            let mode = unsafe { kCFRunLoopDefaultMode };
            CFRunLoop::get_current().add_source(&source, mode);
            let _ = report.send(Ok(()));
            while wanted.try_recv() == Err(TryRecvError::Empty)
                && CFRunLoop::run_in_mode(mode, OBSERVER_TURN, false) != CFRunLoopRunResult::Finished
            {}
            CFRunLoop::get_current().remove_source(&source, mode);
        }
        Err(error) => drop(report.send(Err(error))),
    };
    thread::Builder::new().name("ax-observer".into()).spawn(listen).map_err(|_| AxError::FAILURE)?;
    subscribed.recv().unwrap_or(Err(AxError::FAILURE))?;
    Ok(Box::new(subscription))
}

/// The source must be run only while `cue` lives.
fn subscribe(pid: u32, names: &[&str], cue: &Cue, timeout: Duration) -> AxResult<(CFType, CFRunLoopSource)> {
    unsafe extern "C" fn notified(_: AXObserverRef, _: AXUIElementRef, _: CFStringRef, cue: *mut c_void) {
        // SAFETY: callbacks come only from the observer's thread while it runs its loop, and that thread owns the cue.
        unsafe { &*cue.cast::<Cue>() }.give();
    }

    let app = application(pid);
    app.limit(timeout)?;
    // SAFETY: the callback has the declared signature, and Create gives us one count.
    let observer = unsafe { copy(|out| AXObserverCreate(pid.cast_signed(), notified, out.cast())) }?;
    let (raw, context) = (observer.as_CFTypeRef() as AXObserverRef, ptr::from_ref(cue).cast_mut().cast());
    for name in names.iter().map(|name| CFString::new(name)) {
        // SAFETY: the objects are live, and `context` is only read, by `notified`.
        let added = check(unsafe { AXObserverAddNotification(raw, app.raw(), name.as_concrete_TypeRef(), context) });
        if let Err(error @ (AxError::CANNOT_COMPLETE | AxError::API_DISABLED)) = added {
            return Err(error);
        }
    }
    // SAFETY: the observer is live and keeps its source alive.
    let source = unsafe { borrowed(AXObserverGetRunLoopSource(raw) as CFTypeRef) };
    Ok((observer, source.and_then(CFType::downcast_into).ok_or(AxError::FAILURE)?))
}
