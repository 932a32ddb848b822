//! Pictures of a window, and the one place where the text in them enters its tree.

use std::sync::PoisonError;

use super::{Control, Reason, Redactor, Result, Stop, Target};
use crate::deadline::Deadline;
use crate::desktop::ocr::{self, Line};
use crate::desktop::{Picture, Platform};
use crate::screen::{Element, Node, Rect, Role, Snapshot, States, Tree, Window, digest};

/// The height of a title bar, in points. Its buttons say nothing about the rest of the window.
const TITLE_BAR: i32 = 32;
/// Two readings of one place that are this alike are one text, misread once.
const ALIKE: f64 = 0.75;
const PAINT: [u8; 3] = [40, 44, 52];

/// When the text in a window's picture is added to its tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ocr {
    /// Until the app has shown a tree. After that, an empty one is a window that is opening or closing.
    IfNoTree,
    Always,
    Never,
}

/// The last picture that was read, since a wait looks many times at one that has not changed.
#[derive(Default, Clone)]
pub(super) struct Sight {
    window: u64,
    picture: u64,
    /// From the window's top left, in points.
    lines: Vec<Line>,
}

fn nodes(root: &Node) -> impl Iterator<Item = &Node> {
    let mut pending: Vec<&Node> = root.children.iter().collect();
    std::iter::from_fn(move || pending.pop().inspect(|node| pending.extend(&node.children)))
}

fn says_something(node: &Node) -> bool {
    let named = !node.name.is_empty() && (node.role.is_text() || matches!(node.role, Role::Cell | Role::Row));
    named || node.role.is_control() || node.role == Role::Terminal || node.is(States::EDITABLE)
}

fn is_usable(tree: &Tree, frame: Rect) -> bool {
    let in_content = |bounds: Rect| bounds.bottom() > frame.y.saturating_add(TITLE_BAR);
    let content = tree.root.children.iter().filter(|part| part.role != Role::MenuBar);
    content
        .flat_map(|part| [part].into_iter().chain(nodes(part)))
        .any(|node| says_something(node) && node.bounds.is_none_or(in_content))
}

/// A highlight or a focus ring can change a letter of a reading, and that must not count as an effect.
fn steady((text, place): Line, earlier: &[Line]) -> Line {
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    let same = |(was, there): &&Line| {
        there.contains(place.centre())
            && there.width.abs_diff(place.width) <= 3
            && digits(was) == digits(&text)
            && strsim::normalized_levenshtein(was, &text) >= ALIKE
    };
    earlier.iter().find(same).cloned().unwrap_or((text, place))
}

/// Where secrets and passwords show. `None` if one may show somewhere else too.
fn secret_places(snapshot: &Snapshot, redactor: &Redactor) -> Option<Vec<Rect>> {
    let shows_one = |element: &Element| {
        let texts = [element.text(), &element.name, &element.placeholder];
        element.role == Role::PasswordField
            || (element.is(States::CLIPPED) && !redactor.is_empty())
            || texts.into_iter().any(|text| redactor.has_redacted(text))
    };
    if redactor.has_redacted(&snapshot.window.title) || (snapshot.truncated && !redactor.is_empty()) {
        return None;
    }
    let holders = snapshot.all().filter(|element| element.showing()).filter(shows_one);
    // A closed pop-up draws its option itself.
    holders
        .map(|element| element.within(Role::PopUp).unwrap_or(element).bounds.filter(|bounds| !bounds.is_empty()))
        .collect()
}

impl Control {
    /// The window's picture, with whatever shows a secret painted over.
    pub async fn picture(&self, snapshot: &Snapshot, deadline: &Deadline) -> Result<Picture> {
        let unsafe_to_show =
            || Stop::new(Reason::Forbidden, "The window may show a secret in a place that is not known.");
        let secret = secret_places(snapshot, &self.rules.redactor).ok_or_else(unsafe_to_show)?;
        let mut picture = self.desktop.capture(&snapshot.window, deadline).await?;
        for place in secret {
            let window = snapshot.window.bounds.filter(|bounds| !bounds.is_empty()).ok_or_else(unsafe_to_show)?;
            picture.fill(picture.area_of(place, window), PAINT);
        }
        Ok(picture)
    }

    /// The text that the window's picture shows, with places from its top left.
    pub async fn read_picture(&self, snapshot: &Snapshot, deadline: &Deadline) -> Result<Vec<Line>> {
        let mut lines = self.recognize(self.picture(snapshot, deadline).await?, &snapshot.window, deadline).await?;
        lines.iter_mut().for_each(|(text, _)| self.rules.redactor.scrub(text));
        Ok(lines)
    }

    async fn recognize(&self, picture: Picture, window: &Window, deadline: &Deadline) -> Result<Vec<Line>> {
        let sight = || self.sight.lock().unwrap_or_else(PoisonError::into_inner);
        let last = Some(sight().clone()).filter(|last| last.window == window.id).unwrap_or_default();
        let (seen, scale) = (digest(&picture.rgba), window.bounds.map_or(1.0, |frame| picture.scale(frame)));
        if last.picture == seen {
            return Ok(last.lines);
        }
        let read = ocr::recognize(picture, scale, deadline).await?;
        let lines: Vec<Line> =
            read.into_iter().map(|(text, place)| steady((text, place.scaled(1.0 / scale)), &last.lines)).collect();
        *sight() = Sight { window: window.id, picture: seen, lines: lines.clone() };
        Ok(lines)
    }

    /// Adds the picture's text as things to click, where the target asks for that or the tree has nothing to offer.
    pub(super) async fn add_pictured(
        &self,
        target: &mut Target,
        window: &Window,
        tree: &mut Tree,
        deadline: &Deadline,
    ) -> Result<()> {
        let Some(frame) = window.bounds.filter(|_| target.ocr != Ocr::Never && !window.minimized) else {
            return Ok(());
        };
        if target.ocr == Ocr::IfNoTree
            && (tree.truncated || self.desktop.platform() == Platform::Web || is_usable(tree, frame))
        {
            target.ocr = Ocr::Never;
            return Ok(());
        }
        let read = async { self.recognize(self.desktop.capture(window, deadline).await?, window, deadline).await };
        let lines = match read.await {
            Ok(lines) => lines,
            Err(stop @ Stop { reason: Reason::Interrupted | Reason::OutOfTime, .. }) => return Err(stop),
            Err(stop) if target.ocr == Ocr::Always && stop.reason != Reason::WindowGone => return Err(stop),
            // Text that could not be read has not gone away.
            Err(_) => {
                tree.truncated =
                    target.latest.as_ref().is_some_and(|(_, last)| last.all().any(|one| one.is(States::PICTURED)));
                return Ok(());
            }
        };
        let known: Vec<Rect> = nodes(&tree.root)
            .filter(|node| {
                says_something(node) && !node.is(States::FOLDED | States::OFFSCREEN) && node.role != Role::Tab
            })
            .filter_map(|node| node.bounds)
            .collect();
        for (text, place) in lines {
            let corner = crate::screen::Point { x: frame.x, y: frame.y }.moved(place.x, place.y);
            let bounds = Rect { x: corner.x, y: corner.y, ..place };
            if known.iter().all(|known| !known.contains(bounds.centre())) {
                let states = States::PICTURED | States::CLICKABLE;
                tree.root.children.push(Node { states, bounds: Some(bounds), ..Node::new(Role::Text, text) });
            }
        }
        Ok(())
    }
}
