//! A private desktop: its own display, buses and window manager, over the user's real files.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::Mutex;

use super::launch::{ACCESSIBILITY_OFF, ACCESSIBILITY_ON};
use super::search_path;
use super::x11::{AUTH_NAME, Display};
use crate::deadline::Deadline;
use crate::desktop::{Error, Result, child};

/// The programs that it runs, each with its Debian package.
pub const PROGRAMS: [(&str, &str); 3] = [("Xvfb", "xvfb"), ("dbus-daemon", "dbus"), ("openbox", "openbox")];
const SCREEN: &str = "1600x1000x24";
const GRACE: Duration = Duration::from_secs(2);

/// Leads the process group that everything runs in. Its input ends however we do, even by SIGKILL.
/// Portals mount the user's own documents in the runtime folder, so the removal must not cross into a mount.
const KEEPER: &str = r#"trap '' TERM INT HUP; echo; read -r how; kill -TERM 0; [ "$how" = ended ] || sleep 1; rm -rf --one-file-system -- "$1"; kill -KILL 0"#;

/// These would lead an app back to the user's own session.
const LEADS_OUT: [&str; 8] = [
    "WAYLAND_DISPLAY",
    "AT_SPI_BUS_ADDRESS",
    "SESSION_MANAGER",
    "XDG_CURRENT_DESKTOP",
    "DESKTOP_SESSION",
    "GTK_IM_MODULE",
    "QT_IM_MODULE",
    "XMODIFIERS",
];

const SETTINGS: [(&str, &str); 7] = [
    ("XDG_SESSION_TYPE", "x11"),
    ("GDK_BACKEND", "x11"),
    ("QT_QPA_PLATFORM", "xcb"),
    ("GSK_RENDERER", "cairo"),
    ("GTK_USE_PORTAL", "0"),
    ("GIO_USE_VFS", "local"),
    ("SAL_USE_VCLPLUGIN", "gtk3"),
];

/// A new LibreOffice profile would greet every run with a dialog.
const LIBREOFFICE_SETTINGS: &str = r#"<?xml version="1.0"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
</oor:items>"#;

pub struct Sandbox {
    pub(super) display: Display,
    pub(super) bus_address: String,
    environment: Vec<(&'static str, OsString)>,
    group: i32,
    /// The keeper, then the servers.
    children: Mutex<Vec<Child>>,
}

impl Sandbox {
    /// `home` stands in for the user's home directory.
    pub async fn start(home: Option<&Path>, deadline: &Deadline) -> Result<Self> {
        let missing = missing_packages();
        if !missing.is_empty() {
            return Err(Error::NoDesktop(format!(
                "The sandbox needs more programs. Install them: {}",
                install(&missing)
            )));
        }
        let failed = |error: io::Error| Error::NoDesktop(format!("Could not start the sandbox: {error}"));
        let mut sandbox = deadline.wait("the sandbox", Self::prepare(home)).await?.map_err(failed)?;
        let started = deadline.wait("the sandbox", sandbox.start_servers()).await;
        if !matches!(started, Ok(Ok(()))) {
            sandbox.stop().await;
        }
        started?.map_err(failed)?;
        Ok(sandbox)
    }

    async fn prepare(home: Option<&Path>) -> io::Result<Self> {
        // Not under $TMPDIR, which may be too long for the path of a socket.
        let folder = tempfile::Builder::new()
            .prefix("jev-pilot-")
            .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .tempdir_in("/tmp")?;
        let mut keeper = child::command("/bin/sh");
        keeper.args(["-c", KEEPER, "jev-pilot-sandbox"]).arg(folder.path()).env("PATH", search_path());
        let keeper = announced(keeper.process_group(0).stdin(Stdio::piped())).await?;
        let root = folder.keep();
        for name in ["run", "tmp", "config"] {
            fs::DirBuilder::new().mode(0o700).create(root.join(name))?;
        }
        let user_config = home.map(|home| home.join(".config")).or_else(dirs::config_dir);
        share_settings(user_config.as_deref(), &root.join("config"))?;

        let mut cookie = vec![0; 16];
        fs::File::open("/dev/urandom")?.read_exact(&mut cookie)?;
        fs::write(root.join("xauthority"), authority(&cookie))?;
        let taken = |n: &u32| {
            [format!("/tmp/.X{n}-lock"), format!("/tmp/.X11-unix/X{n}")].iter().any(|path| Path::new(path).exists())
        };
        let number = std::iter::repeat_with(|| fastrand::u32(200..50_000)).find(|n| !taken(n)).unwrap_or_default();

        let bus_address = format!("unix:path={}/run/bus", root.display());
        let mut environment: Vec<(_, OsString)> = vec![
            ("DISPLAY", format!(":{number}").into()),
            ("XAUTHORITY", root.join("xauthority").into()),
            ("DBUS_SESSION_BUS_ADDRESS", bus_address.clone().into()),
            ("XDG_RUNTIME_DIR", root.join("run").into()),
            ("XDG_CONFIG_HOME", root.join("config").into()),
            ("TMPDIR", root.join("tmp").into()),
            ("PATH", search_path().into()),
        ];
        environment.extend(SETTINGS.iter().chain(&ACCESSIBILITY_ON).map(|(name, value)| (*name, value.into())));
        environment.extend(home.map(PathBuf::from).or_else(dirs::home_dir).map(|home| ("HOME", home.into())));
        if ["LC_ALL", "LC_CTYPE", "LANG"].iter().all(|name| std::env::var_os(name).is_none()) {
            environment.push(("LANG", "C.UTF-8".into()));
        }
        let group =
            keeper.id().and_then(|pid| pid.try_into().ok()).ok_or_else(|| io::Error::other("its keeper ended"))?;
        let display = Display::new(format!(":{number}"), Some(cookie));
        Ok(Self { display, bus_address, environment, group, children: Mutex::new(vec![keeper]) })
    }

    async fn start_servers(&mut self) -> io::Result<()> {
        let authority = self.environment.iter().filter(|(name, _)| *name == "XAUTHORITY").map(|(_, path)| path);
        let mut display = self.command("Xvfb");
        display.args([self.display.name(), "-displayfd", "1", "-screen", "0", SCREEN, "-nolisten", "tcp", "-noreset"]);
        display.args(["-extension", "GLX", "-auth"]).args(authority);
        let mut bus = self.command("dbus-daemon");
        bus.args(["--session", "--nofork", "--print-address", "--address", &self.bus_address]);
        let mut manager = self.command("openbox");
        manager.args(["--sm-disable", "--startup", "echo"]);

        let (display, bus) = tokio::try_join!(announced(&mut display), announced(&mut bus))?;
        self.children.get_mut().extend([display, bus]);
        let manager = announced(&mut manager).await?;
        self.children.get_mut().push(manager);
        Ok(())
    }

    /// A command that runs on this desktop, and ends with it.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = child::command(program);
        command.envs(self.environment.iter().cloned()).process_group(self.group);
        LEADS_OUT.iter().chain(&ACCESSIBILITY_OFF).for_each(|name| _ = command.env_remove(name));
        command
    }

    /// Ends every program on it. Dropping it does the same, without waiting.
    pub async fn stop(&self) {
        let mut children = std::mem::take(&mut *self.children.lock().await);
        let (Some((keeper, servers)), Some(group)) = (children.split_first_mut(), Pid::from_raw(self.group)) else {
            return;
        };
        _ = kill_process_group(group, Signal::TERM);
        let grace = Deadline::after(GRACE);
        for server in servers {
            _ = grace.wait("the sandbox to end", server.wait()).await;
        }
        if let Some(mut input) = keeper.stdin.take() {
            _ = input.write_all(b"ended\n").await;
        }
        _ = Deadline::after(GRACE).wait("the sandbox to end", keeper.wait()).await;
    }
}

pub fn missing_packages() -> Vec<&'static str> {
    let absent = PROGRAMS.iter().filter(|(program, _)| which::which_in(program, Some(search_path()), "/").is_err());
    absent.map(|(_, package)| *package).collect()
}

pub fn install(packages: &[&str]) -> String {
    format!("sudo apt-get install {}", packages.join(" "))
}

/// Starts a program that prints a line once it is ready.
async fn announced(command: &mut Command) -> io::Result<Child> {
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    // The pipe stays open, since what the program starts inherits it.
    if let Some(output) = &mut child.stdout
        && BufReader::new(output).read_line(&mut String::new()).await? > 0
    {
        return Ok(child);
    }
    Err(io::Error::other(format!("{} ended at once", command.as_std().get_program().display())))
}

/// An X authority file with one cookie, for any host and display.
fn authority(cookie: &[u8]) -> Vec<u8> {
    let fields = [&[][..], &[], AUTH_NAME, cookie];
    let counted = fields.into_iter().flat_map(|field| [&(field.len() as u16).to_be_bytes(), field].concat());
    [0xff, 0xff].into_iter().chain(counted).collect()
}

/// Links the user's settings into `private`, except profiles that one running copy of an app claims for itself:
/// through those, a second copy would hand its work to the first.
fn share_settings(user: Option<&Path>, private: &Path) -> io::Result<()> {
    let listing = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_chromium_profile = |folder: &Path| {
        ["Local State", "SingletonLock"].iter().any(|name| folder.join(name).symlink_metadata().is_ok())
    };
    for setting in user.into_iter().flat_map(listing) {
        let Some(name) = setting.file_name() else { continue };
        if name == "dconf" {
            // Its database takes one writer, and the user's session has that one.
            fs::create_dir(private.join(name))?;
            _ = fs::copy(setting.join("user"), private.join("dconf/user"));
        } else if name != "libreoffice"
            && !is_chromium_profile(&setting)
            && !listing(&setting).any(|inner| is_chromium_profile(&inner))
        {
            symlink(&setting, private.join(name))?;
        }
    }
    let office = private.join("libreoffice/4/user");
    fs::create_dir_all(&office)?;
    fs::write(office.join("registrymodifications.xcu"), LIBREOFFICE_SETTINGS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_are_shared_but_single_instance_profiles_are_not() {
        let (user, private) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        for file in
            ["editor/rc", "browser/Local State", "vendor/browser/SingletonLock", "libreoffice/4/.lock", "dconf/user"]
        {
            let file = user.path().join(file);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "x").unwrap();
        }
        share_settings(Some(user.path()), private.path()).unwrap();
        let seen = |path: &str| private.path().join(path).exists();
        assert!(seen("editor/rc") && seen("dconf/user") && !private.path().join("dconf").is_symlink());
        assert!(!seen("browser") && !seen("vendor") && !seen("libreoffice/4/.lock"));
    }
}
