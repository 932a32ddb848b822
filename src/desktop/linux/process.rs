//! What `/proc` says about a process, which needs no answer from it.

use std::fs;

/// The fields of `stat` that follow the name: state, parent and so on.
fn status(pid: u32, field: usize) -> Option<String> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    Some(stat.rsplit_once(") ")?.1.split(' ').nth(field)?.to_owned())
}

pub fn is_alive(pid: u32) -> bool {
    status(pid, 0).is_some_and(|state| state != "Z" && state != "X")
}

pub fn is_stopped(pid: u32) -> bool {
    status(pid, 0).is_some_and(|state| state.eq_ignore_ascii_case("t"))
}

pub fn descends_from(pid: u32, ancestor: u32) -> bool {
    std::iter::successors(Some(pid), |pid| status(*pid, 1)?.parse().ok()).take(64).any(|pid| pid == ancestor)
}

/// The name of its program or script.
pub fn name(pid: u32) -> String {
    let Ok(short) = fs::read_to_string(format!("/proc/{pid}/comm")) else { return format!("Process {pid}") };
    // The kernel cuts that name at 15 bytes; the command line has the rest.
    let line = fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    let short = short.trim_end();
    let mut words = line.split(['\0', ' ']).take(2).filter_map(|word| word.rsplit('/').next());
    words.find(|word| short.len() == 15 && word.starts_with(short)).unwrap_or(short).to_owned()
}

/// Whether it has loaded a toolkit that publishes a tree.
pub fn has_toolkit(pid: u32) -> bool {
    let maps = fs::read_to_string(format!("/proc/{pid}/maps")).unwrap_or_default();
    ["libatk-bridge", "libgtk-4", "libQt5Gui", "libQt6Gui"].iter().any(|library| maps.contains(library))
}
