//! Serves `fixtures/pages` on loopback, and keeps what the pages post.

use std::path::Path;
use std::time::Duration;

use jev_pilot::deadline::Deadline;
use tokio::sync::{Mutex, mpsc};
use url::Url;
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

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
            match std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/pages").join(path)) {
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
