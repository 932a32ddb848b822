//! Apps, windows, launching, notifications, pictures and `doctor`.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jev_pilot::desktop::macos::picture::{Reading, recognize};
use jev_pilot::desktop::macos::system::{Grant, Login, Value};
use jev_pilot::desktop::macos::{Holder, Mac, examine};
use jev_pilot::desktop::{Desktop, Document, Error, Health, Launch, Operation, Picture};
use jev_pilot::screen::{Rect, Role};

use crate::sim::{Rig, USERS_APP, fixture, holder, outline, soon, text};

fn install(folder: &Path, bundle: &str, info: &str) {
    let contents = folder.join(bundle).join("Contents");
    std::fs::create_dir_all(&contents).unwrap();
    std::fs::write(contents.join("Info.plist"), format!("<plist version=\"1.0\"><dict>{info}</dict></plist>")).unwrap();
}

fn command(rig: &Rig) -> String {
    rig.world().commands.last().unwrap().join(" ".as_ref()).into_string().unwrap()
}

fn png(pixels: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixels.len() as u32 / 3, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    bytes
}

#[tokio::test]
async fn apps_come_and_go_and_a_hung_one_holds_nothing_up() {
    let rig = Rig::editor();
    rig.world().processes[1].name = "テキストエディット".into();
    rig.world().hung.insert(USERS_APP);
    let app = rig.app().await;
    assert!(["テキストエディット", "textedit", "org.example.TextEdit"].iter().all(|name| app.answers_to(name)));
    assert!(rig.world().calls.is_empty());
    assert_eq!(rig.mac.session(&soon()).await.unwrap().front.unwrap().pid, USERS_APP);

    rig.world().start("Later", Vec::new());
    assert_eq!(rig.mac.apps(&soon()).await.unwrap().len(), 3);
    rig.world().processes[2].pid = rig.pid;
    rig.world().processes.remove(1);
    assert_eq!(rig.mac.windows(&app, &soon()).await.unwrap_err(), Error::AppGone(app.name));
}

#[tokio::test]
async fn an_app_that_is_quitting_is_gone_and_not_hung() {
    let rig = Rig::order();
    let app = rig.app().await;
    let root = rig.world().root(rig.pid);
    rig.world()[root].orphaned = true;
    let exit = async {
        while rig.world().calls.is_empty() {
            tokio::task::yield_now().await;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
        rig.world().quit(rig.pid);
    };
    let deadline = soon();
    let (windows, ()) = tokio::join!(rig.mac.windows(&app, &deadline), exit);
    assert_eq!(windows.unwrap_err(), Error::AppGone("Shop".into()));
}

#[tokio::test]
async fn windows_leave_out_strips_and_include_another_space() {
    let tree = "AXWindow tag=\"strip\", frame=[0,0,3840,30]\n\
                AXWindow tag=\"docked\", Title=\"Docked\", Subrole=\"AXDialog\", Minimized=true, frame=[0,0,300,300]\n\
                AXWindow tag=\"away\", Title=\"Away\", Modal=1, frame=[0,0,300,300]";
    let rig = Rig::new("Browser", outline(tree));
    {
        let mut world = rig.world();
        let (app, away) = (world.root(rig.pid), world.tagged("away"));
        world[app].children.pop();
        world.make_main(away);
    }
    let seen: Vec<_> =
        rig.windows().await.into_iter().map(|window| (window.title, window.dialog, window.active)).collect();
    assert_eq!(seen, [("Docked".into(), false, false), ("Away".into(), true, true)]);
}

#[tokio::test]
async fn an_app_is_launched_behind_the_users_and_put_back_if_it_jumps() {
    let (rig, folder) = (Rig::order(), tempfile::tempdir().unwrap());
    let info = "<key>CFBundleIdentifier</key><string>org.example.Writer</string><key>CFBundleDocumentTypes</key>\
                <array><dict><key>NSDocumentClass</key><string>Document</string></dict></array>";
    install(folder.path(), "Utilities/Writer.app", info);
    rig.world().applications = Some(folder.path().into());
    assert!(rig.mac.installed().await[0].answers_to("org.example.Writer"));
    let launch = async |name: &str| rig.mac.launch(&Launch { app: Some(name.into()), document: None }, &soon()).await;
    assert_eq!(launch("Nothing").await, Err(Error::NotInstalled("Nothing".into())));
    assert_eq!(
        launch("writer").await,
        Err(Error::Failed("Could not open Writer: The application cannot be opened".into()))
    );
    rig.world().on_open = Some(Arc::new(|world| {
        world.front = world.start("Writer", fixture("textedit"));
        Ok(())
    }));
    assert_eq!(launch("writer").await.unwrap().name, "Writer");
    let bundle = folder.path().join("Utilities/Writer.app");
    let expected =
        format!("/usr/bin/open -g -a {} --args -NSShowAppCentricOpenPanelInsteadOfUntitledFile NO", bundle.display());
    assert_eq!(command(&rig), expected);
    rig.assert_undisturbed();
}

#[tokio::test]
async fn opening_a_file_waits_for_its_own_window() {
    let rig = Rig::editor();
    let app = rig.world().root(rig.pid);
    let users = rig.world().with("AXRole", "AXWindow");
    rig.world().put(users, "AXDocument", text("file:///elsewhere/my%20notes.txt"));
    rig.world().put(users, "AXTitle", text("my notes.txt"));
    rig.world().on_open = Some(Arc::new(|_| Ok(())));
    let launch = Launch { app: None, document: Some(Document::File("/papers/my notes.txt".into())) };
    let brief = soon().within(Duration::from_millis(200));
    assert!(matches!(rig.mac.launch(&launch, &brief).await, Err(Error::Expired(_))));
    rig.world().on_open = Some(Arc::new(move |world| {
        world.add(app, "AXWindow Title=\"Ours\", Document=\"file:///papers/my%20notes.txt\", frame=[0,0,300,300]");
        Ok(())
    }));
    assert_eq!(rig.mac.launch(&launch, &soon()).await.unwrap().pid, rig.pid);
    assert_eq!(command(&rig), "/usr/bin/open -g -a /Applications/TextEdit.app /papers/my notes.txt");
    assert_eq!(rig.windows().await.into_iter().find(|window| window.active).unwrap().title, "Ours");
}

#[tokio::test]
async fn a_change_after_subscribing_is_heard_and_one_subscription_serves_many_actions() {
    let rig = Rig::order();
    let (app, gift) = (rig.app().await, rig.find(Role::CheckBox, "Gift wrap").await);
    for _ in 0..2 {
        let mut changes = rig.mac.watch(&app, &soon()).await.unwrap();
        assert!(!changes.take());
        rig.quietly(Operation::Press(&gift)).await;
        assert!(changes.take());
    }
    let world = rig.world();
    assert_eq!(world.calls.iter().filter(|(_, asked)| asked == "observe").count(), 1);
    assert_eq!(world.get(world.tagged("gift"), "AXValue"), Value::Number(0.0));
}

#[tokio::test]
async fn a_blank_picture_is_a_missing_permission() {
    let rig = Rig::order();
    let window = rig.window().await;
    rig.world().screenshot = png(&[0, 0, 0, 200, 100, 50]);
    let picture = rig.mac.capture(&window, &soon()).await.unwrap();
    assert_eq!((picture.width, picture.height, picture.rgba), (2, 1, vec![0, 0, 0, 255, 200, 100, 50, 255]));
    assert!(command(&rig).starts_with(&format!("/usr/sbin/screencapture -x -o -t png -l{} ", window.id)));
    rig.world().screenshot = png(&[0, 0, 0, 1, 1, 1]);
    for commands in [2, 2] {
        let error = rig.mac.capture(&window, &soon()).await.err().unwrap();
        assert!(matches!(&error, Error::NoPermission(text) if text.contains("Privacy_ScreenCapture")), "{error}");
        assert_eq!(rig.world().commands.len(), commands);
        rig.world().grants = vec![Grant::Accessibility];
    }
}

#[test]
fn recognized_lines_are_flipped_to_pixels_and_doubtful_ones_dropped() {
    let line = |text: &str, confidence| Reading {
        text: text.into(),
        confidence,
        left: 0.1,
        bottom: 0.7,
        width: 0.5,
        height: 0.2,
    };
    let vision = |_: &[u8], accurate| {
        if accurate { Err("no hardware".into()) } else { Ok(vec![line("Save", 0.5), line("5@v", 0.3)]) }
    };
    let picture = Picture { width: 200, height: 100, rgba: vec![0; 200 * 100 * 4] };
    assert_eq!(recognize(&picture, vision), Ok(vec![("Save".into(), Rect::new(20, 10, 100, 20))]));
}

#[tokio::test]
async fn doctor_names_the_grant_its_holder_and_the_pane() {
    let rig = Rig::order();
    let checks = async |holder: Holder| examine(rig.sim.clone(), &holder, &soon()).await;
    assert!(checks(holder()).await.iter().all(|check| check.health == Health::Ok));
    rig.world().grants.clear();
    let login = rig.world().login.map(|login| Login { locked: true, secure_input: Some(USERS_APP), ..login });
    rig.world().login = login;
    assert!(rig.mac.session(&soon()).await.unwrap().locked);
    let found = checks(holder()).await;
    let health: Vec<_> = found.iter().map(|check| check.health).collect();
    assert_eq!(health, [Health::Missing, Health::Missing, Health::Limited, Health::Limited]);
    assert!(
        found[1].fix.as_ref().unwrap().contains(
            "Privacy & Security > Accessibility, turn on the terminal that started jev-pilot (Apple Terminal)"
        )
    );
    assert!(found[3].found.contains("Notes"));
    let scheduled = checks(Holder::infer(|_| None, true, "/opt/bin/jev-pilot")).await;
    assert!(scheduled[1].fix.as_ref().unwrap().contains("turn on /opt/bin/jev-pilot"));

    assert!(matches!(Mac::new(rig.sim.clone(), holder()), Err(Error::NoPermission(_))));
    rig.world().login = None;
    assert!(matches!(Mac::new(rig.sim.clone(), holder()), Err(Error::NoDesktop(_))));
}
