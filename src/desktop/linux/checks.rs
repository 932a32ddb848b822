//! What `doctor` looks at on Linux.

use super::bus::Remote;
use super::sandbox::{install, missing_packages};
use super::{Linux, is_wayland, variable};
use crate::deadline::Deadline;
use crate::desktop::{Check, Desktop};

const SWITCH_ON: &str = "gsettings set org.gnome.desktop.interface toolkit-accessibility true, then restart those apps";

pub async fn checks(deadline: &Deadline) -> Vec<Check> {
    let mut checks = Vec::new();
    if variable("DISPLAY").is_none() && !is_wayland() {
        let fix = "Run from a desktop session, or pass --sandbox for a private desktop";
        checks.push(Check::missing("display", "neither DISPLAY nor WAYLAND_DISPLAY is set", fix));
    } else {
        checks.extend(session_checks(deadline).await);
    }
    checks.push(match missing_packages()[..] {
        [] => Check::ok("sandbox", "Xvfb, dbus-daemon and openbox are installed"),
        ref missing => Check::limited("sandbox", "--sandbox lacks some programs", install(missing)),
    });
    checks
}

async fn session_checks(deadline: &Deadline) -> Vec<Check> {
    let linux = match Linux::connect(deadline).await {
        Ok(linux) => linux,
        Err(error) => return vec![Check::missing("accessibility bus", error.to_string(), install(&["at-spi2-core"]))],
    };
    let mut checks = vec![display_check(&linux, deadline).await];
    if let Ok(apps) = linux.apps(deadline).await {
        checks.push(Check::ok("accessibility bus", format!("connected; apps with a window: {}", apps.len())));
    }
    let switch = async {
        let session = zbus::Connection::session().await.ok()?;
        Remote::new(&session, "org.a11y.Bus", "/org/a11y/bus").property("org.a11y.Status", "IsEnabled").await
    };
    let on =
        variable("ACCESSIBILITY_ENABLED").is_some() || deadline.wait("the session bus", switch).await == Ok(Some(true));
    let off = [("NO_AT_BRIDGE", "1"), ("GTK_A11Y", "none")]
        .into_iter()
        .find(|(name, off)| variable(name).as_deref() == Some(off));
    checks.push(match off {
        Some((name, value)) => Check::limited(
            "app trees",
            format!("{name}={value} hides GTK apps that you start"),
            format!("Unset {name} in your session"),
        ),
        None if on => Check::ok("app trees", "accessibility is switched on"),
        None => {
            Check::limited("app trees", "Chromium, Electron and Qt apps that you start may show no tree", SWITCH_ON)
        }
    });
    checks
}

async fn display_check(linux: &Linux, deadline: &Deadline) -> Check {
    let Some(display) = linux.display.as_ref().filter(|_| !linux.wayland) else {
        let found = "Wayland: accessibility actions work, but keys, the pointer and screenshots do not";
        return Check::limited("display", found, "Use --sandbox or an X11 session for those");
    };
    match display.run(deadline, |x| x.can_fake_input()).await {
        Ok(true) => Check::ok("display", format!("X11 on {}", display.name())),
        Ok(false) => Check::limited(
            "display",
            "the X server has no XTEST, so no keys or clicks",
            "Start it with +extension XTEST",
        ),
        Err(error) => Check::missing("display", error.to_string(), "Check DISPLAY and XAUTHORITY, or pass --sandbox"),
    }
}
