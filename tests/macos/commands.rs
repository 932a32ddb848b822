//! The toolbox's commands, from their arguments to a verdict, through this backend.

use jev_pilot::control::{Allowance, Reason, Selector};
use jev_pilot::desktop::macos::system::{Event, Motion};
use jev_pilot::pilot::Request;
use jev_pilot::toolbox::{Call, Setup, Toolbox};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::sim::{Rig, USERS_APP, text};

impl Rig {
    async fn command(&self, arguments: Value, foreground: bool) -> Value {
        let setup = Setup {
            base: Request { foreground, decider: jev_pilot::decide::DeciderKind::Literal, ..Request::default() },
            ..Setup::default()
        };
        let toolbox = Toolbox::on(self.mac.clone(), setup).await;
        let call = Call {
            command: serde_json::from_value(arguments).unwrap(),
            selector: Selector { pid: Some(self.pid), ..Selector::default() },
            allowance: Allowance { labels: vec!["Close".into(), "Quit".into()], everything: false },
            dry_run: false,
            ocr: false,
        };
        // Every simulated Mac has the same name, and so the same lock.
        loop {
            let reply = toolbox.run(call.clone(), &(), CancellationToken::new()).await;
            if reply.code != Some(Reason::DesktopBusy) {
                return serde_json::to_value(reply).unwrap();
            }
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
    }

    async fn done(&self, arguments: Value) -> Value {
        let reply = self.command(arguments.clone(), false).await;
        assert_eq!(reply["status"], "done", "{arguments}: {reply}");
        reply
    }
}

#[tokio::test]
async fn a_form_is_read_and_filled_in_the_background() {
    let rig = Rig::order();
    let (save, status) = {
        let world = rig.world();
        (world.tagged("save"), world.tagged("status"))
    };
    rig.world().on_press(save, move |world| {
        world.put(status, "AXValue", text("Saved"));
        Ok(())
    });
    assert_eq!(rig.done(json!({"command": "apps"})).await["apps"][0]["name"], "Shop");
    assert_eq!(rig.done(json!({"command": "windows"})).await["windows"][0]["frame"], "100,100,600,500");
    assert!(
        rig.done(json!({"command": "snapshot"})).await["text"].as_str().unwrap().contains(r#"pop_up "Size" = "Small""#)
    );
    let name = rig.done(json!({"command": "find", "target": "name"})).await["elements"][0]["id"].clone();
    let steps = [
        json!({"command": "fill", "target": name, "text": " Ada"}),
        json!({"command": "type", "target": "Name", "text": " L", "append": true}),
        json!({"command": "fill", "target": "Size", "text": "Large"}),
        json!({"command": "fill", "target": "Volume", "text": "0.5"}),
        json!({"command": "guard", "target": "Save", "goal": "save \"Large\""}),
        json!({"command": "act", "instruction": "tick Gift wrap", "then": [{"instruction": "click Save"}]}),
        json!({"command": "wait", "target": "Saved"}),
        json!({"command": "observe"}),
    ];
    for step in steps {
        rig.done(step).await;
    }
    assert_eq!([rig.value("name"), rig.value("size"), rig.value("status")], [" Ada L", "Large", "Saved"]);
    assert_eq!(rig.done(json!({"command": "extract", "instruction": "Name"})).await["element"]["value"], " Ada L");
    rig.assert_undisturbed();
}

#[tokio::test]
async fn a_long_table_is_read_in_part_and_says_so() {
    let rig = Rig::contacts(400);
    let table = rig.done(json!({"command": "extract", "instruction": "the People table"})).await["element"].clone();
    assert_eq!((&table["rows"][1], &table["truncated"]), (&json!(["Person 1"]), &json!(true)));
    rig.done(json!({"command": "scroll", "direction": "down"})).await;
    rig.assert_undisturbed();
}

#[tokio::test]
async fn menus_are_listed_and_a_destructive_item_is_held_back_however_it_is_reached() {
    let rig = Rig::editor();
    let items = rig.done(json!({"command": "menu"})).await["items"].clone();
    assert!(items.as_array().unwrap().contains(&json!({"path": "File > New", "shortcut": "Cmd+N"})), "{items}");
    for way in [
        json!({"command": "menu", "path": "File > Move to Trash"}),
        json!({"command": "press", "key": "Cmd+Backspace"}),
    ] {
        assert_eq!(rig.command(way, true).await["status"], "needs_confirmation");
    }
    assert_eq!(rig.world().performed, []);
}

/// The simulated app does not react to these, so they must be sent and must not be called done.
#[tokio::test]
async fn pointer_gestures_and_named_actions_are_sent_and_the_desktop_is_given_back() {
    let rig = Rig::order();
    let hover = json!({"command": "hover", "target": "Logo"});
    assert_eq!(rig.command(hover.clone(), false).await["code"], "foreground_required");
    let gestures = [
        json!({"command": "click", "at": "170,300", "frame": "100,100,600,500", "count": 2}),
        json!({"command": "drag", "target": "Logo", "by": "-40,0"}),
        json!({"command": "perform", "target": "Logo", "action": "AXOpen"}),
        hover,
    ];
    for gesture in gestures {
        let reply = rig.command(gesture, true).await;
        assert_eq!((&reply["sent"], &reply["verified"]), (&json!("yes"), &json!(false)), "{reply}");
        assert_eq!(rig.world().front, USERS_APP);
    }
    let world = rig.world();
    assert_eq!(
        world.desktop_events().iter().filter(|event| matches!(event, Event::Button { motion: Motion::Up, .. })).count(),
        3
    );
    assert!(world.performed.contains(&(world.tagged("logo"), "AXOpen".to_owned())));
}

#[tokio::test]
async fn text_is_pasted_and_windows_and_apps_are_managed() {
    let rig = Rig::page();
    let before = rig.world().clipboard.clone();
    let pasted = rig.command(json!({"command": "paste", "target": "Email", "text": "zoë"}), true).await;
    assert_eq!((&pasted["status"], &rig.world().clipboard), (&json!("done"), &before), "{pasted}");

    let rig = Rig::order();
    rig.done(json!({"command": "window", "action": "move", "to": "40,60"})).await;
    let resized = rig.done(json!({"command": "window", "action": "resize", "to": "700,520"})).await;
    assert_eq!(resized["window"]["frame"], "40,60,700,520");
    rig.done(json!({"command": "window", "action": "minimize"})).await;
    rig.done(json!({"command": "window", "action": "restore"})).await;
    assert_eq!(rig.world().front, USERS_APP);
    rig.done(json!({"command": "app", "action": "activate"})).await;
    assert_eq!(rig.world().front, rig.pid);
}
