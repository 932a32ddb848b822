//! Actions that take several operations: picking from a list that must first be opened, and entering a sum.

use std::sync::Arc;

use super::attempt::Attempt;
use super::effect::{Expected, PATIENCE};
use super::keypad::{self, Expression};
use super::route::{Route, text_of};
use super::{Action, Gesture, Proof, Reason, Result, Rival, Stop};
use crate::desktop::{Operation, Place};
use crate::screen::words::{quoted, same_label};
use crate::screen::{Element, Role, Snapshot, States};

fn is_item(element: &Element<'_>) -> bool {
    matches!(element.role, Role::Option | Role::MenuItem | Role::Menu | Role::Row) || element.role.is_pressable()
}

/// The items that `now` shows and `before` did not.
fn opened<'a>(before: &Snapshot, now: &'a Snapshot) -> Vec<Element<'a>> {
    let is_new = |item: &Element| before.successor(*item).is_none_or(|old| !old.showing());
    now.elements()
        .filter(|item| is_item(item) && !item.label().is_empty() && !item.is(States::FOLDED) && is_new(item))
        .collect()
}

fn only<'a>(items: &[Element<'a>], label: &str, owner: Element<'_>) -> Result<Element<'a>> {
    let exact = items.iter().any(|item| item.label() == label);
    let named = |item: &&Element| if exact { item.label() == label } else { same_label(item.label(), label) };
    let mut found: Vec<Element> = items.iter().filter(named).copied().collect();
    found.dedup_by(|inner, outer| outer.holds(*inner));
    let rivals = items.iter().take(12).map(|item| Rival { p: 0.0, verb: "choose".to_owned(), label: item.describe() });
    let stop = |reason, what: &str| {
        Stop::new(reason, format!("{} has {what} {}.", owner.describe(), quoted(label))).among(rivals.collect())
    };
    match found[..] {
        [item] if item.enabled() => Ok(item),
        [item] => Err(Stop::new(Reason::Disabled, format!("{} is disabled.", item.describe()))),
        [] => Err(stop(Reason::NotFound, "no item")),
        _ => Err(stop(Reason::Ambiguous, "more than one item")),
    }
}

impl Attempt<'_> {
    /// Picks an option or a menu path by name, opening each level that is not listed while closed.
    pub(super) async fn open_and_pick(&mut self, opener: Element<'_>, gesture: Gesture, wanted: &str) -> Result<Proof> {
        let listed: Vec<Element> = opener.subtree().filter(|inner| inner.role == Role::Option).collect();
        if gesture == Gesture::Choose && !listed.is_empty() {
            let option = only(&listed, wanted, opener)?;
            return self.single(option, &Action::new(gesture, option.id())).await;
        }
        let path: Vec<&str> =
            if gesture == Gesture::Menu { wanted.split('>').map(str::trim).collect() } else { vec![wanted] };
        let picked = self.descend(opener, &gesture, &path).await;
        let open = self.target.latest.as_ref().map(|(_, latest)| latest.clone());
        if let (Err(_), Some(open)) =
            (&picked, open.filter(|open| open.surface().id() != opener.snapshot.surface().id() && !open.is_dialog()))
        {
            self.send(open.surface(), Operation::Dismiss(open.surface().node())).await.ok();
        }
        picked
    }

    async fn descend(&mut self, opener: Element<'_>, gesture: &Gesture, path: &[&str]) -> Result<Proof> {
        let Some((&label, deeper)) = path.split_first() else { return Err(Stop::invalid("The menu path is empty.")) };
        let before = opener.snapshot;
        self.send(opener, Operation::Press(opener.node())).await?;
        let shows_it =
            |now: &Snapshot| opened(before, now).iter().any(|item| same_label(item.label(), label)).then_some(());
        let (open, _) = self.control.look_until(self.target, PATIENCE, self.deadline, shows_it).await?;
        let item = only(&opened(before, &open), label, opener)?;
        if !deeper.is_empty() {
            return Box::pin(self.descend(item, gesture, deeper)).await;
        }
        let action = Action::new(gesture.clone(), item.id());
        self.permit.check(&open, &action)?;
        let route = if *gesture == Gesture::Choose {
            let popup = open.successor(opener).map_or(opener.node(), Element::node);
            let operation = Operation::Choose { popup, option: item.node() };
            Route {
                operation,
                witness: opener,
                expected: Expected::Chosen(item.label().to_owned()),
                or_any_change: false,
            }
        } else {
            // Judged against the window before the menu opened, since the menu closing proves nothing.
            Route {
                operation: Operation::Press(item.node()),
                witness: opener,
                expected: Expected::Change,
                or_any_change: true,
            }
        };
        self.send(item, route.operation).await?;
        self.permit.spend(&open, &action);
        let closed = |now: &Snapshot| (now.surface().id() != open.surface().id()).then_some(());
        if open.surface().id() != before.surface().id() {
            self.control.look_until(self.target, PATIENCE, self.deadline, closed).await?;
        }
        self.confirm(&route, None).await
    }

    /// Enters a whole expression. The result is worked out here too, so a dropped key cannot pass.
    pub(super) async fn compute(&mut self, surface: Element<'_>, action: &Action) -> Result<Proof> {
        let text = text_of(action, surface)?.shown();
        let expression =
            Expression::parse(text).map_err(|why| Stop::invalid(format!("Nothing was entered: {why}.")))?;
        // Some percent keys stand between two numbers instead of after one. The sum is then entered afresh without it.
        let spelled_out = Expression::parse(&expression.keys.replace('%', "/100")).ok();
        let spelled_out = spelled_out
            .filter(|other| other.keys != expression.keys && expression.is_shown_by(&other.value.to_string()));
        match (self.enter(surface, expression).await, spelled_out) {
            (Err(stop), Some(other)) if matches!(stop.reason, Reason::Mismatch | Reason::NotFound) => {
                self.enter(surface, other).await
            }
            (effect, _) => effect,
        }
    }

    async fn enter(&mut self, surface: Element<'_>, expression: Expression) -> Result<Proof> {
        let snapshot = surface.snapshot;
        let key = |sign: &str| {
            let missing = || {
                Stop::new(
                    Reason::NotFound,
                    format!("{} has no {} key, so nothing was entered.", snapshot.title(), quoted(sign)),
                )
            };
            keypad::key(snapshot, sign).ok_or_else(missing)
        };
        let equals = key("=")?;
        if let Some(entry) = keypad::displays(snapshot).rfind(|display| display.is_editable() && display.enabled()) {
            self.send(entry, Operation::Write { field: entry.node(), text: &expression.keys, at: Place::Replace })
                .await?;
            self.await_display(|line| digits(line) == digits(&expression.keys)).await?;
        } else {
            let keys = expression.keys.chars().map(|sign| key(&sign.to_string())).collect::<Result<Vec<_>>>()?;
            self.clear(snapshot).await?;
            let mut unconfirmed = Vec::new();
            for (at, key) in keys.into_iter().enumerate() {
                // Some toolkits drop a press of a key that is still down, so let the display catch up first.
                if unconfirmed.contains(&key.id()) {
                    let number = expression.keys[..at]
                        .split(|c: char| !c.is_ascii_digit() && c != '.')
                        .rfind(|part| !part.is_empty());
                    let number = digits(number.unwrap_or_default());
                    self.await_display(|line| digits(line).ends_with(number.trim_start_matches('0'))).await?;
                    unconfirmed.clear();
                }
                self.await_release(key).await?;
                self.send(key, Operation::Press(key.node())).await?;
                unconfirmed.push(key.id());
            }
        }
        let route = Route {
            operation: Operation::Press(equals.node()),
            witness: surface,
            expected: Expected::Result(expression),
            or_any_change: false,
        };
        self.await_release(equals).await?;
        self.send(equals, route.operation).await?;
        self.confirm(&route, None).await
    }

    /// Also when the display reads 0, since half of an earlier sum may be waiting behind it.
    async fn clear(&mut self, snapshot: &Snapshot) -> Result<()> {
        let Some(key) = keypad::clear_key(snapshot) else { return Ok(()) };
        self.await_release(key).await?;
        self.send(key, Operation::Press(key.node())).await?;
        let cleared = self.await_display(|line| digits(line).trim_matches('0').is_empty()).await?;
        // A key that turns from "Clear" into "All Clear" has only taken back the last number.
        if let Some(again) = keypad::clear_key(&cleared).filter(|again| again.label() != key.label()) {
            self.send(again, Operation::Press(again.node())).await?;
        }
        Ok(())
    }

    /// A key that is drawn as a toggle stays down for a moment, and a press until then only lets it up.
    pub(super) async fn await_release(&mut self, key: Element<'_>) -> Result<Option<Arc<Snapshot>>> {
        let is_up = |now: &Snapshot| now.successor(key).is_none_or(|key| !key.is(States::CHECKED)).then_some(());
        if !keypad::springs_back(key) || self.target.latest.as_ref().is_some_and(|(_, latest)| is_up(latest).is_some())
        {
            return Ok(None);
        }
        Ok(Some(self.control.look_until(self.target, PATIENCE, self.deadline, is_up).await?.0))
    }

    async fn await_display(&mut self, reads: impl Fn(&str) -> bool) -> Result<Arc<Snapshot>> {
        let shown = |now: &Snapshot| {
            let lines = keypad::lines(now);
            let mut numbers = lines.iter().filter(|line| line.contains(char::is_numeric)).peekable();
            (if numbers.peek().is_none() { reads("") } else { numbers.any(|line| reads(line)) }).then_some(())
        };
        Ok(self.control.look_until(self.target, PATIENCE, self.deadline, shown).await?.0)
    }
}

fn digits(text: &str) -> String {
    text.chars().filter(char::is_ascii_digit).collect()
}
