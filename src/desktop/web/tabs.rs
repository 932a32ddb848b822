//! What the browser's events say about its tabs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio::sync::watch;

use super::dialog::Dialog;
use super::link::{Fault, Listener, lock};
use super::protocol::Event;
use super::world::World;
use crate::desktop::Cue;
use crate::screen::Rect;

#[derive(Default)]
pub struct TabState {
    pub dialog: Option<Dialog>,
    pub loading: bool,
    /// Why the tab will never answer again.
    pub ended: Option<Fault>,
    /// What the page put into a drag that has just begun.
    pub drag: Option<Value>,
    pub viewport: Option<Rect>,
    /// By frame: the session of a frame that runs in a process of its own.
    pub sessions: HashMap<String, String>,
    /// By frame: the context in which the page's own scripts run.
    pub page_contexts: HashMap<String, i64>,
    /// By frame.
    pub worlds: HashMap<String, Arc<World>>,
}

#[derive(Default)]
struct Known {
    /// Target ids, most recently used first.
    order: Vec<String>,
    /// By session, the sessions of frames included: the tab's target id and state.
    attached: HashMap<String, (String, watch::Sender<TabState>)>,
}

#[derive(Default)]
pub struct Tabs {
    known: Mutex<Known>,
    pub cue: Cue,
}

impl Tabs {
    pub fn set_order(&self, order: Vec<String>) {
        lock(&self.known).order = order;
    }

    pub fn rank(&self, target: &str) -> usize {
        lock(&self.known).order.iter().position(|known| known == target).unwrap_or(usize::MAX)
    }

    pub fn bring_forward(&self, target: &str) {
        let order = &mut lock(&self.known).order;
        order.retain(|known| known != target);
        order.insert(0, target.to_owned());
    }

    /// Starts to follow the events of a tab's session.
    pub fn follow(&self, target: &str, session: &str) -> watch::Sender<TabState> {
        let state = watch::Sender::default();
        lock(&self.known).attached.insert(session.to_owned(), (target.to_owned(), state.clone()));
        state
    }

    fn end(&self, target: &str, why: Fault) {
        for (_, (_, state)) in lock(&self.known).attached.extract_if(|_, (tab, _)| tab == target) {
            state.send_modify(|state| {
                state.ended = Some(why.clone());
                state.worlds.clear();
            });
        }
    }

    fn browser_event(&self, event: Event) {
        match event {
            Event::TargetCreated { target_info: new } if new.is_tab() && self.rank(&new.target_id) == usize::MAX => {
                self.bring_forward(&new.target_id);
            }
            Event::TargetDestroyed { target_id } => {
                lock(&self.known).order.retain(|known| *known != target_id);
                self.end(&target_id, Fault::TabGone);
            }
            Event::TargetCrashed { target_id } => self.end(&target_id, Fault::Crashed),
            Event::Detached { session_id } => {
                let target = lock(&self.known).attached.get(&session_id).map(|(target, _)| target.clone());
                self.end(&target.unwrap_or_default(), Fault::TabGone);
            }
            _ => {}
        }
    }

    fn tab_event(&self, session: &str, event: Event) {
        let mut known = lock(&self.known);
        let Some((target, state)) = known.attached.get(session).cloned() else { return };
        state.send_modify(|tab| match event {
            Event::Attached(frame) if frame.target_info.r#type == "iframe" => {
                known.attached.insert(frame.session_id.clone(), (target, state.clone()));
                tab.worlds.remove(&frame.target_info.target_id);
                tab.sessions.insert(frame.target_info.target_id, frame.session_id);
            }
            Event::Detached { session_id } => {
                known.attached.remove(&session_id);
                tab.sessions.retain(|_, session| *session != session_id);
            }
            Event::ContextCreated { context } if context.aux_data.is_default => {
                tab.page_contexts.insert(context.aux_data.frame_id, context.id);
            }
            Event::Navigated { frame } => drop(tab.worlds.remove(&frame.id)),
            Event::FrameDetached { frame_id } => drop(tab.worlds.remove(&frame_id)),
            Event::StartedLoading { frame_id } if frame_id == target => tab.loading = true,
            Event::StoppedLoading { frame_id } if frame_id == target => tab.loading = false,
            Event::DialogOpened(info) => tab.dialog = Some(Dialog::new(info)),
            Event::DialogClosed {} => tab.dialog = None,
            Event::DragStarted { data } => tab.drag = Some(data),
            _ => {}
        });
    }
}

impl Listener for Tabs {
    fn event(&self, session: Option<&str>, event: Event) {
        // These follow from our own reads, and a cue for them would ask for another.
        let ours = matches!(event, Event::ContextCreated { .. } | Event::Attached(_));
        match session {
            Some(session) => self.tab_event(session, event),
            None => self.browser_event(event),
        }
        if !ours {
            self.cue.give();
        }
    }

    fn closed(&self) {
        self.cue.give();
    }
}
