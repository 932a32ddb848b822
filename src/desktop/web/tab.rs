//! One attached tab. Every wait on it ends when it shows a dialog, since its page then stands still.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::watch;

use super::link::{Answer, Fault, Link};
use super::protocol::{Attach, AutoAttach, Command, EmulateFocus, EnablePage, EnableRuntime};
use super::tabs::{TabState, Tabs};
use crate::deadline::Deadline;
use crate::desktop::Cue;

pub struct Tab {
    pub link: Arc<Link>,
    /// Also the id of its main frame.
    pub target: String,
    pub session: String,
    pub state: watch::Sender<TabState>,
    pub cue: Cue,
}

impl Tab {
    pub async fn attach(link: Arc<Link>, tabs: &Tabs, target: &str) -> Answer<Self> {
        let attached = link.call(None, Attach { target_id: target.to_owned(), flatten: true }).await;
        let session = attached.map_err(|fault| if fault == Fault::Closed { fault } else { Fault::TabGone })?.session_id;
        let state = tabs.follow(target, &session);
        link.post(Some(&session), EnablePage {});
        // The page behaves as if it were in front, while the user's real focus stays where it is.
        link.post(Some(&session), EmulateFocus { enabled: true });
        Ok(Self { link, target: target.to_owned(), session, state, cue: tabs.cue.clone() })
    }

    /// Asks a session for its contexts and the frames that run elsewhere. Both are known once this returns.
    pub async fn discover(&self, session: &str) -> Answer<()> {
        let frames = AutoAttach { auto_attach: true, wait_for_debugger_on_start: false, flatten: true };
        self.link.post(Some(session), EnablePage {});
        tokio::try_join!(self.link.call(Some(session), frames), self.link.call(Some(session), EnableRuntime {}))?;
        Ok(())
    }

    pub async fn until(&self, holds: impl Fn(&TabState) -> bool) {
        // The sender is ours, so the wait cannot fail.
        let _ = self.state.subscribe().wait_for(holds).await;
    }

    /// Awaits work that needs the page to run.
    pub async fn guard<T>(&self, deadline: &Deadline, work: impl Future<Output = Answer<T>>) -> Answer<T> {
        let raced = async {
            tokio::select! {
                biased;
                () = self.until(|state| state.dialog.is_some() || state.ended.is_some()) => {
                    Err(self.state.borrow().ended.clone().unwrap_or(Fault::Dialog))
                }
                answer = work => answer,
            }
        };
        deadline.wait("the page", raced).await?
    }
}

/// One operation on a tab. It knows whether anything that could have an effect has left yet.
pub struct Gesture<'a> {
    pub tab: &'a Tab,
    /// A real button press makes the browser activate its window. That is fine if it has none, or if the user allows it.
    pub may_press: bool,
    committed: AtomicBool,
}

impl<'a> Gesture<'a> {
    pub fn new(tab: &'a Tab, may_press: bool) -> Self {
        Self { tab, may_press, committed: AtomicBool::new(false) }
    }

    /// Awaits a script function that changes the page. Such a function refuses before it changes anything.
    pub async fn change(&self, call: impl Future<Output = Answer<()>>) -> Answer<()> {
        let earlier = self.committed.swap(true, Ordering::Relaxed);
        let outcome = call.await;
        if matches!(outcome, Err(Fault::Refused(_))) {
            self.committed.store(earlier, Ordering::Relaxed);
        }
        outcome
    }

    pub fn is_committed(&self) -> bool {
        self.committed.load(Ordering::Relaxed)
    }

    /// Sends at once something that has no effect worth the name, such as a pointer move.
    pub fn prepare<C: Command>(&self, command: C) -> impl Future<Output = Answer<C::Reply>> + use<C> {
        self.tab.link.call(Some(&self.tab.session), command)
    }

    pub fn send<C: Command>(&self, command: C) -> impl Future<Output = Answer<C::Reply>> + use<C> {
        self.committed.store(true, Ordering::Relaxed);
        self.prepare(command)
    }
}
