//! `NSWorkspace` and `NSPasteboard`. Each call drains its own autorelease pool, as no app loop does that here.

use std::path::{Path, PathBuf};
use std::time::Duration;

use core_foundation::runloop::{CFRunLoop, CFRunLoopRunResult, kCFRunLoopDefaultMode};
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::ProtocolObject;
use objc2_app_kit::{
    NSApplicationActivationOptions, NSApplicationActivationPolicy, NSPasteboard, NSPasteboardContentsOptions,
    NSPasteboardItem, NSRunningApplication, NSWorkspace,
};
use objc2_foundation::{NSArray, NSData, NSFileManager, NSString, NSURL};

use crate::desktop::macos::system::{ClipboardItem, Process};

/// Bounds one turn, should sources keep firing.
const MAX_PASSES: usize = 256;
/// A pass that is spent on a wake-up or a timer reports a time-out, just as one that found nothing does.
const QUIET_PASSES: usize = 4;

pub(super) fn turn_run_loop() {
    autoreleasepool(|_| {
        // SAFETY: a constant that Core Foundation sets before any of our code runs.
        let mode = unsafe { kCFRunLoopDefaultMode };
        // With no time to wait, a pass takes one message, and several updates may be queued.
        let mut quiet = 0;
        for _ in 0..MAX_PASSES {
            let handled = CFRunLoop::run_in_mode(mode, Duration::ZERO, true) == CFRunLoopRunResult::HandledSource;
            quiet = if handled { 0 } else { quiet + 1 };
            if quiet == QUIET_PASSES {
                break;
            }
        }
    });
}

fn path(url: Option<Retained<NSURL>>) -> Option<PathBuf> {
    Some(url?.path()?.to_string().into())
}

pub(super) fn describe(app: &NSRunningApplication) -> Option<Process> {
    if app.isTerminated() {
        return None;
    }
    Some(Process {
        pid: app.processIdentifier().try_into().ok()?,
        name: app.localizedName().map(|name| name.to_string()).unwrap_or_default(),
        bundle_id: app.bundleIdentifier().map(|id| id.to_string()),
        bundle: path(app.bundleURL()),
        regular: app.activationPolicy() == NSApplicationActivationPolicy::Regular,
    })
}

pub(super) fn processes() -> Vec<Process> {
    autoreleasepool(|_| {
        NSWorkspace::sharedWorkspace().runningApplications().to_vec().iter().filter_map(|app| describe(app)).collect()
    })
}

pub(super) fn with_app<T>(pid: u32, ask: fn(&NSRunningApplication) -> T) -> Option<T> {
    autoreleasepool(|_| {
        NSRunningApplication::runningApplicationWithProcessIdentifier(pid.cast_signed()).map(|app| ask(&app))
    })
}

pub(super) fn frontmost() -> Option<u32> {
    autoreleasepool(|_| NSWorkspace::sharedWorkspace().frontmostApplication()?.processIdentifier().try_into().ok())
}

pub(super) fn activate(pid: u32) -> bool {
    with_app(pid, |app| app.activateWithOptions(NSApplicationActivationOptions::empty())).unwrap_or(false)
}

pub(super) fn opener(document: &url::Url) -> Option<PathBuf> {
    autoreleasepool(|_| {
        let url = NSURL::URLWithString(&NSString::from_str(document.as_str()))?;
        path(NSWorkspace::sharedWorkspace().URLForApplicationToOpenURL(&url))
    })
}

pub(super) fn display_name(bundle: &Path) -> String {
    autoreleasepool(|_| {
        NSFileManager::defaultManager().displayNameAtPath(&NSString::from_str(&bundle.to_string_lossy())).to_string()
    })
}

pub(super) fn clipboard() -> Vec<ClipboardItem> {
    let contents = |item: &Retained<NSPasteboardItem>| -> ClipboardItem {
        item.types()
            .to_vec()
            .iter()
            .filter_map(|kind| Some((kind.to_string(), item.dataForType(kind)?.to_vec())))
            .collect()
    };
    autoreleasepool(|_| {
        let items = NSPasteboard::generalPasteboard().pasteboardItems().map(|items| items.to_vec());
        items.unwrap_or_default().iter().map(contents).collect()
    })
}

pub(super) fn set_clipboard(items: &[ClipboardItem]) -> Option<isize> {
    let writer = |contents: &ClipboardItem| {
        let item = NSPasteboardItem::new();
        for (kind, bytes) in contents {
            item.setData_forType(&NSData::with_bytes(bytes), &NSString::from_str(kind));
        }
        ProtocolObject::from_retained(item)
    };
    autoreleasepool(|_| {
        let writers: Vec<_> = items.iter().map(writer).collect();
        let board = NSPasteboard::generalPasteboard();
        // Or Universal Clipboard would offer it to other devices, even a password that was copied for this Mac only.
        board.prepareForNewContentsWithOptions(NSPasteboardContentsOptions::CurrentHostOnly);
        (writers.is_empty() || board.writeObjects(&NSArray::from_retained_slice(&writers))).then(|| board.changeCount())
    })
}

pub(super) fn clipboard_changes() -> isize {
    autoreleasepool(|_| NSPasteboard::generalPasteboard().changeCount())
}
