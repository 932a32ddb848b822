//! A scripted window for testing the core by itself. Real apps are in the `desktop` target.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use jev_pilot::control::{Control, Result as Stopped};
use jev_pilot::deadline::Deadline;
use jev_pilot::decide::Decider;
use jev_pilot::decide::jev::{Jev, Settings};
use jev_pilot::decide::literal::Literal;
use jev_pilot::decide::service::Endpoint;
use jev_pilot::desktop::*;
use jev_pilot::pilot::{Event, Host, Outcome, Pilot, Rehearsal, Request, Splitter, Step};
use jev_pilot::screen::*;

use crate::common::stand_in::StandIn;

pub fn group(role: Role, name: &str, children: Vec<Node>) -> Node {
    Node { children, ..Node::new(role, name) }
}

pub fn with(states: States, node: Node) -> Node {
    Node { states: node.states | states, ..node }
}

pub fn button(name: &str) -> Node {
    Node::new(Role::Button, name)
}

pub fn text(content: &str) -> Node {
    Node::new(Role::Text, content)
}

pub fn status(content: &str) -> Node {
    Node { identifier: "status".into(), ..text(content) }
}

pub fn field(name: &str, value: &str) -> Node {
    Node { value: Some(value.into()), states: States::EDITABLE, ..Node::new(Role::TextField, name) }
}

pub fn area(name: &str, value: &str) -> Node {
    Node { role: Role::TextArea, ..field(name, value) }
}

pub fn password(name: &str) -> Node {
    Node { role: Role::PasswordField, value: None, secret_length: Some(0), ..field(name, "") }
}

pub fn popup(name: &str, options: &[&str]) -> Node {
    let children = options.iter().map(|option| with(States::FOLDED, Node::new(Role::Option, *option))).collect();
    Node { value: Some(options[0].into()), ..group(Role::PopUp, name, children) }
}

pub fn menu(name: &str, items: &[(&str, &str)]) -> Node {
    let item = |(name, keys): &(&str, &str)| Node {
        shortcut: keys.parse().ok(),
        states: States::FOLDED,
        ..Node::new(Role::MenuItem, *name)
    };
    group(Role::MenuBar, "", vec![group(Role::Menu, name, items.iter().map(item).collect())])
}

pub fn row(name: &str, controls: Vec<Node>) -> Node {
    with(States::SELECTABLE, group(Role::Row, "", [vec![Node::new(Role::Cell, name)], controls].concat()))
}

pub fn dialog(question: &str, answers: &[&str]) -> Node {
    let children = [text(question)].into_iter().chain(answers.iter().map(|answer| button(answer))).collect();
    with(States::MODAL, group(Role::Dialog, "", children))
}

pub fn form() -> Vec<Node> {
    vec![
        Node { role: Role::SearchField, ..field("Search", "") },
        field("Name", ""),
        field("Email", ""),
        field("City", ""),
        popup("Size", &["Small", "Medium", "Large", "Extra large"]),
        Node::new(Role::CheckBox, "Send newsletter"),
        area("Note", "todo:\n"),
        button("Save"),
        button("Delete note"),
        with(States::DISABLED, button("Ship")),
        status("Ready"),
    ]
}

fn app() -> App {
    App { pid: 4_000_000, name: "Shop".into(), aliases: Vec::new() }
}

fn window() -> Window {
    Window { id: 1, pid: app().pid, title: "Shop".into(), active: true, ..Window::default() }
}

pub fn snapshot(children: Vec<Node>) -> Snapshot {
    Snapshot::new(app(), window(), Vec::new(), Tree { root: group(Role::Window, "Shop", children), truncated: false })
}

pub fn labelled<'a>(snapshot: &'a Snapshot, label: &str) -> Element<'a> {
    snapshot
        .all()
        .rfind(|element| element.label() == label && !element.role.is_text())
        .unwrap_or_else(|| panic!("no {label}"))
}

/// The app's side of a scene.
#[derive(Default)]
pub struct World {
    pub root: Node,
    /// Each operation that reached it, such as `press Save`.
    pub received: Vec<String>,
    pub reads: usize,
    pub closed: bool,
    pub session: Session,
    pub answer: Option<Delivery>,
    keys: u64,
}

impl World {
    pub fn node(&mut self, name: &str) -> &mut Node {
        find(&mut self.root, &|node| node.name == name || node.identifier == name)
            .unwrap_or_else(|| panic!("no {name}"))
    }

    pub fn say(&mut self, words: &str) {
        self.node("status").name = words.into();
    }

    fn number(&mut self) {
        let mut pending = vec![&mut self.root];
        while let Some(node) = pending.pop() {
            if node.key == 0 {
                self.keys += 1;
                node.key = self.keys;
            }
            pending.extend(&mut node.children);
        }
    }
}

fn find<'a>(node: &'a mut Node, test: &dyn Fn(&Node) -> bool) -> Option<&'a mut Node> {
    if test(node) { Some(node) } else { node.children.iter_mut().find_map(|child| find(child, test)) }
}

type Reaction = Box<dyn Fn(&mut World, &str) + Send + Sync>;

pub struct Scene {
    pub world: Mutex<World>,
    /// Called after each operation, and with `read` before each read.
    react: Reaction,
    cue: Cue,
}

/// Keeps what a run tells its host.
#[derive(Default)]
pub struct Told {
    pub plans: Vec<Vec<String>>,
    pub steps: Vec<Step>,
    pub rehearsals: Vec<Rehearsal>,
    pub notes: Vec<String>,
}

#[async_trait]
impl Host for Told {
    async fn event(&mut self, event: Event<'_>) -> Stopped<()> {
        match event {
            Event::Planned(plan) => self.plans.push(plan.instructions.clone()),
            Event::Stepped { step, .. } => self.steps.push(step.clone()),
            Event::Rehearsed(rehearsal) => self.rehearsals.push(rehearsal.clone()),
            Event::Note(note) => self.notes.push(note.to_owned()),
            _ => {}
        }
        Ok(())
    }
}

pub fn request(goal: &str) -> Request {
    Request { goals: vec![goal.into()], selector: jev_pilot::control::Selector::app("Shop"), ..Request::default() }
}

/// Patient, so that a busy machine causes no retries.
pub fn jev_at(url: &str) -> Jev {
    let usual = Settings::new(Endpoint::parse("the test", url).unwrap(), Some("key-for-the-stand-in".into()));
    Jev::new(Settings { patience: Duration::from_secs(120), ..usual })
}

impl Scene {
    pub fn new(children: Vec<Node>, react: impl Fn(&mut World, &str) + Send + Sync + 'static) -> Arc<Self> {
        let world = World { root: group(Role::Window, "Shop", children), ..World::default() };
        Arc::new(Self { world: Mutex::new(world), react: Box::new(react), cue: Cue::default() })
    }

    /// Its status names each button that is pressed.
    pub fn obliging(children: Vec<Node>) -> Arc<Self> {
        Self::new(children, |world, what| {
            let pressed = what.strip_prefix("press ").is_some_and(|name| world.node(name).role != Role::CheckBox);
            if pressed || what.starts_with("key") {
                let said = format!("{} after {}", "OK ".repeat(world.received.len()), what);
                world.say(&said);
            }
        })
    }

    pub fn change(&self, change: impl FnOnce(&mut World)) {
        change(&mut self.world.lock().unwrap());
        self.cue.give();
    }

    pub fn received(&self) -> Vec<String> {
        self.world.lock().unwrap().received.clone()
    }

    pub fn value(&self, name: &str) -> String {
        self.world.lock().unwrap().node(name).value.clone().unwrap_or_default()
    }

    pub async fn run(
        self: &Arc<Self>,
        request: &Request,
        decider: &dyn Decider,
        splitter: Option<&Splitter>,
    ) -> (Outcome, Told) {
        let control = Control::new(self.clone(), request.rules().await);
        let mut told = Told::default();
        let deadline = Deadline::after(request.timeout.min(Duration::from_secs(60)));
        (Pilot::new(request, &control, decider, splitter, &mut told, &deadline).run().await, told)
    }

    pub async fn literally(self: &Arc<Self>, request: &Request) -> Outcome {
        self.run(request, &Literal, None).await.0
    }

    pub async fn asking(self: &Arc<Self>, request: &Request, jev: &StandIn) -> Outcome {
        self.run(request, &jev_at(&jev.url()), None).await.0
    }
}

#[async_trait]
impl Desktop for Scene {
    fn platform(&self) -> Platform {
        Platform::Linux
    }

    async fn session(&self, _: &Deadline) -> Result<Session> {
        Ok(self.world.lock().unwrap().session.clone())
    }

    async fn apps(&self, _: &Deadline) -> Result<Vec<App>> {
        Ok(if self.world.lock().unwrap().closed { Vec::new() } else { vec![app()] })
    }

    async fn installed(&self) -> Vec<App> {
        vec![App { pid: 0, ..app() }]
    }

    async fn launch(&self, launch: &Launch, _: &Deadline) -> Result<App> {
        let name = launch.app.clone().unwrap_or_default();
        let mut world = self.world.lock().unwrap();
        world.received.push(format!("launch {name}"));
        world.closed = false;
        if app().answers_to(&name) { Ok(app()) } else { Err(Error::NotInstalled(name)) }
    }

    async fn windows(&self, app: &App, _: &Deadline) -> Result<Vec<Window>> {
        if self.world.lock().unwrap().closed { Err(Error::AppGone(app.name.clone())) } else { Ok(vec![window()]) }
    }

    async fn read(&self, _: &Window, _: Detail, _: &Deadline) -> Result<Tree> {
        let mut world = self.world.lock().unwrap();
        world.reads += 1;
        (self.react)(&mut world, "read");
        world.number();
        Ok(Tree { root: world.root.clone(), truncated: false })
    }

    async fn perform(&self, _: &Window, operation: Operation<'_>, reach: Reach, _: &Deadline) -> Result<Delivery> {
        let world = &mut *self.world.lock().unwrap();
        let answer = world.answer.clone().unwrap_or(Delivery::Sent("scene"));
        if matches!(answer, Delivery::NotSent(_)) && reach == Reach::Background {
            return Ok(answer);
        }
        let mut edit =
            |node: &Node, edit: &dyn Fn(&mut Node)| find(&mut world.root, &|live| live.key == node.key).map(edit);
        let what = match operation {
            Operation::Press(node) => {
                edit(node, &|live| {
                    live.states.set(States::CHECKED, live.role == Role::CheckBox && !live.is(States::CHECKED))
                });
                format!("press {}", node.name)
            }
            Operation::Select(node) => {
                edit(node, &|live| live.states |= States::SELECTED);
                format!("select {}", node.name)
            }
            Operation::Choose { popup, option } => {
                edit(popup, &|live| live.value = Some(option.name.clone()));
                format!("choose {}", option.name)
            }
            Operation::Write { field, text, at } => {
                edit(field, &|live| match (&mut live.value, at) {
                    (None, _) => live.secret_length = Some(text.chars().count()),
                    (Some(value), Place::Replace) => *value = text.into(),
                    (Some(value), _) => *value += text,
                });
                format!("write {}", field.name)
            }
            Operation::Key { chord, .. } => format!("key {chord}"),
            other => return Ok(Delivery::NotSent(Refusal::Unsupported(format!("{other:?}")))),
        };
        world.received.push(what.clone());
        (self.react)(world, &what);
        self.cue.give();
        Ok(if reach == Reach::Foreground { Delivery::Sent("foreground") } else { answer })
    }

    async fn watch(&self, _: &App, _: &Deadline) -> Result<Changes> {
        Ok(self.cue.listen(()))
    }

    async fn capture(&self, _: &Window, _: &Deadline) -> Result<Picture> {
        Err(Error::Failed("A scene has no picture".into()))
    }

    async fn refocus(&self, front: Front, _: &Deadline) -> Result<()> {
        self.world.lock().unwrap().session.front = Some(front);
        Ok(())
    }
}
