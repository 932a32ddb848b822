//! Reads of trees that other projects recorded on real Macs.

use jev_pilot::desktop::{Desktop, Detail};
use jev_pilot::screen::{Role, States};

use crate::reading::assert_cheap;
use crate::sim::{Rig, named, recording, soon};

fn rig(file: &str) -> Option<Rig> {
    recording(file).map(|tree| Rig::new("Recorded", tree))
}

#[tokio::test]
async fn calculator_has_its_display_keys_and_menus() {
    let Some(rig) = rig("calculator.window-state.json") else { return };
    let (nodes, calls) = rig.cost(Detail::Showing).await;
    assert_eq!((nodes.len(), calls), (27, 29));
    named(&nodes, Role::Text, "0");
    assert_eq!(named(&nodes, Role::Button, "乗算").identifier, "Multiply");
    let (nodes, calls) = rig.cost(Detail::Reachable).await;
    assert_eq!((nodes.len(), calls), (124, 138));
    named(&nodes, Role::MenuItem, "15桁");
    assert!(nodes.iter().all(|node| !node.name.contains("Recent Item") && !node.name.contains("Service Item")));
    assert_cheap(&nodes, calls);
}

#[tokio::test]
async fn textedit_has_its_text_and_offers_commands_that_the_background_disables() {
    let Some(rig) = rig("textedit.window-state.json") else { return };
    let (nodes, calls) = rig.cost(Detail::Reachable).await;
    let area = named(&nodes, Role::TextArea, "");
    assert_eq!((area.value.as_deref(), area.states), (Some("alpha beta gamma"), States::EDITABLE));
    assert_eq!(named(&nodes, Role::MenuItem, "保存").states, States::FOLDED);
    assert!(nodes.iter().all(|node| !node.identifier.starts_with('_')));
    assert_cheap(&nodes, calls);
}

#[tokio::test]
async fn busycal_is_read_whole_despite_elements_without_a_role() {
    let Some(rig) = rig("busycal.tree.json") else { return };
    let (nodes, calls) = rig.cost(Detail::Reachable).await;
    let count = |role| nodes.iter().filter(|node| node.role == role).count();
    // Four more buttons are the parts of a scroll bar.
    assert_eq!([Role::Button, Role::PopUp, Role::Row].map(count), [34, 2, 2]);
    assert!(
        nodes.iter().all(|node| node.role.is_control() || node.role == Role::ScrollBar || !node.is(States::DISABLED))
    );
    assert_cheap(&nodes, calls);
}

#[tokio::test]
async fn control_center_has_numeric_toggles_and_sliders() {
    let Some(rig) = rig("control-center.dump.txt") else { return };
    assert!(rig.window().await.dialog);
    let (nodes, calls) = rig.cost(Detail::Showing).await;
    assert!(named(&nodes, Role::ToggleButton, "Bluetooth: On").is(States::CHECKED));
    assert!(!named(&nodes, Role::ToggleButton, "Stage Manager").is(States::CHECKED));
    assert!(named(&nodes, Role::Button, "previous").is(States::DISABLED));
    assert_eq!(named(&nodes, Role::Slider, "display brightness").range.unwrap().value, 0.5675650835037231);
    assert_cheap(&nodes, calls);
}

#[tokio::test]
async fn a_widget_says_its_text() {
    let Some(rig) = rig("notification-center.dump.txt") else { return };
    let nodes = rig.nodes(Detail::Reachable).await;
    assert!(nodes.iter().any(|node| node.role == Role::Text && node.name.contains("Current Location")));
}

#[tokio::test]
async fn finders_desktop_is_not_one_of_its_windows() {
    let Some(rig) = rig("finder-desktop.dump.txt") else { return };
    let titles: Vec<_> = rig.windows().await.into_iter().map(|window| window.title).collect();
    assert_eq!(titles, ["Desktop", "<folder-11>"]);
}

#[tokio::test]
async fn standard_windows_are_listed_with_named_buttons() {
    for app in ["finder", "safari", "system-settings", "mail-compose"] {
        let Some(rig) = rig(&format!("{app}.window-attrs.json")) else { return };
        let window = rig.window().await;
        assert!(window.active && !window.dialog && !window.minimized && !window.bounds.unwrap().is_empty(), "{app}");
        let tree = rig.mac.read(&window, Detail::Showing, &soon()).await.unwrap();
        named(&tree.root.children, Role::Button, "Close window");
    }
}
