//! Whole goals, from their words to a verdict, through this backend.

use std::sync::Arc;

use jev_pilot::control::{
    Action, ActionStatus, Allowance, Control, Gesture, IfClosed, Permit, Reason, Rules, Selector,
};
use jev_pilot::decide::literal::Literal;
use jev_pilot::desktop::macos::system::{AxError, AxResult, Value};
use jev_pilot::desktop::{AppOperation, Detail, WindowOperation};
use jev_pilot::pilot::{Outcome, Pilot, Request, Status};

use crate::sim::apps::wire_calculator;
use crate::sim::{Id, Rig, Spec, USERS_APP, fixture, recording, soon, text};

impl Rig {
    pub async fn pursue(&self, goal: &str, foreground: bool) -> Outcome {
        let request = Request { goals: vec![goal.into()], ..Request::default() };
        let control = Control::new(self.mac.clone(), Rules { foreground, ..Rules::default() });
        let outcome = Pilot::new(&request, &control, &Literal, None, &mut (), &soon()).run().await;
        assert_eq!(self.world().front, USERS_APP, "{}", outcome.message);
        outcome
    }

    async fn achieve(&self, goal: &str) {
        let outcome = self.pursue(goal, false).await;
        assert_eq!(outcome.status, Status::Done, "{goal}: {outcome:?}");
        self.assert_undisturbed();
    }

    fn presses(&self) -> Vec<Id> {
        self.world().performed.iter().filter(|(_, action)| action == "AXPress").map(|(id, _)| *id).collect()
    }

    /// Makes Save change the status line, and then answer as given.
    fn wire_save(&self, answer: AxResult<()>) -> Id {
        let mut world = self.world();
        let (save, status) = (world.tagged("save"), world.tagged("status"));
        world.on_press(save, move |world| {
            world.put(status, "AXValue", text("Saved"));
            answer
        });
        save
    }
}

/// The English tree, and the Japanese recording where it is at hand.
fn both(app: &str) -> Vec<(Vec<Spec>, bool)> {
    let recorded = recording(&format!("{app}.window-state.json")).map(|tree| (tree, true));
    [(fixture(app), false)].into_iter().chain(recorded).collect()
}

#[tokio::test]
async fn calculator_computes_in_either_language() {
    for (tree, japanese) in both("calculator") {
        let rig = Rig::new("Calculator", tree);
        if japanese {
            rig.world().processes[1].name = "計算機".into();
        }
        let display = wire_calculator(&mut rig.world());
        let (_, one_read) = rig.cost(Detail::Reachable).await;
        rig.world().calls.clear();
        rig.achieve("in Calculator, compute 12 * 7").await;
        let presses = rig.presses();
        let world = rig.world();
        assert_eq!(world.text(display, "AXValue"), "\u{200e}84");
        let keys: Vec<_> = presses.into_iter().map(|key| world.text(key, "AXIdentifier")).collect();
        assert_eq!(keys, ["AllClear", "One", "Two", "Multiply", "Seven", "Equals"]);
        // How often the core reads depends on timing, but nothing else may grow with it.
        let bar = world.with("AXRole", "AXMenuBar");
        let reads = world.calls.iter().filter(|(id, _)| *id == bar).count();
        assert!(world.calls.len() <= reads * (one_read + 3) + 40, "{} calls in {reads} reads", world.calls.len());
    }
}

#[tokio::test]
async fn a_dropped_key_or_a_raised_exponent_is_no_result() {
    for (key, shows, goal) in [("Two", "\u{200e}1", "12 * 7"), ("Equals", "\u{200e}2\u{200e}\u{200e}10", "30 * 7")] {
        let rig = Rig::new("Calculator", fixture("calculator"));
        let display = wire_calculator(&mut rig.world());
        let key = rig.world().with("AXIdentifier", key);
        rig.world().on_press(key, move |world| {
            world.put(display, "AXValue", text(shows));
            Ok(())
        });
        let outcome = rig.pursue(&format!("in Calculator, compute {goal}"), false).await;
        assert_eq!(outcome.reason, Some(Reason::Mismatch), "{outcome:?}");
    }
}

#[tokio::test]
async fn textedit_is_typed_into_and_keeps_its_text() {
    for (tree, japanese) in both("textedit") {
        let rig = Rig::new("TextEdit", tree);
        rig.achieve("in TextEdit, type \"hello world\"").await;
        let expected = if japanese { "alpha beta gammahello world" } else { "hello world" };
        assert_eq!(Vec::from_iter(rig.world().noticed.values()), [expected]);
    }
}

#[tokio::test]
async fn a_closed_app_is_launched_for_a_goal() {
    let (rig, folder) = (Rig::order(), tempfile::tempdir().unwrap());
    std::fs::create_dir(folder.path().join("TextEdit.app")).unwrap();
    rig.world().applications = Some(folder.path().into());
    let bundle = folder.path().join("TextEdit.app");
    rig.world().on_open = Some(Arc::new(move |world| {
        world.start("TextEdit", fixture("textedit"));
        world.processes.last_mut().unwrap().bundle = Some(bundle.clone());
        Ok(())
    }));
    rig.achieve("open TextEdit and type \"hello world\"").await;
    assert_eq!(Vec::from_iter(rig.world().noticed.values()), ["hello world"]);
}

#[tokio::test]
async fn a_menu_path_is_one_press_whose_effect_may_be_only_its_mark_or_title() {
    for (tree, japanese) in both("calculator") {
        let rig = Rig::new("Calculator", tree);
        let paths = if japanese {
            ["表示 > 小数位 > 3桁", "表示 > 履歴を表示"]
        } else {
            ["View > Decimal Places > 3", "View > Show History"]
        };
        let mut items = Vec::new();
        for (path, (attribute, value)) in
            paths.into_iter().zip([("AXMenuItemMarkChar", "✓"), ("AXTitle", "Hide History")])
        {
            let item = rig.world().with("AXTitle", path.rsplit(" > ").next().unwrap());
            rig.world().on_press(item, move |world| {
                world.put(item, attribute, text(value));
                Ok(())
            });
            rig.achieve(&format!("in Calculator, choose {path}")).await;
            items.push(item);
        }
        assert_eq!(rig.presses(), items);
    }
}

#[tokio::test]
async fn saving_asks_for_the_foreground_and_gives_it_back() {
    for goal in ["in TextEdit, choose File > Save", "in TextEdit, press Cmd+S"] {
        let rig = Rig::editor();
        let save = rig.world().with("AXTitle", "Save…");
        rig.world().on_press(save, move |world| {
            world.add(world.with("AXRole", "AXWindow"), "AXSheet\n AXButton Title=\"Cancel\"");
            Ok(())
        });
        assert_eq!(rig.pursue(goal, false).await.reason, Some(Reason::ForegroundRequired));
        assert_eq!(rig.presses(), []);
        rig.pursue(goal, true).await;
        assert_eq!(rig.presses(), [save]);
    }
}

#[tokio::test]
async fn menus_that_change_on_coming_to_the_front_are_no_effect() {
    let rig = Rig::editor();
    let redo = rig.world().with("AXTitle", "Redo");
    rig.world().on_set.insert(
        "AXFrontmost",
        Arc::new(move |world| {
            world.put(redo, "AXTitle", text("Redo Typing"));
            Ok(())
        }),
    );
    let outcome = rig.pursue("in TextEdit, choose Edit > Select All", true).await;
    assert_eq!((outcome.status, rig.presses().len()), (Status::Unverified, 1), "{outcome:?}");
}

#[tokio::test]
async fn a_form_is_filled_with_its_pop_up_and_numeric_values() {
    let rig = Rig::order();
    let save = rig.wire_save(Ok(()));
    rig.achieve("in Shop, set Name to \"Ada\", then choose Large in Size, then turn on Gift wrap, then set Copies to 3, then click Save").await;
    assert_eq!([rig.value("name"), rig.value("size"), rig.value("status")], ["Ada", "Large", "Saved"]);
    assert_eq!(rig.presses().last(), Some(&save));
    let world = rig.world();
    assert_eq!(
        ["gift", "copies"].map(|tag| world.get(world.tagged(tag), "AXValue")),
        [Value::Number(1.0), Value::Number(3.0)]
    );
}

#[tokio::test]
async fn a_missing_option_leaves_the_pop_up_closed_and_unchanged() {
    let rig = Rig::order();
    let outcome = rig.pursue("in Shop, choose Huge in Size", false).await;
    assert_eq!((outcome.status, rig.value("size")), (Status::Unsure, "Small".into()), "{outcome:?}");
    let world = rig.world();
    assert_eq!(world[world.tagged("size")].children, []);
}

#[tokio::test]
async fn a_press_that_errors_is_judged_by_its_effect_and_sent_once() {
    let rig = Rig::order();
    let save = rig.wire_save(Err(AxError::CANNOT_COMPLETE));
    rig.achieve("in Shop, click Save").await;
    assert_eq!(rig.presses(), [save]);

    let rig = Rig::order();
    rig.world().on_press(save, |_| Err(AxError::CANNOT_COMPLETE));
    assert_eq!(rig.pursue("in Shop, click Save", false).await.status, Status::Unverified);
    assert_eq!(rig.presses(), [save]);
}

#[tokio::test]
async fn a_control_that_dies_between_look_and_act_is_not_pressed() {
    let rig = Rig::order();
    let save = rig.wire_save(Ok(()));
    rig.world()[save].dies_when_asked = Some("actions");
    let outcome = rig.pursue("in Shop, click Save", false).await;
    assert_eq!((outcome.status, outcome.actions, rig.presses()), (Status::Unsure, 0, vec![]), "{outcome:?}");
}

#[tokio::test]
async fn a_hung_app_fails_the_goal_before_or_after_its_press() {
    let rig = Rig::order();
    rig.world().hung.insert(rig.pid);
    assert_eq!(rig.pursue("in Shop, click Save", false).await.reason, Some(Reason::AppNotResponding));

    let rig = Rig::order();
    let (save, pid) = (rig.world().tagged("save"), rig.pid);
    rig.world().on_press(save, move |world| {
        world.hung.insert(pid);
        Err(AxError::CANNOT_COMPLETE)
    });
    assert_eq!(rig.pursue("in Shop, click Save", false).await.reason, Some(Reason::AppNotResponding));
    assert_eq!(rig.presses(), [save]);
}

#[tokio::test]
async fn a_destructive_sheet_is_not_confirmed() {
    let rig = Rig::order();
    let window = rig.world().with("AXRole", "AXWindow");
    rig.world().add(
        window,
        "AXSheet DefaultButton=\"#ok\"\n AXStaticText Value=\"Delete 40 orders?\"\n AXButton tag=\"ok\", Title=\"OK\"",
    );
    for goal in ["in Shop, click OK", "in Shop, press Return"] {
        assert_eq!(rig.pursue(goal, false).await.reason, Some(Reason::NeedsConfirmation), "{goal}");
    }
    assert_eq!(rig.presses(), []);
    assert_eq!(rig.world().events, []);
}

#[tokio::test]
async fn a_row_of_ten_thousand_is_selected_without_touching_the_rest() {
    let rig = Rig::contacts(10_000);
    rig.achieve("in Contacts, select Person 7").await;
    let world = rig.world();
    let table = world.tagged("table");
    assert_eq!(
        Vec::from_iter(world.get(table, "AXSelectedRows").elements().iter().map(Id::of)),
        [world[table].children[7]]
    );
    assert!(
        world
            .calls
            .iter()
            .all(|(id, _)| world[*id].pid != rig.pid || world.frame(*id).is_none_or(|frame| frame.y < 540))
    );
}

#[tokio::test]
async fn a_web_field_is_filled_so_that_the_page_knows() {
    let rig = Rig::page();
    rig.achieve("in Browser, set Email to \"ada@example.org\"").await;
    assert_eq!(Vec::from_iter(rig.world().noticed.values()), ["ada@example.org"]);
}

#[tokio::test]
async fn a_locked_screen_stops_everything() {
    let rig = Rig::order();
    rig.world().login.as_mut().unwrap().locked = true;
    assert_eq!(rig.pursue("in Shop, click Save", true).await.reason, Some(Reason::ScreenLocked));
    assert_eq!(rig.presses(), []);
}

#[tokio::test]
async fn hiding_restoring_and_activating_are_read_back() {
    let rig = Rig::order();
    let control = Control::new(rig.mac.clone(), Rules { foreground: true, ..Rules::default() });
    let act = async |gesture| {
        let mut target = control.find(&Selector::app("Shop"), IfClosed::Stop, &soon()).await.unwrap();
        let seen = control.look(&mut target, &soon()).await.unwrap();
        let (action, mut permit) = (Action::new(gesture, seen.root().id()), Permit::new(Allowance::default()));
        control.act(&mut target, &seen, &action, &mut permit, &soon()).await.unwrap().status()
    };
    assert_eq!(act(Gesture::App(AppOperation::Hide)).await, ActionStatus::Done);
    assert_eq!(act(Gesture::Window(WindowOperation::Restore)).await, ActionStatus::Done);
    let app = rig.world().root(rig.pid);
    let settable = std::mem::take(&mut rig.world()[app].settable);
    assert_eq!(act(Gesture::App(AppOperation::Activate)).await, ActionStatus::NoEffect);
    rig.world()[app].settable = settable;
    assert_eq!(act(Gesture::App(AppOperation::Activate)).await, ActionStatus::Done);
    assert_eq!(rig.world().front, rig.pid);
}
