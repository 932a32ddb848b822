//! The one way out to the terminal, so that screen text cannot put escape codes on it.

use std::io::Write;

use serde::Serialize;

/// `text` with its control and direction characters made visible. Line breaks and tabs stay.
pub fn harmless(text: &str) -> String {
    let steers = |c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        // The same notation as in JSON, so this is safe to apply to JSON too.
        if steers(c) { shown += &format!("\\u{:04x}", u32::from(c)) } else { shown.push(c) }
    }
    shown
}

/// A line on stdout. If nobody reads it any more, the work still ends in order.
pub fn print(text: &str) {
    writeln!(std::io::stdout().lock(), "{}", harmless(text)).ok();
}

/// A line on stderr.
pub fn tell(text: &str) {
    writeln!(std::io::stderr().lock(), "{}", harmless(text)).ok();
}

pub fn print_json(value: &impl Serialize) {
    print(&serde_json::to_string(value).unwrap_or_default());
}

/// Lets log lines out through [`tell`].
pub struct Log;

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        tell(String::from_utf8_lossy(line).trim_end());
        Ok(line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
