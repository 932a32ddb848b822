//! The commands that operate one element. Each only builds an action; the core checks, sends and verifies it.

use super::aim::{Suits, is_clickable, rivals};
use super::command::{Aim, Click, Drag, Entry, Perform, Press, Scroll, Typing};
use super::notation::{Frame, Pair, held};
use super::reply::Write;
use super::views::CandidateView;
use super::{Job, Reply, View};
use crate::control::{Action, Destination, Gesture, Permit, Reason, Result, Rival, Stop, Text};
use crate::desktop::{Button, Detail, Place};
use crate::screen::words::{quoted, same_label};
use crate::screen::{Element, Id, Point, Role, Snapshot, States};

const TAKES_TEXT: Suits = |element| element.is_editable() || element.role == Role::Terminal;

impl Job<'_> {
    /// Sends an action, or on a dry run says what would come of trying.
    pub(super) async fn send(&self, View { mut target, snapshot }: View, action: Action) -> Result<Reply> {
        if action.text.is_some() || matches!(action.gesture, Gesture::Press(_)) {
            self.guard_terminal(&snapshot)?;
        }
        let mut permit = Permit::new(self.call.allowance.clone());
        // The command is the instruction: `fill` asks to replace, and a secret may go where it was aimed.
        let label = snapshot
            .get(action.target)
            .filter(|_| action.text.as_ref().is_some_and(Text::is_secret))
            .map_or("", Element::label);
        permit.begin(&format!("{} {label}", action.verb()));
        let result = if self.call.dry_run {
            self.control.rehearse(&snapshot, &action, &permit).map(|holds| {
                let already = if holds { ", which holds already" } else { "" };
                Reply::planned(format!("Would {}{already}. Nothing was sent.", action.describe(&snapshot)))
                    .about(&snapshot)
                    .with(Write::unsent(Some(CandidateView::of_action(&action, &snapshot))))
            })
        } else {
            let report = self.control.act(&mut target, &snapshot, &action, &mut permit, self.deadline).await;
            report.map(|report| Reply::of_report(&action, &report))
        };
        Ok(result.unwrap_or_else(|stop| Reply::refused(stop, &action, &snapshot)))
    }

    async fn send_to(&self, aim: &Aim, gesture: Gesture) -> Result<Reply> {
        let (view, id) = self.locate(aim, is_clickable).await?;
        self.send(view, Action::new(gesture, id)).await
    }

    pub(super) async fn click(&self, click: &Click) -> Result<Reply> {
        let (button, count, modifiers) =
            (click.button.unwrap_or_default(), click.count.unwrap_or(1), held(&click.modifiers));
        if !(1..=3).contains(&count) {
            return Err(Stop::invalid("The count of a click is 1, 2 or 3."));
        }
        let pointer = |at| Gesture::Pointer { button, count, modifiers, at };
        let Some(point) = click.at else {
            let gesture = match button {
                Button::Left if count == 1 && modifiers.is_empty() => Gesture::Click,
                Button::Right if count == 1 && modifiers.is_empty() => Gesture::ContextMenu,
                _ => pointer(None),
            };
            return self.send_to(&click.aim, gesture).await;
        };
        let Some(frame) = click.frame.filter(|_| click.aim.is_empty()) else {
            return Err(Stop::invalid(
                "A point takes no target, and needs the window's frame as the last result gave it.",
            ));
        };
        let view = self.view(Detail::Showing).await?;
        let action = Action::new(pointer(Some(on_screen(point, frame, &view.snapshot)?)), view.snapshot.surface().id());
        self.send(view, action).await
    }

    pub(super) async fn perform(&self, perform: &Perform) -> Result<Reply> {
        self.send_to(&perform.aim, Gesture::Perform(perform.action.clone())).await
    }

    pub(super) async fn hover(&self, aim: &Aim) -> Result<Reply> {
        self.send_to(aim, Gesture::Hover).await
    }

    pub(super) async fn fill(&self, entry: &Entry) -> Result<Reply> {
        let text = self.text(&entry.text)?;
        let holds_value: Suits =
            |element| element.role.is_input() || element.is_editable() || element.checked().is_some();
        let (mut view, mut id) = self.locate(&entry.aim, holds_value).await?;
        if view.snapshot.get(id).is_some_and(|element| element.role == Role::PopUp) {
            id = self.look_further(&mut view, id).await?;
        }
        let element = view.snapshot.get(id).ok_or_else(|| entry.aim.miss(&view.snapshot))?;
        let gesture = match element.role {
            _ if element.checked().is_some() => {
                return self.send(view, Action::new(Gesture::Check(is_on(&entry.text)?), id)).await;
            }
            Role::Slider | Role::Stepper => Gesture::Set,
            Role::PopUp | Role::List if !element.is_editable() => Gesture::Choose,
            _ => Gesture::Write(Place::Replace),
        };
        self.send(view, Action::new(gesture, id).with_text(text)).await
    }

    pub(super) async fn type_text(&self, typing: &Typing) -> Result<Reply> {
        self.insert(&typing.entry, Gesture::Write(if typing.append { Place::End } else { Place::Caret })).await
    }

    pub(super) async fn paste(&self, entry: &Entry) -> Result<Reply> {
        self.insert(entry, Gesture::Paste).await
    }

    async fn insert(&self, entry: &Entry, gesture: Gesture) -> Result<Reply> {
        let text = self.text(&entry.text)?;
        let (view, id) = if entry.aim.is_empty() {
            let view = self.view(Detail::Showing).await?;
            let id = field_at_hand(&view.snapshot)?;
            if id == view.snapshot.root().id() && !self.names_app() {
                return Err(Stop::new(
                    Reason::DeniedApp,
                    "That window could be a terminal, so name its app with --app.",
                ));
            }
            (view, id)
        } else {
            self.locate(&entry.aim, TAKES_TEXT).await?
        };
        self.send(view, Action::new(gesture, id).with_text(text)).await
    }

    /// Menus are read too, since the policy must know which command a chord runs.
    pub(super) async fn press(&self, press: &Press) -> Result<Reply> {
        let gesture = Gesture::Press(press.key);
        if !press.aim.is_empty() {
            let (mut view, id) = self.locate(&press.aim, is_clickable).await?;
            let id = self.look_further(&mut view, id).await?;
            return self.send(view, Action::new(gesture, id)).await;
        }
        let view = self.view(Detail::Reachable).await?;
        let action = Action::new(gesture, view.snapshot.surface().id());
        self.send(view, action).await
    }

    pub(super) async fn scroll(&self, scroll: &Scroll) -> Result<Reply> {
        let scrolls: Suits = |element| element.is(States::SCROLLABLE) || element.role == Role::ScrollArea;
        let (view, aimed) = if scroll.aim.is_empty() {
            (self.view(Detail::Showing).await?, None)
        } else {
            self.locate(&scroll.aim, scrolls).await.map(|(view, id)| (view, Some(id)))?
        };
        let snapshot = &view.snapshot;
        let size = |area: &Element| {
            (area.is(States::SCROLLABLE), area.bounds.map(|bounds| i64::from(bounds.width) * i64::from(bounds.height)))
        };
        let area = match aimed.and_then(|id| snapshot.get(id)) {
            Some(aimed) => [aimed].into_iter().chain(aimed.ancestors()).find(|area| scrolls(*area)).or(Some(aimed)),
            None => snapshot.elements().filter(|area| scrolls(*area) && area.showing()).max_by_key(size),
        };
        let area =
            area.ok_or_else(|| Stop::new(Reason::NotFound, format!("Nothing in {} scrolls.", snapshot.title())))?;
        let action = Action::new(Gesture::Scroll(scroll.direction), area.id());
        self.send(view, action).await
    }

    pub(super) async fn drag(&self, drag: &Drag) -> Result<Reply> {
        let movable: Suits = |element| is_clickable(element) || element.is(States::DRAGGABLE);
        let (view, id) = self.locate(&drag.aim, movable).await?;
        let to = match (&drag.to, drag.by) {
            (Some(landing), None) => Destination::Element(Aim::at(landing).one(&view.snapshot, movable)?.id()),
            (None, Some(Pair(dx, dy))) => Destination::By { dx, dy },
            _ => return Err(Stop::invalid("A drag needs one of `to` and `by`.")),
        };
        self.send(view, Action::new(Gesture::Drag { to: Some(to), modifiers: held(&drag.modifiers) }, id)).await
    }

    pub(super) async fn run_menu(&self, path: &str) -> Result<Reply> {
        let levels: Vec<&str> = path.split('>').map(str::trim).collect();
        if levels.iter().any(|level| level.is_empty()) {
            return Err(Stop::invalid("Write a menu path such as \"File > Save\"."));
        }
        let view = self.view(Detail::Reachable).await?;
        let action = menu_action(&view.snapshot, &levels)?;
        self.send(view, action).await
    }
}

fn is_on(text: &str) -> Result<bool> {
    match text.to_lowercase().as_str() {
        "on" | "true" => Ok(true),
        "off" | "false" => Ok(false),
        _ => Err(Stop::invalid(format!("That control is on or off, so it cannot be {}.", quoted(text)))),
    }
}

fn on_screen(Pair(x, y): Pair, Frame(then): Frame, snapshot: &Snapshot) -> Result<Point> {
    if snapshot.window.bounds != Some(then) {
        return Err(Stop::new(
            Reason::Stale,
            format!("{} has moved or changed its size. Look again.", snapshot.title()),
        ));
    }
    let point = Point { x: then.x, y: then.y }.moved(x, y);
    if then.contains(point) {
        Ok(point)
    } else {
        Err(Stop::invalid(format!("The point {x},{y} is outside the window.")))
    }
}

/// Where text goes when no field is named: the one that has the focus, or the only one. In a window that
/// shows no controls at all, it is the window.
fn field_at_hand(snapshot: &Snapshot) -> Result<Id> {
    let mut fields: Vec<Element> = snapshot.elements().filter(|field| TAKES_TEXT(*field) && field.showing()).collect();
    if fields.iter().any(|field| field.is(States::FOCUSED)) {
        fields.retain(|field| field.is(States::FOCUSED));
    }
    fields.dedup_by(|inner, outer| outer.holds(*inner));
    match fields[..] {
        [field] => Ok(field.id()),
        [] if snapshot.is_only_picture() => Ok(snapshot.root().id()),
        [] => Err(Stop::new(Reason::NotFound, format!("Nothing in {} takes text.", snapshot.title()))),
        _ => Err(Stop::new(Reason::Ambiguous, "No field has the focus, so name one.").among(rivals(fields))),
    }
}

/// The item at a path or, where a menu lists nothing while it is closed, that menu and the rest of the path.
fn menu_action(snapshot: &Snapshot, levels: &[&str]) -> Result<Action> {
    let ends_with = |item: &Element, levels: &[&str]| {
        let own = item.path();
        own.len() >= levels.len() && own.iter().rev().zip(levels.iter().rev()).all(|(own, said)| same_label(own, said))
    };
    let items = || snapshot.all().filter(|item| item.role == Role::MenuItem);
    let mut found: Vec<Element> = items().filter(|item| ends_with(item, levels)).collect();
    if found.iter().any(|item| item.path().len() == levels.len()) {
        found.retain(|item| item.path().len() == levels.len());
    }
    let path = levels.join(" > ");
    match found[..] {
        [item] => return Ok(Action::new(Gesture::Menu, item.id())),
        [] => {}
        _ => {
            return Err(
                Stop::new(Reason::Ambiguous, format!("Several menu items fit {}.", quoted(&path))).among(rivals(found))
            );
        }
    }
    let is_unlisted = |opener: &Element| {
        matches!(opener.role, Role::Menu | Role::MenuItem | Role::MenuButton | Role::ToggleButton)
            && opener.subtree().skip(1).all(|inner| inner.role != Role::MenuItem)
            // Pressing an item that is a command would run it.
            && (opener.role != Role::MenuItem || opener.children().any(|inner| inner.role == Role::Menu))
    };
    for depth in (1..levels.len()).rev() {
        if let Some(opener) = snapshot.elements().filter(is_unlisted).find(|opener| ends_with(opener, &levels[..depth]))
        {
            return Ok(Action::new(Gesture::Menu, opener.id()).with_text(Text::plain(levels[depth..].join(" > "))));
        }
    }
    let mut near: Vec<(f64, Element)> =
        items().map(|item| (strsim::sorensen_dice(&item.caption(), &path), item)).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let rival = |(_, item): &(f64, Element)| Rival { p: 0.0, verb: "menu".to_owned(), label: item.caption() };
    Err(Stop::new(Reason::NotFound, format!("{} has no menu item {}.", snapshot.title(), quoted(&path)))
        .among(near.iter().take(6).map(rival).collect()))
}
