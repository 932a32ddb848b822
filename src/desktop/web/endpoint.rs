//! Connects to the DevTools port of a running browser, on loopback and nowhere else.

use std::future::ready;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message};
use url::Url;

use super::link::Link;
use super::tabs::Tabs;
use crate::desktop::{Error, Result};

/// Room for a screenshot of a large, dense screen.
const MAX_MESSAGE_BYTES: usize = 256 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Greeting {
    web_socket_debugger_url: String,
}

#[derive(Deserialize)]
struct Listed {
    id: String,
}

pub async fn connect(port: u16, tabs: Arc<Tabs>) -> Result<Link> {
    let loopback = [IpAddr::from(Ipv4Addr::LOCALHOST), Ipv6Addr::LOCALHOST.into()].map(|ip| SocketAddr::new(ip, port));
    let stream = TcpStream::connect(&loopback[..]).await.map_err(|_| {
        Error::NoDesktop(format!(
            "Nothing listens on port {port}. Start the browser or app with --remote-debugging-port={port}"
        ))
    })?;
    let foreign =
        |cause: &dyn std::fmt::Display| Error::NoDesktop(format!("Port {port} is not a DevTools port: {cause}"));
    let address = stream.peer_addr().map_err(|error| foreign(&error))?;
    stream.set_nodelay(true).map_err(|error| foreign(&error))?;

    let greeting: Greeting = get(address, "version").await.map_err(|error| foreign(&error))?;
    // Only this listing is ordered by last use.
    let listed: Vec<Listed> = get(address, "list").await.map_err(|error| foreign(&error))?;
    tabs.set_order(listed.into_iter().map(|tab| tab.id).collect());

    // The host that the endpoint names is ignored, so it cannot send us off the machine.
    let named = Url::parse(&greeting.web_socket_debugger_url).map_err(|error| foreign(&error))?;
    let limits =
        WebSocketConfig::default().max_message_size(Some(MAX_MESSAGE_BYTES)).max_frame_size(Some(MAX_MESSAGE_BYTES));
    let request = format!("ws://{address}/{}", named.path().trim_start_matches('/'));
    let (socket, _) = tokio_tungstenite::client_async_with_config(request, stream, Some(limits))
        .await
        .map_err(|error| foreign(&error))?;
    let (sink, messages) = socket.split();
    let sink = sink.with(|text: String| ready(Ok::<_, tungstenite::Error>(Message::text(text))));
    let messages = messages.scan((), |(), message| ready(message.ok().map(|message| message.into_data().into())));
    Ok(Link::new(sink, messages.boxed(), tabs))
}

async fn get<T: DeserializeOwned>(address: SocketAddr, page: &str) -> reqwest::Result<T> {
    let client =
        reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).tls_certs_only([]).build()?;
    client.get(format!("http://{address}/json/{page}")).send().await?.error_for_status()?.json().await
}
