//! The processes that started this one.

/// Nearest first.
pub async fn ancestors() -> Vec<u32> {
    let parent_of = parents().await;
    std::iter::successors(Some(std::os::unix::process::parent_id()), |pid| parent_of(*pid))
        .take_while(|pid| *pid > 1)
        .take(64)
        .collect()
}

#[cfg(target_os = "linux")]
async fn parents() -> impl Fn(u32) -> Option<u32> {
    |pid| {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
        status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()
    }
}

/// `ps` may look at the root-owned `login` process between a terminal and its shell, which this process may not.
#[cfg(not(target_os = "linux"))]
async fn parents() -> impl Fn(u32) -> Option<u32> {
    let listed = super::child::command("/bin/ps").args(["-axo", "pid=,ppid="]).output().await;
    let table = listed.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    move |pid: u32| {
        let rows = table.lines().filter_map(|line| line.trim().split_once(' '));
        rows.into_iter().find(|(child, _)| child.parse() == Ok(pid))?.1.trim().parse().ok()
    }
}
