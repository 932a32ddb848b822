//! Telling the person at the desktop that an unattended run failed.

use std::time::Duration;

const LIMIT: Duration = Duration::from_secs(3);

/// Does nothing where there is no desktop.
pub async fn notify(title: &str, text: &str) {
    tokio::time::timeout(LIMIT, send(title, text)).await.ok();
}

#[cfg(target_os = "linux")]
async fn send(title: &str, text: &str) -> Option<()> {
    const SERVICE: &str = "org.freedesktop.Notifications";
    // Critical, so that it is still there when the user comes back.
    let hints = std::collections::HashMap::from([("urgency", zbus::zvariant::Value::U8(2))]);
    let body =
        ("jev-pilot", 0u32, "dialog-error", title, super::report::escape(text), Vec::<&str>::new(), hints, -1i32);
    let session = zbus::Connection::session().await.ok()?;
    session
        .call_method(Some(SERVICE), "/org/freedesktop/Notifications", Some(SERVICE), "Notify", &body)
        .await
        .ok()
        .map(drop)
}

#[cfg(target_os = "macos")]
async fn send(title: &str, text: &str) -> Option<()> {
    // As arguments, so that screen text is never script.
    const SCRIPT: &str = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";
    let mut osascript = crate::desktop::child::command("/usr/bin/osascript");
    osascript.args(["-e", SCRIPT, "--", title, text]).kill_on_drop(true).status().await.ok().map(drop)
}
