//! A second accessibility client, which shares no code with the product.

use serde::Deserialize;

use super::{Desk, eventually};

#[derive(Debug, Deserialize)]
pub struct Seen {
    /// As AT-SPI names it: `push button`, `text`.
    pub role: String,
    pub name: String,
    pub text: String,
    pub states: Vec<String>,
}

impl Desk {
    /// Every showing node of a process.
    pub fn judge(&self, pid: u32) -> Vec<Seen> {
        serde_json::from_str(&self.output("/usr/bin/python3", &["-c", include_str!("judge.py"), &pid.to_string()]))
            .unwrap_or_default()
    }

    /// Waits for a node whose name or text is exactly `words`.
    #[track_caller]
    pub fn until_seen(&self, pid: u32, words: &str) -> Seen {
        eventually(&format!("{words:?} on screen"), || {
            let mut seen = self.judge(pid);
            let index = seen.iter().position(|node| node.name == words || node.text == words);
            index.map(|index| seen.swap_remove(index)).ok_or_else(|| {
                seen.iter()
                    .map(|node| format!("{} {:?} {:?} {}", node.role, node.name, node.text, node.states.join(" ")))
                    .collect::<Vec<_>>()
            })
        })
    }
}
