//! A browser with a window, beside a user who works in another one.

use crate::binary::browser_flags;
use crate::site::Site;
use crate::support::{Desk, eventually};

#[tokio::test]
async fn clicks_and_text_leave_the_focus_where_it_is() {
    let (site, desk) = (Site::start().await, Desk::new());
    let profile = desk.home().join("profile");
    desk.start_command(desk.command("chromium").args(browser_flags(&profile)).arg(site.url("gestures.html").as_str()));
    let listing = eventually("the port", || std::fs::read_to_string(profile.join("DevToolsActivePort")));
    let port = listing.lines().next().unwrap();
    desk.pilot(&["wait", "Later", "--cdp", port]).assert_exit(0);
    let user = desk.work_elsewhere();

    let goal = "set Story to \"hi\"; click Later; choose Plum in Fruit";
    desk.pilot(&["--cdp", port, "--goal", goal]).assert_exit(0);
    assert_eq!(site.received().await, "Plum");
    assert_eq!(desk.pilot(&["--cdp", port, "--goal", "drag Parcel to Van"]).result()["reason"], "foreground_required");
    assert_eq!(desk.focus_and_pointer(), user);

    desk.pilot(&["--cdp", port, "--goal", "drag Parcel to Van", "--foreground"]).assert_exit(0);
    assert_eq!(site.received().await, "dropped parcel");
}
