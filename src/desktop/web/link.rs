//! Calls and events over one DevTools connection.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::stream::BoxStream;
use futures_util::{Sink, SinkExt, StreamExt};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

use super::protocol::{Command, Event};
use crate::deadline::Expired;
use crate::desktop::{Error, Refusal};

/// Why a call gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("The connection to the browser has closed")]
    Closed,
    #[error("The tab has closed")]
    TabGone,
    #[error("The tab has crashed. Reload it")]
    Crashed,
    #[error("The page is showing a dialog")]
    Dialog,
    /// The browser turned the call down, most often because its document is gone.
    #[error("The browser refused a request: {0}")]
    Rejected(String),
    #[error("The page could not be read: {0}")]
    Script(String),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Expired(#[from] Expired),
}

pub type Answer<T> = Result<T, Fault>;

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Closed => Self::AppGone("The browser".to_owned()),
            Fault::TabGone => Self::WindowGone,
            Fault::Expired(expired) => Self::Expired(expired),
            other => Self::Failed(other.to_string()),
        }
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Waiting {
    session: Option<String>,
    reply: oneshot::Sender<Answer<Value>>,
}

/// `None` once the connection has closed.
type Pending = Arc<Mutex<Option<HashMap<u64, Waiting>>>>;

pub struct Link {
    outgoing: mpsc::UnboundedSender<String>,
    pending: Pending,
    calls: AtomicU64,
    _pumps: JoinSet<()>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Request<'a, C> {
    id: u64,
    method: &'static str,
    params: C,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Incoming {
    id: Option<u64>,
    result: Value,
    error: Option<Rejection>,
    method: String,
    params: Value,
    session_id: Option<String>,
}

#[derive(Deserialize)]
struct Rejection {
    message: String,
}

/// Hears events before any later reply is handed out.
pub trait Listener: Send + Sync + 'static {
    fn event(&self, session: Option<&str>, event: Event);
    fn closed(&self);
}

impl Link {
    pub fn new(
        sink: impl Sink<String> + Send + 'static,
        mut stream: BoxStream<'static, Vec<u8>>,
        listener: Arc<impl Listener>,
    ) -> Self {
        let (outgoing, mut queue) = mpsc::unbounded_channel();
        let pending: Pending = Arc::new(Mutex::new(Some(HashMap::new())));
        let mut pumps = JoinSet::new();
        pumps.spawn(async move {
            let mut sink = std::pin::pin!(sink);
            while let Some(message) = queue.recv().await {
                if sink.send(message).await.is_err() {
                    break;
                }
            }
        });
        let waiting = pending.clone();
        pumps.spawn(async move {
            while let Some(message) = stream.next().await {
                if let Ok(incoming) = serde_json::from_slice(&message) {
                    deliver(incoming, &waiting, &*listener);
                }
            }
            lock(&waiting).take();
            listener.closed();
        });
        Self { outgoing, pending, calls: AtomicU64::new(0), _pumps: pumps }
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.pending).is_none()
    }

    /// Sends at once, in the order of the calls, whether or not the reply is awaited.
    pub fn call<C: Command>(
        &self,
        session: Option<&str>,
        params: C,
    ) -> impl Future<Output = Answer<C::Reply>> + Send + use<C> {
        let id = self.calls.fetch_add(1, Ordering::Relaxed) + 1;
        let (reply, replied) = oneshot::channel();
        if let Some(pending) = lock(&self.pending).as_mut() {
            pending.insert(id, Waiting { session: session.map(str::to_owned), reply });
            let request = json!(Request { id, method: C::METHOD, params, session_id: session });
            // A connection that cannot be written to ends its stream too, which fails the call.
            let _ = self.outgoing.send(request.to_string());
        }
        async move {
            let result = replied.await.map_err(|_| Fault::Closed)??;
            serde_json::from_value(result).map_err(|error| Fault::Rejected(format!("{}: {error}", C::METHOD)))
        }
    }

    /// Sends without waiting for the reply.
    pub fn post(&self, session: Option<&str>, params: impl Command) {
        drop(self.call(session, params));
    }

    pub fn calls(&self) -> u64 {
        self.calls.load(Ordering::Relaxed)
    }
}

fn deliver(incoming: Incoming, pending: &Pending, listener: &impl Listener) {
    if let Some(id) = incoming.id {
        if let Some(waiting) = lock(pending).as_mut().and_then(|pending| pending.remove(&id)) {
            let answer = incoming.error.map_or(Ok(incoming.result), |error| Err(Fault::Rejected(error.message)));
            let _ = waiting.reply.send(answer);
        }
        return;
    }
    let Ok(event) = Event::deserialize(json!({ "method": incoming.method, "params": incoming.params })) else { return };
    let ended = if let Event::Detached { session_id } = &event { Some(session_id.clone()) } else { None };
    listener.event(incoming.session_id.as_deref(), event);
    // The browser never answers what was asked of a session that has ended.
    if let (Some(_), Some(pending)) = (&ended, lock(pending).as_mut()) {
        for (_, waiting) in pending.extract_if(|_, waiting| waiting.session == ended) {
            let _ = waiting.reply.send(Err(Fault::Rejected("its frame is gone".to_owned())));
        }
    }
}
