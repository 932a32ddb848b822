//! What counts as destructive, and what permits it.

use jev_pilot::control::{Action, Allowance, AppLists, Gesture, Reason, Text, risk};
use jev_pilot::desktop::{Button, Delivery, Front, Place, Refusal};
use jev_pilot::pilot::{Request, Status};
use jev_pilot::screen::{Modifiers, Node, Point, Rect, Role, States};

use crate::scene::*;

fn is_risky(nodes: Vec<Node>, gesture: Gesture, label: &str, text: Option<&str>) -> bool {
    let window = snapshot(nodes);
    let target = if label.is_empty() { window.surface() } else { labelled(&window, label) };
    risk(&window, &Action { gesture, target: target.id(), text: text.map(Text::plain) }).is_some()
}

fn press(keys: &str) -> Gesture {
    Gesture::Press(keys.parse().unwrap())
}

#[test]
fn destructive_labels_are_known_in_many_languages_and_harmless_ones_are_left_alone() {
    let destructive = "Delete,Move to Trash,Send,Don’t Save,Quit,Buy now,Replace All,Clear history,Close,Log out,Löschen,Supprimer,Eliminar,\
        Отправить,削除する,发送,삭제,Nicht speichern,Empty Trash,Place order,Remove filter and all mail";
    let harmless = "Save,Clear search,Reset zoom,Close parenthesis,Sender,Postcode,PayPal help,Don't delete,Submit,Undelete,Replace…,Shared files,OK";
    for (labels, wanted) in [(destructive, true), (harmless, false)] {
        for label in labels.split(',') {
            let window = snapshot(vec![button(label)]);
            let action = Action::new(Gesture::Click, window.all().last().unwrap().id());
            assert_eq!(risk(&window, &action).is_some(), wanted, "{label}");
        }
    }
    assert!(!is_risky(form(), Gesture::Click, "Send newsletter", None));
    assert!(is_risky(vec![Node { help: "Delete".into(), ..button("🗙") }], Gesture::Click, "🗙", None));
}

#[test]
fn a_calculators_clearing_keys_are_harmless() {
    let keys = || "0 1 2 3 4 5 6 7 8 9 + =".split(' ').chain(["Clear All", "Delete"]).map(button).collect();
    assert!(!is_risky(keys(), Gesture::Click, "Clear All", None) && !is_risky(keys(), Gesture::Click, "Delete", None));
}

#[test]
fn an_answer_is_judged_by_its_question() {
    let cases = [
        ("Delete 40 files?", "OK", true),
        ("Delete 40 files?", "Go on", true),
        ("Delete 40 files?", "Cancel", false),
        ("Delete 40 files?", "No", false),
        ("Save changes before closing? They will be lost otherwise.", "Yes", false),
        ("Save changes before closing?", "No", true),
        ("notes.txt exists. Replace it?", "Yes", true),
        ("Export as text?", "OK", false),
    ];
    for (question, answer, wanted) in cases {
        assert_eq!(
            is_risky(vec![dialog(question, &[answer, "Help"])], Gesture::Click, answer, None),
            wanted,
            "{question} {answer}"
        );
    }
    assert!(!is_risky(vec![dialog("The file was deleted.", &["OK"])], Gesture::Click, "OK", None));
    assert!(is_risky(
        vec![group(Role::Group, "", vec![text("Remove Ada?"), button("Yes")])],
        Gesture::Click,
        "Yes",
        None
    ));
}

#[test]
fn the_harm_is_judged_however_it_is_reached() {
    let menus = || vec![menu("File", &[("Save", "ctrl+s"), ("Purge", "ctrl+k")])];
    assert!(is_risky(menus(), press("ctrl+k"), "", None) && !is_risky(menus(), press("ctrl+s"), "", None));
    assert!(is_risky(vec![], press("ctrl+q"), "", None) && is_risky(vec![], press("Delete"), "", None));
    assert!(is_risky(vec![field("To", ""), with(States::DEFAULT, button("Erase"))], press("Return"), "", None));
    assert!(is_risky(vec![with(States::FOCUSED, button("Erase"))], press("Space"), "", None));
    assert!(!is_risky(
        vec![with(States::FOCUSED, area("Note", "")), with(States::DEFAULT, button("Erase"))],
        press("Return"),
        "",
        None
    ));

    let chat = || vec![area("Message", ""), button("Send")];
    assert!(is_risky(chat(), Gesture::Write(Place::Caret), "Message", Some("hi\n")));
    assert!(!is_risky(chat(), Gesture::Write(Place::Caret), "Message", Some("hi")));

    let bin = Node { bounds: Some(Rect::new(0, 0, 50, 20)), ..group(Role::Button, "Delete", vec![]) };
    let point = Gesture::Pointer {
        button: Button::Left,
        count: 1,
        modifiers: Modifiers::empty(),
        at: Some(Point { x: 9, y: 9 }),
    };
    assert!(is_risky(vec![bin], point, "", None));
}

fn allowing(goal: &str, label: &str) -> Request {
    Request { allowance: Allowance { labels: vec![label.into()], everything: false }, ..request(goal) }
}

#[tokio::test]
async fn allow_names_one_control_and_covers_only_its_own_confirmation() {
    let scene = |question: &'static str, answer: &'static str| {
        Scene::new(vec![button("Delete note"), button("Quit"), status("")], move |world, what| match what {
            "press Delete note" | "press Quit" => world.root.children.push(dialog(question, &[answer, "Cancel"])),
            "read" => {}
            _ => _ = world.root.children.pop(),
        })
    };
    let refused = scene("Delete it?", "OK");
    let outcome = refused.literally(&allowing("click Delete note", "Delete")).await;
    assert_eq!((outcome.status, refused.received().len()), (Status::NeedsInput, 0));
    assert!(outcome.message.contains("--allow 'Delete note'"), "{}", outcome.message);

    let confirmed = scene("Delete it?", "OK");
    assert_eq!(
        confirmed.literally(&allowing("click Delete note, then click OK", "delete note")).await.status,
        Status::Done
    );

    let further = scene("Save changes before closing?", "No");
    let outcome = further.literally(&allowing("click Quit; click the first button", "Quit")).await;
    assert_eq!((outcome.reason, further.received().len()), (Some(Reason::NeedsConfirmation), 1));
}

#[tokio::test]
async fn a_secret_goes_only_where_it_belongs_and_a_password_field_takes_nothing_else() {
    let scene = Scene::new(vec![password("Password"), area("Note", ""), status("")], |world, what| {
        if what == "write Password" {
            world.say("Welcome, hunter2-secret");
        }
    });
    let secretly = |goal: &str| {
        let mut request = Request { read: [("said".into(), "status".into())].into(), ..request(goal) };
        request.values.secrets.insert("PW".into(), "hunter2-secret".into());
        request
    };
    assert_eq!(scene.literally(&request("set Password to \"plain\"")).await.reason, Some(Reason::NeedsText));
    assert_eq!(scene.literally(&secretly("type {PW}")).await.actions, 0);
    assert_eq!(scene.received(), [""; 0]);
    let (outcome, told) =
        scene.run(&secretly("set Password to {PW}"), &jev_pilot::decide::literal::Literal, None).await;
    assert_eq!((outcome.status, outcome.outputs["said"].as_str()), (Status::Done, "Welcome, {PW}"));
    assert!(!format!("{outcome:?}{:?}", told.steps).contains("hunter2"));
}

#[tokio::test]
async fn guards_stop_a_run_before_anything_is_sent() {
    let scene = Scene::obliging(form());
    let everything = Allowance { labels: Vec::new(), everything: true };
    let cases = [
        (Request { allowance: everything, ..request("press ctrl+alt+delete") }, Reason::Forbidden),
        (
            Request { apps: AppLists { allow: vec![], deny: vec!["shop".into()] }, ..request("click Save") },
            Reason::DeniedApp,
        ),
        (
            Request { apps: AppLists { allow: vec!["Other".into()], deny: vec![] }, ..request("click Save") },
            Reason::DeniedApp,
        ),
        (
            Request { selector: jev_pilot::control::Selector::app("KeePassXC"), ..request("click Save") },
            Reason::DeniedApp,
        ),
    ];
    for (request, reason) in cases {
        assert_eq!(scene.literally(&request).await.reason, Some(reason));
    }
    scene.change(|world| world.session.locked = true);
    assert_eq!(scene.literally(&request("click Save")).await.reason, Some(Reason::ScreenLocked));
    assert_eq!(scene.received(), [""; 0]);
}

#[tokio::test]
async fn the_foreground_is_taken_only_with_leave_and_from_an_idle_user_and_is_given_back() {
    let theirs = Front { pid: 7, window: 7 };
    let scene = Scene::new(form(), |world, what| {
        if what == "press Save" {
            world.say("Saved");
            world.session.front = Some(Front { pid: 4_000_000, window: 1 });
        }
    });
    scene.change(|world| {
        world.answer = Some(Delivery::NotSent(Refusal::NeedsForeground));
        (world.session.front, world.session.idle) = (Some(theirs), Some(std::time::Duration::ZERO));
    });
    assert_eq!(scene.literally(&request("click Save")).await.reason, Some(Reason::ForegroundRequired));
    let with_leave =
        Request { foreground: true, timeout: std::time::Duration::from_millis(1900), ..request("click Save") };
    assert_eq!(scene.literally(&with_leave).await.reason, Some(Reason::UserActive));
    scene.change(|world| world.session.idle = Some(std::time::Duration::from_secs(5)));
    assert_eq!(scene.literally(&Request { foreground: true, ..request("click Save") }).await.status, Status::Done);
    assert_eq!((scene.received().len(), scene.world.lock().unwrap().session.front), (1, Some(theirs)));
}
