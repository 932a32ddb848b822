use std::process::Stdio;
use std::time::Duration;

use jev_pilot::desktop::web::Web;
use jev_pilot::desktop::{Desktop, Error};
use rustix::process::{Pid, test_kill_process};

use crate::binary::Binary;
use crate::page::Page;
use crate::site::{Site, deadline};

#[tokio::test]
async fn closing_ends_the_browser() {
    let page = Page::open("voucher.html").await;
    let pid = Pid::from_raw(page.app.pid.cast_signed()).unwrap();
    assert!(test_kill_process(pid).is_ok());
    page.web.close().await;
    assert!(test_kill_process(pid).is_err());
    assert!(matches!(page.web.windows(&page.app, &deadline()).await, Err(Error::AppGone(_))));
}

#[tokio::test]
async fn the_browser_and_its_profile_go_even_if_we_are_killed() {
    let (site, binary) = (Site::start().await, Binary::new());
    let url = site.url("twins.html");
    let mut pilot = binary
        .command(&["--url", url.as_str(), "--goal", "click the first Take; click Missing"])
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    assert_eq!((site.received().await.as_str(), binary.profiles()), ("first", 1));
    pilot.kill().await.unwrap();
    // The profile is removed only once the browser has exited.
    let (deadline, mut looks) = (deadline(), tokio::time::interval(Duration::from_millis(50)));
    while binary.profiles() > 0 {
        deadline.check("the profile to go").unwrap();
        looks.tick().await;
    }
}

#[tokio::test]
async fn a_port_of_something_else_is_named_as_such() {
    let site = Site::start().await;
    let port = site.url("").port().unwrap();
    let error = Web::attach(port, &deadline()).await.err().unwrap();
    assert!(error.to_string().starts_with(&format!("Port {port} is not a DevTools port")), "{error}");
}
