use jev_pilot::desktop::{Desktop, Detail, Direction, Operation, Place, Refusal, Spot, WindowOperation};
use jev_pilot::screen::{Modifiers, Role, States};

use crate::page::{Page, all, find};
use crate::site::deadline;

#[tokio::test]
async fn every_native_input_reaches_the_server() {
    let page = Page::open("controls.html").await;
    let values =
        [("Name", "Zoë"), ("Notes", "a\nb"), ("Day", "March 4th, 2027"), ("Hour", "2:05 PM"), ("Paint", "teal")];
    for (label, text) in values {
        page.fill(label, text).await;
        assert_eq!(page.node(label).await.value.as_deref(), Some(text));
    }
    page.send(Operation::Write { field: &page.node("E-mail").await, text: "@x.test", at: Place::End }).await;
    page.send(Operation::SetNumber { control: &page.node("Guests").await, value: 3.0 }).await;
    page.send(Operation::SetNumber { control: &page.node("Warmth").await, value: 24.0 }).await;
    page.send(Operation::Choose { popup: &page.node("Size").await, option: &page.node("Large").await }).await;
    page.send(Operation::Include { item: &page.node("Boats").await, included: true }).await;
    page.press("Newsletter").await;

    for (label, text) in [("Name", "two\nlines"), ("Day", "soon"), ("Guests", "many")] {
        let write = Operation::Write { field: &page.node(label).await, text, at: Place::Replace };
        assert!(matches!(page.refusal(write).await, Refusal::Unsupported(_)), "{label}");
    }
    assert_eq!(page.refusal(Operation::Press(&page.node("Pay").await)).await, Refusal::Disabled);

    let book = page.node("Book").await;
    page.send(Operation::Press(&book)).await;
    assert_eq!(
        page.site.received().await,
        "id=7&name=Zo%C3%AB&mail=ada%40x.test&password=&notes=a%0D%0Ab&day=2027-03-04&hour=14%3A05&guests=3\
         &paint=%23008080&warmth=24&size=Large&extras=Towels&extras=Boats&news=on"
    );
    page.node("Received").await;
    assert_eq!(page.refusal(Operation::Press(&book)).await, Refusal::Gone);
}

#[tokio::test]
async fn scripted_controls_take_real_input() {
    let page = Page::open("gestures.html").await;
    let tile = page.node("Scripted tile").await;
    assert!(tile.is(States::CLICKABLE));
    page.send(Operation::Press(&tile)).await;
    assert_eq!(page.site.received().await, "tile true");

    assert_eq!(page.refusal(Operation::Press(&page.node("Under").await)).await, Refusal::Covered("\"Banner\"".into()));
    page.send(Operation::Press(&page.holder("A").await)).await;
    assert_eq!(page.site.received().await, "card", "not the button in its middle");

    let menu = page.node("Account").await;
    assert!(menu.is(States::HOVERABLE));
    page.send(Operation::Hover(Spot::Node(&menu))).await;
    page.press("Sign out").await;
    assert_eq!(page.site.received().await, "signed out");

    let (parcel, van) = (page.node("Parcel").await, page.node("Van").await);
    assert!(parcel.is(States::DRAGGABLE));
    page.send(Operation::Hover(Spot::Node(&van))).await;
    page.send(Operation::Drag { from: Spot::Node(&parcel), to: Spot::Node(&van), modifiers: Modifiers::empty() }).await;
    assert_eq!(page.site.received().await, "dropped parcel");

    page.send(Operation::SetNumber { control: &page.node("Volume").await, value: 2.0 }).await;
    assert_eq!(page.site.received().await, "volume 2");
    page.send(Operation::Choose { popup: &page.node("Fruit").await, option: &page.node("Plum").await }).await;
    assert_eq!(page.site.received().await, "Plum");
    page.fill("Story", "one\n\ntwo ").await;
    assert_eq!(page.node("Story").await.value.as_deref(), Some("one\n\ntwo "));

    assert!(find(&page.read(Detail::Showing).await, "Far").is_none());
    page.press("Far").await;
    assert_eq!(page.site.received().await, "far");
    page.send(Operation::Scroll { area: &page.read(Detail::Showing).await, direction: Direction::Up }).await;
    assert!(page.node("Far").await.is(States::OFFSCREEN));
}

#[tokio::test]
async fn dialogs_tabs_and_late_changes_give_cues() {
    let page = Page::open("gestures.html").await;
    let later = page.node("Later").await;
    page.press("Ask").await;
    let dialog = page.read(Detail::Showing).await.children.remove(0);
    assert!(dialog.role == Role::Dialog && dialog.is(States::MODAL));
    assert!(matches!(page.refusal(Operation::Press(&later)).await, Refusal::Covered(_)));
    page.fill("Your name?", "Ada").await;
    page.press("OK").await;
    assert_eq!(page.site.received().await, "name Ada");

    page.press("Later").await;
    page.node("Scripted tile later").await;

    page.press("Settings").await;
    let sheet = page.until("a modal", |root| all(root).into_iter().find(|node| node.is(States::MODAL)).cloned()).await;
    assert!(find(&sheet, "Apply").is_some());
    page.send(Operation::Dismiss(&sheet)).await;

    let mut changes = page.web.watch(&page.app, &deadline()).await.unwrap();
    let mut await_tabs = async |count| {
        while page.web.windows(&page.app, &deadline()).await.unwrap().len() != count {
            deadline().wait("the tabs", changes.next()).await.unwrap();
        }
    };
    page.press("Elsewhere").await;
    await_tabs(2).await;
    assert_eq!(page.web.windows(&page.app, &deadline()).await.unwrap()[1].id, page.window.id);
    page.press("Far").await;
    assert_eq!(page.site.received().await, "far", "a tab behind another still takes input");
    page.send(Operation::Window(WindowOperation::Close)).await;
    await_tabs(1).await;
}

#[tokio::test]
async fn frames_of_other_origins_are_read_and_operated() {
    let page = Page::open("frames.html").await;
    page.node("No refunds").await;
    assert!(page.node("Redeem").await.is(States::OFFSCREEN));
    page.fill("Voucher", "SPRING").await;
    page.press("Redeem").await;
    assert_eq!(page.site.received().await, "voucher=SPRING");
    page.node("Received").await;
}

#[tokio::test]
async fn open_and_closed_shadow_roots_are_too() {
    let page = Page::open("shadow.html").await;
    page.fill("Nickname", "Ada").await;
    page.fill("City", "London").await;
    page.press("Update").await;
    assert_eq!(page.site.received().await, "Ada of London");
    page.node("Profile saved").await;
}
