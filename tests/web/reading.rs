use jev_pilot::desktop::{Desktop, Detail};
use jev_pilot::screen::{Role, States};

use crate::page::{Page, all, find};
use crate::site::deadline;

#[tokio::test]
async fn native_controls_read_with_their_roles_labels_and_states() {
    let page = Page::open("controls.html").await;
    page.fill("Password", "sesame").await;
    let root = page.read(Detail::Reachable).await;
    let node = |label| find(&root, label).unwrap_or_else(|| panic!("no {label} in {root:#?}"));

    assert_eq!((node("Name").role, node("Name").value.as_deref()), (Role::TextField, Some("Nobody")));
    assert_eq!((&node("Password").value, node("Password").secret_length), (&None, Some(6)));
    assert!(!format!("{root:?}").contains("sesame"));
    assert_eq!((node("Size").role, node("Size").value.as_deref()), (Role::PopUp, Some("Small")));
    assert!(node("Huge").states.contains(States::FOLDED | States::DISABLED));
    assert!(node("Extras").is(States::MULTI_SELECT) && node("Towels").is(States::SELECTED));
    assert_eq!(node("Warmth").range.map(|range| (range.min, range.value)), Some((Some(10.0), 20.0)));
    assert_eq!(node("Newsletter").role, Role::CheckBox);
    assert!(node("Pay").is(States::DISABLED));
    let row = all(&root).into_iter().rfind(|node| node.role == Role::Row).unwrap();
    let cells: Vec<_> = all(row).iter().map(|node| (node.role, node.name.as_str())).collect();
    assert_eq!(cells, [(Role::Row, ""), (Role::Cell, "Grace Hopper"), (Role::Cell, ""), (Role::Button, "trash")]);

    let picture = page.web.capture(&page.window, &deadline()).await.unwrap();
    assert_eq!(root.bounds.map(|bounds| bounds.width), Some(picture.width.cast_signed()));
}

#[tokio::test]
async fn what_nobody_can_see_is_left_out_whatever_the_page_overrides() {
    let root = Page::open("hidden.html").await.read(Detail::Reachable).await;
    let names: Vec<_> = all(&root.children[0]).iter().map(|node| &*node.name).filter(|name| !name.is_empty()).collect();
    assert_eq!(names, ["Hidden words", "Plain words", "Caption", "Toast", "More", "Query"]);
}

#[tokio::test]
async fn a_long_page_costs_one_call_and_only_its_showing_part() {
    let page = Page::open("rows.html?rows=3000").await;
    let reachable = page.read(Detail::Reachable).await;
    assert!(find(&reachable, "Order 300").unwrap().is(States::OFFSCREEN));

    let before = page.web.calls();
    let showing = page.read(Detail::Showing).await;
    assert!(page.web.calls() - before <= 2, "the read itself, and at most one wait for changes");
    assert!(find(&showing, "Order 1").is_some() && all(&showing).len() < 400);
    assert_eq!(find(&showing, "Order 1").unwrap().key, find(&reachable, "Order 1").unwrap().key);
}

#[tokio::test]
async fn listeners_are_found_in_both_kinds_of_read_whatever_the_page_overrides() {
    for address in ["listeners.html", "listeners.html?overridden"] {
        let page = Page::open(address).await;
        for detail in [Detail::Showing, Detail::Reachable] {
            let root = page.read(detail).await;
            let with = |state| -> Vec<_> {
                all(&root).into_iter().filter(|node| node.is(state)).map(|node| node.name.as_str()).collect()
            };
            assert_eq!(with(States::CLICKABLE), ["Tile", "Inner tile"], "{address} {detail:?}");
            assert_eq!(with(States::DRAGGABLE), ["Parcel"], "{address} {detail:?}");
        }
    }
}
