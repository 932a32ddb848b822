//! Questions that lead to no action: which element holds a value, and whether an irreversible step is in order.

use super::{Instruction, Ranking};
use crate::screen::{Element, Id, Role, Snapshot};

/// Which element a description means.
#[derive(Debug, Clone, Default)]
pub struct Located {
    /// Whether it is there at all.
    pub fits: f64,
    pub ranking: Ranking<Id>,
}

/// What can be read: values, the app's own texts, and tables and lists as a whole.
pub fn readable(snapshot: &Snapshot) -> Vec<Element<'_>> {
    let counts = |element: &Element| {
        let is_part = element.parent().is_some_and(|owner| owner.role.is_input()) || element.role == Role::ScrollBar;
        !is_part && !element.is(crate::screen::States::FOLDED) && (is_table(*element) || element.reading().is_some())
    };
    snapshot.all().filter(counts).collect()
}

pub fn is_table(element: Element<'_>) -> bool {
    element.role == Role::Table || (element.role == Role::List && element.within(Role::PopUp).is_none())
}

/// A table's column headers.
pub fn columns<'a>(table: Element<'a>) -> Vec<&'a str> {
    table.subtree().filter(|header| header.role == Role::ColumnHeader).map(Element::label).collect()
}

/// An irreversible step, and what it is meant to achieve.
#[derive(Clone, Copy)]
pub struct Proposal<'a> {
    pub goal: &'a Instruction,
    pub control: Element<'a>,
}

/// One of the guard's questions, and how likely the answer is that something is wrong.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Doubt {
    pub id: String,
    pub p: f64,
    pub objection: String,
}
