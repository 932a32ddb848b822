//! The bulk cache of apps that use the ATK bridge: the basics of every node in one call.
//!
//! The app computes each item as it replies, so items are fresh. Which items exist may lag, so a list of
//! children is trusted only when it fills exactly the places that its parent reports.

use std::collections::HashMap;

use atspi::{Role as Native, StateSet};
use zbus::zvariant::ObjectPath;

use crate::desktop::linux::bus::Remote;
use crate::desktop::linux::element::{Element, native_role, state_set};

type Link<'a> = (&'a str, ObjectPath<'a>);
/// Itself, its app, its parent, its index, its child count, interfaces, name, role, description, states.
type Wire<'a> = (Link<'a>, Link<'a>, Link<'a>, i32, i32, Vec<&'a str>, &'a str, u32, &'a str, Vec<u32>);

pub struct Item {
    pub role: Native,
    pub states: StateSet,
    pub name: String,
    pub description: String,
    pub child_count: i32,
}

#[derive(Default)]
pub struct Cache {
    items: HashMap<String, Item>,
    children: HashMap<String, Vec<(i32, String)>>,
}

impl Cache {
    /// Empty if the app has none.
    pub async fn fetch(any: &Element) -> Self {
        let mut cache = Self::default();
        let remote = Remote { path: "/org/a11y/atspi/cache", ..any.remote() };
        let Ok(reply) = remote.send("org.a11y.atspi.Cache", "GetItems", &()).await else { return cache };
        let body = reply.body();
        for wire in body.deserialize::<Vec<Wire>>().unwrap_or_default() {
            let ((_, path), _, (_, parent), index, child_count, _, name, role, description, states) = wire;
            cache.children.entry(parent.to_string()).or_default().push((index, path.to_string()));
            let (role, states) = (native_role(role), state_set(&states));
            let item = Item { role, states, name: name.to_owned(), description: description.to_owned(), child_count };
            cache.items.insert(path.to_string(), item);
        }
        cache.children.values_mut().for_each(|children| children.sort_unstable());
        cache
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn item(&self, element: &Element) -> Option<&Item> {
        self.items.get(&*element.path).filter(|_| !element.is_guest())
    }

    pub fn children(&self, element: &Element) -> Option<Vec<Element>> {
        let count = self.item(element)?.child_count;
        let children = self.children.get(&*element.path)?;
        let complete = children.iter().map(|(index, _)| *index).eq(0..count);
        complete.then(|| children.iter().filter_map(|(_, path)| element.at("", path)).collect())
    }
}
