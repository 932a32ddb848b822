//! Our scripts in one frame. They run in an isolated world, which shares the page's nodes but none of its objects.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, Mutex};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::task::JoinSet;

use super::link::{Answer, Fault, Link, lock};
use super::protocol::{
    Argument, CallOn, CreateWorld, DescribeNode, DomNode, Evaluate, Evaluated, Release, RemoteObject, ResolveNode,
};
use super::tab::Tab;
use crate::desktop::Refusal;
use crate::screen::Node;

const SCRIPT: &str = concat!(
    include_str!("script/dom.js"),
    include_str!("script/sight.js"),
    include_str!("script/names.js"),
    include_str!("script/roles.js"),
    include_str!("script/habits.js"),
    include_str!("script/walk.js"),
    include_str!("script/finish.js"),
    include_str!("script/aim.js"),
    include_str!("script/tap.js"),
    include_str!("script/edit.js"),
    include_str!("script/watch.js"),
    include_str!("script/entry.js"),
);
const LISTENERS: &str = include_str!("script/listeners.js");

/// The object that the script returned.
#[derive(Clone)]
struct Entry {
    link: Arc<Link>,
    session: String,
    object: String,
    /// Calls count as the user's doing, so the page may open a tab in answer.
    as_user: bool,
}

pub struct World {
    entry: Entry,
    context: i64,
    /// Tells this document's keys from those of every other.
    pub serial: u64,
    /// The frame that each `<iframe>` holds, by its key.
    frames: Mutex<HashMap<u64, String>>,
    _watcher: JoinSet<()>,
}

#[derive(Deserialize)]
struct Greeting {
    serial: u64,
    changes: u64,
    /// The arguments for [`LISTENERS`], unless it is already there.
    listeners: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Said<T> {
    Answer(T),
    Refused {
        kind: Objection,
        #[serde(default)]
        detail: String,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Objection {
    Gone,
    Disabled,
    Covered,
    Unsupported,
}

fn returned(evaluated: Evaluated) -> Answer<RemoteObject> {
    match evaluated.exception_details {
        Some(details) => Err(Fault::Script(details.exception.description)),
        None => Ok(evaluated.result),
    }
}

impl Entry {
    async fn invoke(&self, function_declaration: &'static str, arguments: Vec<Argument>) -> Answer<RemoteObject> {
        let call = CallOn {
            object_id: self.object.clone(),
            function_declaration,
            arguments,
            await_promise: true,
            user_gesture: self.as_user,
        };
        returned(self.link.call(Some(&self.session), call).await?)
    }

    async fn call<T: DeserializeOwned>(&self, name: &str, values: Value, object: Option<String>) -> Answer<T> {
        let mut arguments = vec![Argument::Value(name.into()), Argument::Value(values)];
        arguments.extend(object.map(Argument::ObjectId));
        let text = self.invoke("function (...all) { return this.call(...all) }", arguments).await?.value;
        let said = serde_json::from_str(text.as_str().unwrap_or_default());
        match said.map_err(|error| Fault::Script(format!("{name}: {error}")))? {
            Said::Answer(answer) => Ok(answer),
            Said::Refused { kind, detail } => Err(Fault::Refused(match kind {
                Objection::Gone => Refusal::Gone,
                Objection::Disabled => Refusal::Disabled,
                Objection::Covered => Refusal::Covered(detail),
                Objection::Unsupported => Refusal::Unsupported(detail),
            })),
        }
    }
}

impl World {
    /// The world of a frame, made on first use. A frame without a session of its own shares its parent's.
    pub async fn of(tab: &Tab, frame: &str, parent: Option<&World>) -> Answer<Arc<Self>> {
        let session = {
            let state = tab.state.borrow();
            if let Some(world) = state.worlds.get(frame) {
                return Ok(world.clone());
            }
            let inherited = parent.map_or(&tab.session, |parent| &parent.entry.session);
            state.sessions.get(frame).unwrap_or(inherited).clone()
        };
        let world = Arc::new(Self::install(tab, frame, session).await?);
        tab.state.send_modify(|state| drop(state.worlds.insert(frame.to_owned(), world.clone())));
        Ok(world)
    }

    async fn install(tab: &Tab, frame: &str, session: String) -> Answer<Self> {
        let link = tab.link.clone();
        let create = CreateWorld { frame_id: frame.to_owned(), world_name: "jev-pilot" };
        let ((), created) = tokio::try_join!(tab.discover(&session), link.call(Some(&session), create))?;
        let context = created.execution_context_id;
        // The world outlives our connection, so the next process finds the script there and sees the same keys.
        let version = BuildHasherDefault::<DefaultHasher>::new().hash_one(SCRIPT);
        let expression = format!("globalThis.pilot{version} ??= (() => {{ 'use strict';\n{SCRIPT}\n}})()");
        let evaluate = Evaluate { expression, context_id: context, include_command_line_api: false };
        let object = returned(link.call(Some(&session), evaluate).await?)?.object_id.unwrap_or_default();
        let entry = Entry { link, session, object, as_user: false };

        let Greeting { serial, mut changes, listeners } = entry.call("greet", json!([]), None).await?;
        // A frame that may not run scripts has no such context, and no listeners either.
        let page_context = tab.state.borrow().page_contexts.get(frame).copied();
        if let (Some(context_id), Some(arguments)) = (page_context, listeners) {
            let expression = format!("({LISTENERS})(...{arguments}, getEventListeners)");
            entry.link.post(Some(&entry.session), Evaluate { expression, context_id, include_command_line_api: true });
        }
        let (watched, cue, mut watcher) = (entry.clone(), tab.cue.clone(), JoinSet::new());
        watcher.spawn(async move {
            while let Ok(count) = watched.call("changed", json!([changes]), None).await {
                changes = count;
                cue.give();
            }
        });
        Ok(Self { entry, context, serial, frames: Mutex::default(), _watcher: watcher })
    }

    /// Calls one of the functions that `entry.js` lists, with a tuple or array of arguments.
    pub async fn call<T: DeserializeOwned>(&self, name: &str, arguments: impl Serialize) -> Answer<T> {
        self.entry.call(name, json!(arguments), None).await
    }

    async fn describe(&self, key: u64) -> Answer<DomNode> {
        let Entry { link, session, .. } = &self.entry;
        let element =
            self.entry.invoke("function (key) { return this.nodeFor(key) }", vec![Argument::Value(key.into())]);
        let object_id = element.await.map_err(|_| Refusal::Gone)?.object_id.unwrap_or_default();
        let described = link.call(Some(session), DescribeNode { object_id: object_id.clone(), depth: 0, pierce: true });
        link.post(Some(session), Release { object_id });
        Ok(described.await?.node)
    }

    pub async fn frame_in(&self, key: u64) -> Answer<String> {
        if let Some(frame) = lock(&self.frames).get(&key) {
            return Ok(frame.clone());
        }
        let frame = self.describe(key).await?.frame_id.ok_or(Refusal::Gone)?;
        lock(&self.frames).insert(key, frame.clone());
        Ok(frame)
    }

    /// Hands the script an element's closed shadow root, which only the protocol can see. Says whether there was one.
    pub async fn open_shadow(&self, key: u64) -> Answer<bool> {
        let roots = self.describe(key).await?.shadow_roots;
        let mut object = None;
        if let Some(root) = roots.iter().find(|root| root.shadow_root_type == "closed") {
            let resolve = ResolveNode { backend_node_id: root.backend_node_id, execution_context_id: self.context };
            object = self.entry.link.call(Some(&self.entry.session), resolve).await?.object.object_id;
        }
        let found = object.is_some();
        self.entry.call::<()>("adopt", json!([key]), object).await?;
        Ok(found)
    }
}

/// A document, and the `<iframe>` that holds it.
pub struct Frame {
    pub world: Arc<World>,
    pub owner: Option<Element>,
}

/// What a node's handle holds.
#[derive(Clone)]
pub struct Element {
    pub frame: Arc<Frame>,
    pub key: u64,
}

impl Element {
    pub fn of(node: &Node) -> Answer<&Self> {
        Ok(node.handle.get().ok_or(Refusal::Gone)?)
    }

    /// Calls a script function whose only argument is this element.
    pub async fn ask<T: DeserializeOwned>(&self, name: &str) -> Answer<T> {
        self.frame.world.call(name, [self.key]).await
    }

    /// Runs `tap.js` on this element.
    pub async fn tap(&self, button: u8, count: u8, keys: Value) -> Answer<()> {
        let entry = Entry { as_user: true, ..self.frame.world.entry.clone() };
        entry.call("tap", json!([self.key, button, count, keys]), None).await
    }

    /// Like [`Element::ask`], with further arguments.
    pub async fn ask_with<T: DeserializeOwned, const N: usize>(&self, name: &str, more: [Value; N]) -> Answer<T> {
        self.frame.world.call(name, [vec![self.key.into()], more.to_vec()].concat()).await
    }
}
