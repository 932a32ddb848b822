//! Calls into other apps, kept off the async thread and inside the deadline.

use std::sync::Arc;
use std::time::Duration;

use super::facts::Facts;
use super::system::{AxError, AxResult, Element, System, Value};
use crate::deadline::{Deadline, Expired};
use crate::screen::{MAX_DEPTH, Rect};

/// An app that takes longer than this over one message is hung.
const MESSAGE_TIMEOUT: Duration = Duration::from_secs(2);
/// For the conditions that macOS sends no notification about.
const POLL: Duration = Duration::from_millis(15);
const AN_ANSWER: &str = "the app to answer";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Fault {
    /// The element no longer exists.
    Gone,
    Hung,
    NoPermission,
    Expired(Expired),
}

impl From<Expired> for Fault {
    fn from(expired: Expired) -> Self {
        Self::Expired(expired)
    }
}

pub(super) type Answer<T> = Result<T, Fault>;

#[derive(Clone)]
pub(super) struct Link {
    pub(super) system: Arc<dyn System>,
    pub(super) deadline: Deadline,
}

impl Link {
    pub(super) fn new(system: &Arc<dyn System>, deadline: &Deadline) -> Self {
        Self { system: Arc::clone(system), deadline: deadline.clone() }
    }

    pub(super) fn within(&self, limit: Duration) -> Self {
        Self::new(&self.system, &self.deadline.within(limit))
    }

    /// Runs `call` on another thread, with a time-out that ends no later than the deadline.
    pub(super) async fn call<T: Send + 'static>(
        &self,
        call: impl FnOnce(&dyn System, Duration) -> AxResult<T> + Send + 'static,
    ) -> Result<AxResult<T>, Expired> {
        self.deadline.check(AN_ANSWER)?;
        let (system, timeout) = (Arc::clone(&self.system), self.deadline.remaining().min(MESSAGE_TIMEOUT));
        let work = tokio::task::spawn_blocking(move || call(&*system, timeout));
        Ok(self.deadline.wait(AN_ANSWER, work).await?.unwrap_or(Err(AxError::FAILURE)))
    }

    /// A call that changes nothing. Whatever is unsupported or has no value counts as absent.
    pub(super) async fn ask<T: Send + 'static>(
        &self,
        call: impl FnOnce(&dyn System, Duration) -> AxResult<T> + Send + 'static,
    ) -> Answer<Option<T>> {
        match self.call(call).await? {
            Ok(value) => Ok(Some(value)),
            Err(AxError::INVALID_ELEMENT) => Err(Fault::Gone),
            Err(AxError::API_DISABLED) => Err(Fault::NoPermission),
            Err(AxError::CANNOT_COMPLETE) => {
                Err(self.deadline.check(AN_ANSWER).map_or_else(Fault::from, |()| Fault::Hung))
            }
            Err(_) => Ok(None),
        }
    }

    pub(super) async fn get(&self, element: &Element, name: &'static str) -> Answer<Value> {
        let element = element.clone();
        Ok(self.ask(move |system, timeout| system.attribute(&element, name, timeout)).await?.unwrap_or_default())
    }

    pub(super) async fn related(&self, element: &Element, name: &'static str) -> Answer<Option<Element>> {
        Ok(self.get(element, name).await?.elements().first().cloned())
    }

    /// Several attributes for the price of one.
    pub(super) async fn facts(&self, element: &Element, names: &'static [&'static str]) -> Answer<Facts> {
        let asked = element.clone();
        if let Some(values) = self.ask(move |system, timeout| system.attributes(&asked, names, timeout)).await? {
            return Ok(Facts::new(element.clone(), names, values));
        }
        // Some toolkits fail a whole batch over one attribute. What lies beneath is still worth having.
        let mut values = Vec::new();
        for &name in names {
            let essential =
                matches!(name, "AXRole" | "AXSubrole" | "AXTitle" | "AXEnabled" | "AXChildren" | "AXWindows");
            values.push(if essential { self.get(element, name).await? } else { Value::Absent });
        }
        Ok(Facts::new(element.clone(), names, values))
    }

    pub(super) async fn actions(&self, element: &Element) -> Answer<Vec<String>> {
        let element = element.clone();
        Ok(self.ask(move |system, timeout| system.actions(&element, timeout)).await?.unwrap_or_default())
    }

    pub(super) async fn settable(&self, element: &Element, name: &'static str) -> Answer<bool> {
        let element = element.clone();
        Ok(self.ask(move |system, timeout| system.settable(&element, name, timeout)).await? == Some(true))
    }

    /// Sets something whose outcome is read back anyway, or does not matter. Says whether the app took it.
    pub(super) async fn try_set(&self, element: &Element, name: &'static str, value: Value) -> Answer<bool> {
        let element = element.clone();
        Ok(self.ask(move |system, timeout| system.set(&element, name, &value, timeout)).await?.is_some())
    }

    pub(super) async fn frame(&self, element: &Element) -> Answer<Option<Rect>> {
        Ok(self.facts(element, &["AXPosition", "AXSize"]).await?.frame())
    }

    /// The nearest of `element` and its ancestors that is `wanted`, judged by role and identity.
    pub(super) async fn climb(&self, element: &Element, wanted: impl Fn(&Facts) -> bool) -> Answer<Option<Element>> {
        let mut element = element.clone();
        for _ in 0..MAX_DEPTH {
            let facts = self.facts(&element, &["AXRole", "AXParent"]).await?;
            if wanted(&facts) {
                return Ok(Some(element));
            }
            let Some(parent) = facts.element("AXParent") else { break };
            element = parent.clone();
        }
        Ok(None)
    }

    pub(super) async fn is_within(&self, element: &Element, ancestor: &Element) -> Answer<bool> {
        Ok(element == ancestor || self.climb(element, |facts| facts.of == *ancestor).await?.is_some())
    }

    pub(super) async fn pause(&self, length: Duration) -> Answer<()> {
        Ok(self.deadline.wait("the input to be sent", tokio::time::sleep(length)).await?)
    }

    /// Paces a loop that waits for a condition for at most `limit`.
    pub(super) fn patience(&self, limit: Duration) -> Patience<'_> {
        Patience { deadline: &self.deadline, own: Deadline::after(limit), first: true }
    }

    pub(super) fn frontmost(&self) -> Option<u32> {
        self.system.turn_run_loop();
        self.system.frontmost()
    }
}

pub(super) struct Patience<'a> {
    deadline: &'a Deadline,
    own: Deadline,
    first: bool,
}

impl Patience<'_> {
    /// Whether to look again. The first look is at once.
    pub(super) async fn lasts(&mut self) -> Answer<bool> {
        if std::mem::take(&mut self.first) {
            return Ok(true);
        }
        if self.own.remaining().is_zero() {
            return Ok(false);
        }
        self.deadline.wait(AN_ANSWER, tokio::time::sleep(POLL)).await?;
        Ok(true)
    }
}

/// An element that vanishes while its neighbours are read is simply no longer there.
pub(super) fn unless_gone<T>(answer: Answer<T>) -> Answer<Option<T>> {
    match answer {
        Err(Fault::Gone) => Ok(None),
        other => other.map(Some),
    }
}
