//! The attributes of one element, as one batch returned them.

use super::system::{Element, Value};
use crate::screen::Rect;

const SECURE: &str = "AXSecureTextField";

impl Value {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Toolkits disagree on whether a state is a number or a boolean.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number).filter(|number| number.is_finite()),
            Self::Flag(flag) => Some(u8::from(*flag).into()),
            Self::Text(text) => text.parse().ok().filter(|number: &f64| number.is_finite()),
            _ => None,
        }
    }

    pub fn flag(&self) -> Option<bool> {
        self.number().map(|number| number != 0.0)
    }

    pub fn elements(&self) -> &[Element] {
        match self {
            Self::Element(element) => std::slice::from_ref(element),
            Self::Elements(elements) => elements,
            _ => &[],
        }
    }
}

pub(super) struct Facts {
    pub(super) of: Element,
    names: &'static [&'static str],
    values: Vec<Value>,
    /// All that is kept of a password.
    pub(super) secret_length: Option<usize>,
}

impl Facts {
    pub(super) fn new(of: Element, names: &'static [&'static str], values: Vec<Value>) -> Self {
        let mut facts = Self { of, names, values, secret_length: None };
        if facts.is_secure() {
            let slot = names.iter().position(|name| *name == "AXValue").and_then(|at| facts.values.get_mut(at));
            facts.secret_length = slot.map(std::mem::take).and_then(|value| Some(value.text()?.chars().count()));
        }
        facts
    }

    pub(super) fn get(&self, name: &str) -> &Value {
        let at = self.names.iter().position(|known| *known == name);
        at.and_then(|at| self.values.get(at)).unwrap_or(&Value::Absent)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        *self.get(name) != Value::Absent
    }

    pub(super) fn text(&self, name: &str) -> &str {
        self.get(name).text().unwrap_or_default()
    }

    pub(super) fn is(&self, name: &str) -> bool {
        self.get(name).flag() == Some(true)
    }

    pub(super) fn elements(&self, name: &str) -> &[Element] {
        self.get(name).elements()
    }

    pub(super) fn element(&self, name: &str) -> Option<&Element> {
        self.elements(name).first()
    }

    pub(super) fn role(&self) -> &str {
        self.text("AXRole")
    }

    pub(super) fn subrole(&self) -> &str {
        self.text("AXSubrole")
    }

    pub(super) fn is_secure(&self) -> bool {
        self.role() == SECURE || self.subrole() == SECURE
    }

    pub(super) fn is_disabled(&self) -> bool {
        self.get("AXEnabled").flag() == Some(false)
    }

    /// A closed menu still has its items, but no size.
    pub(super) fn is_open_menu(&self) -> bool {
        self.role() == "AXMenu" && self.frame().is_some_and(|frame| !frame.is_empty())
    }

    pub(super) fn frame(&self) -> Option<Rect> {
        let (&Value::Point(x, y), &Value::Size(width, height)) = (self.get("AXPosition"), self.get("AXSize")) else {
            return None;
        };
        let [x, y, width, height] = [x, y, width, height].map(|number| number.round() as i32);
        Some(Rect::new(x, y, width, height))
    }
}
