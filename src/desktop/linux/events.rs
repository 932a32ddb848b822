//! Turns an app's accessibility events, and windows coming and going, into cues to read again.

use futures_util::future::join_all;
use futures_util::{Stream, StreamExt, stream};
use tokio::task::JoinSet;
use zbus::zvariant::{Structure, Value};
use zbus::{MatchRule, Message, MessageStream, message};

use super::bus::{ACCESSIBLE, Bus, DAEMON, Peer, REGISTRY, ROOT, Remote, Toolkit, lock, lost};
use super::windows::answered;
use super::{Linux, POLL};
use crate::deadline::Deadline;
use crate::desktop::{Changes, Cue, Result};
use crate::screen::App;

/// Apps send only what some client has asked for. Changes of bounds are left out: they come by the hundred.
const EVENTS: [&str; 11] = [
    "object:state-changed",
    "object:children-changed",
    "object:property-change",
    "object:text-changed",
    "object:text-selection-changed",
    "object:selection-changed",
    "object:visible-data-changed",
    "object:active-descendant-changed",
    "object:model-changed",
    "window:",
    "document:",
];

const ANNOUNCED: usize = 16;

impl Linux {
    pub(super) async fn subscribe(&self, app: &App, deadline: &Deadline) -> Result<Changes> {
        let cue = Cue::default();
        // Dropping the set ends its tasks, and with them the match rules.
        let mut tasks = JoinSet::new();
        let watcher = async { self.display.as_ref()?.watcher(deadline).await.ok() };
        let (streams, watcher) = tokio::join!(answered(&app.name, deadline, self.bus.events_of(app.pid)), watcher);
        let streams = streams??;
        let to_give = cue.clone();
        tasks.spawn(async move {
            let silent = streams.is_empty();
            stream::select_all(streams).for_each(|()| async { to_give.give() }).await;
            to_give.give();
            // An app with no tree announces nothing.
            if silent {
                loop {
                    tokio::time::sleep(POLL * 4).await;
                    to_give.give();
                }
            }
        });
        if let Some(watcher) = watcher {
            tasks.spawn(watcher.run(cue.clone()));
        }
        Ok(cue.listen(tasks))
    }
}

impl Bus {
    async fn events_of(&self, pid: u32) -> Result<Vec<impl Stream<Item = ()> + use<>>> {
        let mut streams = Vec::new();
        for peer in self.peers(pid).await? {
            let signals = stream::select_all(self.signals(&peer.owner).await.map_err(lost)?);
            streams.push(signals.map(move |signal| _ = signal.map(|signal| note_showing(&peer, &signal))));
        }
        Ok(streams)
    }

    /// What the app says, and the bus's word that it has left.
    async fn signals(&self, owner: &str) -> zbus::Result<[MessageStream; 2]> {
        let signal = || MatchRule::builder().msg_type(message::Type::Signal);
        let rules = [
            signal().sender(owner)?.build(),
            signal().sender(DAEMON)?.member("NameOwnerChanged")?.arg(0, owner)?.build(),
        ];
        self.events_registered.get_or_init(|| self.register()).await;
        // The registry has told the app by now, and this answer shows that the app has heard.
        _ = Remote::new(&self.connection, owner, ROOT).send(ACCESSIBLE, "GetRole", &()).await;
        // A stream that nobody reads holds up the connection once it is full, hence the room.
        let [said, left] = rules.map(|rule| MessageStream::for_match_rule(rule, &self.connection, Some(4096)));
        Ok([left.await?, said.await?])
    }

    async fn register(&self) {
        let registry = Remote::new(&self.connection, REGISTRY, "/org/a11y/atspi/registry");
        join_all(
            EVENTS.map(
                |event| async move { registry.send(REGISTRY, "RegisterEvent", &(event, &[] as &[&str], "")).await },
            ),
        )
        .await;
    }
}

fn note_showing(peer: &Peer, signal: &Message) -> Option<()> {
    let header = signal.header();
    (peer.toolkit == Toolkit::Qt && header.member()? == "StateChanged").then_some(())?;
    let body = signal.body();
    let body: Structure = body.deserialize().ok()?;
    let [Value::Str(state), Value::I32(1), ..] = body.fields() else { return None };
    let path = header.path().filter(|_| state == "showing")?.to_string();
    let mut announced = lock(&peer.announced);
    announced.retain(|known| *known != path);
    announced.push_front(path);
    announced.truncate(ANNOUNCED);
    Some(())
}
