//! Goals and commands through the binary.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use url::Url;

use crate::binary::{Binary, browser_flags};
use crate::common::stand_in::{Pick, StandIn};
use crate::site::{Site, install_react};

/// Runs a goal on a page, and returns what its server received.
async fn received(binary: Binary, page: &str, goal: &str) -> String {
    let site = Site::start().await;
    binary.run(&["--url", site.url(page).as_str(), "--goal", goal, "--allow-destructive"], 0).await;
    assert_eq!(binary.profiles(), 0);
    site.received().await
}

#[tokio::test]
async fn a_react_form_sends_what_was_entered() {
    install_react();
    let goal = "set Name to \"Zoë 東京\"; choose Team in Plan; set Start to \"4 March 2027\"; set Seats to 12; \
                check Terms; click Create account";
    assert_eq!(
        received(Binary::new(), "react.html", goal).await,
        r#"{"name":"Zoë 東京","plan":"Team","start":"2027-03-04","seats":"12","terms":true}"#
    );
}

#[tokio::test]
async fn a_form_in_a_frame_of_another_site_does() {
    let goal = "set Voucher to \"SPRING\", then click Redeem";
    assert_eq!(received(Binary::new(), "frames.html", goal).await, "voucher=SPRING");
}

#[tokio::test]
async fn a_form_in_shadow_roots_does() {
    let goal = "set Nickname to \"Ada\" and City to \"London\", then click Update";
    assert_eq!(received(Binary::new(), "shadow.html", goal).await, "Ada of London");
}

#[tokio::test]
async fn a_prompt_is_answered_like_any_dialog() {
    let goal = "click Ask; set \"Your name?\" to \"Ada\"; click OK";
    assert_eq!(received(Binary::new(), "gestures.html", goal).await, "name Ada");
}

#[tokio::test]
async fn late_suggestions_and_short_drags_are_on_offer() {
    let nudge = Pick { drop: Some("A short way left".into()), ..Pick::new("drag", "Pin") };
    let cases = [
        (
            "Find a city that starts with \"Lis\"",
            vec![Pick::new("fill", "City").text("Lis"), Pick::new("choose", "Lisburn, UK")],
            "Lisburn, UK",
        ),
        ("drag the pin left", vec![nudge], "moved -20"),
    ];
    for (goal, picks, sent) in cases {
        let jev = StandIn::picking(picks);
        assert_eq!(received(Binary { jev: Some(jev.url()), ..Binary::new() }, "suggest.html", goal).await, sent);
    }
}

#[tokio::test]
async fn a_described_value_is_not_typed_as_words() {
    let site = Site::start().await;
    for goal in ["type the text below into Voucher", "enter the value of Total into Voucher"] {
        let result = Binary::new().run(&["--url", site.url("voucher.html").as_str(), "--goal", goal], 3).await;
        assert_eq!(result["actions"], 0);
    }
}

#[tokio::test]
async fn an_id_from_one_process_means_the_same_twin_in_the_next() {
    let (site, binary) = (Site::start().await, Binary::new());
    let mut browser = Command::new("chromium");
    browser.arg("--headless").args(browser_flags(&binary.home.path().join("own")));
    let mut browser =
        browser.arg(site.url("twins.html").as_str()).stderr(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
    let mut log = BufReader::new(browser.stderr.take().unwrap()).lines();
    let port = loop {
        if let Some(address) = log.next_line().await.unwrap().unwrap().strip_prefix("DevTools listening on ") {
            break Url::parse(address).unwrap().port().unwrap().to_string();
        }
    };

    binary.run(&["wait", "Take", "--cdp", &port], 0).await;
    let snapshot = binary.run(&["snapshot", "--cdp", &port], 0).await;
    assert!(snapshot["window"]["frame"].is_string(), "{snapshot}");
    let outline = snapshot["text"].as_str().unwrap();
    let twins: Vec<&str> = outline
        .lines()
        .filter(|line| line.contains("\"Take\""))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    binary.run(&["click", twins[1], "--cdp", &port], 0).await;
    assert_eq!(site.received().await, "second");
    assert!(browser.try_wait().unwrap().is_none(), "a browser that we only attached to stays open");
}
