//! What is refused whoever asks: sensitive apps, a locked screen, a second writer, a busy user.

use std::fs::{File, TryLockError};
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use super::policy::vocabulary::mentions;
use super::{Control, Reason, Result, Stop, shell_word};
use crate::deadline::Deadline;
use crate::desktop::Session;
use crate::screen::words::{identifier_words, quoted};
use crate::screen::{App, digest};

/// Password managers, keychains and the system's own authentication prompts.
const SENSITIVE: &str = "1password,1 password,onepassword,bitwarden,keepass,keepassxc,keepassx,kee pass,lastpass,last pass,dashlane,enpass,\
    nordpass,nord pass,proton pass,keeper password,roboform,strongbox,macpass,qtpass,qt pass,password safe,pwsafe,passwords,\
    world secrets,=secrets,keychain,keychainaccess,keyring,seahorse,kwallet,kwalletd5,kwalletd6,kwalletmanager,kwalletmanager5,\
    polkit,policykit,lxpolkit,pinentry,askpass,gcr prompter,security agent,securityagent,loginwindow,coreautha,local authentication,\
    screensaver,screen saver,kscreenlocker,authenticator";

/// Foreground input waits until the user has been still this long, and no longer than the limit.
const IDLE_NEEDED: Duration = Duration::from_secs(2);
const IDLE_LIMIT: Duration = Duration::from_secs(15);

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct AppLists {
    /// If not empty, only these may be used. Naming a sensitive app here lifts its ban.
    pub allow: Vec<String>,
    pub deny: Vec<String>,
}

/// The right to write to one desktop. It ends when this is dropped, or the process dies.
pub struct WriteLock(Option<(String, File)>);

impl Drop for WriteLock {
    fn drop(&mut self) {
        if let Some((path, _held)) = &self.0 {
            std::fs::remove_file(path).ok();
        }
    }
}

impl Control {
    pub fn guard_app(&self, app: &App) -> Result<()> {
        let lists = &self.rules.apps;
        let listed = |names: &[String]| names.iter().any(|name| app.answers_to(name));
        let sensitive = app.names().any(|name| mentions(&identifier_words(name).join(" "), SENSITIVE));
        let why = if listed(&lists.deny) {
            "is on the deny list".to_owned()
        } else if self.rules.ancestors.contains(&app.pid) {
            "is the app that started jev-pilot".to_owned()
        } else if listed(&lists.allow) {
            return Ok(());
        } else if !lists.allow.is_empty() {
            "is not on the allow list".to_owned()
        } else if sensitive {
            format!("holds or asks for credentials (--allow-app {} overrides this)", shell_word(&app.name))
        } else {
            return Ok(());
        };
        Err(Stop::new(Reason::DeniedApp, format!("{} is refused: it {why}.", quoted(&app.name))))
    }

    pub async fn guard_session(&self, deadline: &Deadline) -> Result<Session> {
        let session = self.desktop.session(deadline).await?;
        if session.locked {
            return Err(Stop::new(Reason::ScreenLocked, "The screen is locked. Unlock it and try again."));
        }
        Ok(session)
    }

    /// Takes the desktop for writing, or says that another run holds it.
    pub async fn lock(&self, deadline: &Deadline) -> Result<WriteLock> {
        let session = self.guard_session(deadline).await?;
        if session.private {
            return Ok(WriteLock(None));
        }
        // Not under the runtime or home folder: those differ between a shell and a scheduler, and the desktop does not.
        let user = rustix::process::getuid().as_raw();
        let path = format!("/tmp/jev-pilot-{user}-{:x}.lock", digest(&session.name));
        let failed = |error: std::io::Error| Stop::new(Reason::Storage, format!("Cannot lock {path}: {error}."));
        let flags = rustix::fs::OFlags::CREATE | rustix::fs::OFlags::NOFOLLOW | rustix::fs::OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(&path, flags, 0o600.into()).map_err(|error| failed(error.into()))?);
        match file.try_lock() {
            // Its last holder removed it just now, so it locks nobody out.
            Ok(()) if file.metadata().is_ok_and(|file| file.nlink() == 0) => Box::pin(self.lock(deadline)).await,
            Ok(()) => Ok(WriteLock(Some((path, file)))),
            Err(TryLockError::WouldBlock) => Err(Stop::new(
                Reason::DesktopBusy,
                "Another jev-pilot run is using this desktop. Try again when it has ended.",
            )),
            Err(TryLockError::Error(error)) => Err(failed(error)),
        }
    }

    pub(super) async fn await_idle(&self, deadline: &Deadline) -> Result<()> {
        let limit = deadline.within(IDLE_LIMIT);
        loop {
            let session = self.guard_session(deadline).await?;
            let missing = IDLE_NEEDED.saturating_sub(session.idle.unwrap_or(IDLE_NEEDED));
            if missing.is_zero() || session.private {
                return Ok(());
            }
            if missing > limit.remaining() {
                return Err(Stop::new(
                    Reason::UserActive,
                    "The keyboard or pointer stayed in use, so the foreground was not taken.",
                ));
            }
            deadline.wait("the user to pause", tokio::time::sleep(missing)).await?;
        }
    }
}
