//! Serves `fixtures/pages` on loopback, and keeps what the pages post.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use jev_pilot::deadline::Deadline;
use tokio::sync::{Mutex, mpsc};
use url::Url;
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

const PAGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/pages");
const PACKAGES: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/npm");

/// Version 18 is the last that a page can load without a bundler.
pub fn install_react() {
    if !Path::new(PACKAGES).join("node_modules/react-dom/umd").is_dir() {
        let npm = Command::new("npm")
            .args(["install", "--silent", "--prefix", PACKAGES, "react@18", "react-dom@18"])
            .status();
        assert!(npm.is_ok_and(|status| status.success()), "npm could not install React");
    }
}

pub fn deadline() -> Deadline {
    Deadline::after(Duration::from_secs(60))
}

pub struct Site {
    server: MockServer,
    posts: Mutex<mpsc::UnboundedReceiver<String>>,
}

impl Site {
    pub async fn start() -> Self {
        let (post, posts) = mpsc::unbounded_channel();
        let server = MockServer::builder().start().await;
        let respond = move |request: &Request| {
            if request.method == "POST" {
                let _ = post.send(String::from_utf8_lossy(&request.body).into_owned());
                return ResponseTemplate::new(200).set_body_raw("<title>Thanks</title><p>Received", "text/html");
            }
            let path = request.url.path().trim_start_matches('/');
            let kind = if path.ends_with(".js") { "text/javascript" } else { "text/html; charset=utf-8" };
            let folder = if path.starts_with("node_modules/") { PACKAGES } else { PAGES };
            match std::fs::read(Path::new(folder).join(path)) {
                Ok(body) => ResponseTemplate::new(200).set_body_raw(body, kind),
                Err(_) => ResponseTemplate::new(404),
            }
        };
        Mock::given(any()).respond_with(respond).mount(&server).await;
        Self { server, posts: Mutex::new(posts) }
    }

    pub fn url(&self, page: &str) -> Url {
        format!("{}/{page}", self.server.uri()).parse().unwrap()
    }

    /// The next thing that a page posted.
    pub async fn received(&self) -> String {
        deadline().wait("a post", self.posts.lock().await.recv()).await.unwrap().unwrap()
    }
}
