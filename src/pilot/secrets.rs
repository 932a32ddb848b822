//! Where a secret's value comes from.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use crate::control::{Result, Stop};
use crate::desktop::child;

/// TOML, one `NAME = "value"` a line, readable by its owner alone.
pub fn secrets_file() -> PathBuf {
    dirs::home_dir().unwrap_or_default().join(".config/jev-pilot/secrets.toml")
}

/// From the environment, the secrets file or the Keychain. The variable is kept from every program started afterwards.
pub fn find_secret(name: &str) -> Result<String> {
    if name.is_empty() || name.contains(['=', '\0']) {
        // Never repeated: what follows the sign may be the secret.
        return Err(Stop::invalid(
            "--secret takes only a name. Its value comes from the environment or the secrets file.",
        ));
    }
    child::withhold(name);
    if let Some(value) = std::env::var(name).ok().filter(|value| !value.is_empty()) {
        return Ok(value);
    }
    find_stored_secret(name)?.ok_or_else(|| {
        Stop::invalid(format!(
            "The secret {name} has no value. Set the environment variable {name}, or add it to {}.",
            secrets_file().display()
        ))
    })
}

/// From the places that an unattended run can reach too.
pub fn find_stored_secret(name: &str) -> Result<Option<String>> {
    let path = secrets_file();
    let problem = |what: String| Stop::invalid(format!("{}: {what}.", path.display()));
    let mut stored = None;
    if let Ok(metadata) = path.metadata() {
        if metadata.mode() & 0o077 != 0 {
            return Err(problem("other users can read it, so it is not used. Run chmod 600 on it".to_owned()));
        }
        let (text, _) = super::files::read_text(&path, None)?;
        // The parser's own message would quote the line, secret and all.
        let line = |error: toml::de::Error| {
            error.span().and_then(|span| text.get(..span.start)).map_or(1, |before| before.split('\n').count())
        };
        let mut secrets: HashMap<String, String> =
            toml::from_str(&text).map_err(|error| problem(format!("line {} is not NAME = \"value\"", line(error))))?;
        stored = secrets.remove(name);
    }
    #[cfg(target_os = "macos")]
    let stored = stored.or_else(|| crate::desktop::macos::keychain_secret(name));
    Ok(stored.filter(|value| !value.is_empty()))
}
