//! The explorer's server: its page, and a way for the page to ask questions.
//!
//! It knows nothing of games. Each question goes, as a line of JSON, to a process of its own.

mod guard;
mod workers;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Router, middleware};
use mexer::{Error, ErrorKind, Result};

pub(crate) use workers::Workers;

/// The most bytes in a request's body.
const LARGEST_REQUEST: usize = 1 << 20;
const USUAL_PORT: u16 = 6397;

macro_rules! assets {
    ($($media:literal in $folder:literal: $($name:literal)*;)*) => {
        &[$($(($name, $media, include_str!(concat!($folder, "/", $name)))),*),*]
    };
}

/// The name, the media type and the text of each file of the page.
const ASSETS: &[(&str, &str, &str)] = assets![
    "text/html; charset=utf-8" in "page": "index.html";
    "text/css; charset=utf-8" in "page": "style.css";
    "image/svg+xml" in "page": "icon.svg";
    "text/javascript; charset=utf-8" in "codemirror": "codemirror.js";
    "text/javascript; charset=utf-8" in "page": "main.js" "ask.js" "axes.js" "canonical.js" "dom.js"
        "drafts.js" "editor.js" "explorer.js" "gallery.js" "grids.js" "language.js" "layout.js" "map.js"
        "moves.js" "picker.js" "place.js" "play.js" "position.js" "scene.js" "theories.js";
];

pub(crate) struct Server(TcpListener);

impl Server {
    /// Listens on loopback. Given no port, it takes the usual one or else any that is free.
    pub fn bind(port: Option<u16>) -> Result<Self> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let bound = port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind);
        bound.map(Self).map_err(|cause| {
            let message = format!("cannot listen on port {}: {cause}", port.unwrap_or(USUAL_PORT));
            Error::new(ErrorKind::Input, message).help("--port 0 picks one that is free")
        })
    }

    pub fn url(&self) -> Result<String> {
        self.0.local_addr().map(|address| format!("http://{address}/")).map_err(failure)
    }

    /// Serves until the process ends.
    pub fn run(self, workers: Workers) -> Result<()> {
        let pages = ASSETS.iter().fold(Router::new(), |router, &(name, media, text)| {
            let path = format!("/{}", name.trim_start_matches("index.html"));
            router.route(&path, get(move || async move { ([(header::CONTENT_TYPE, media)], text) }))
        });
        let router = pages
            .route("/ask", post(ask))
            .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
            .layer(middleware::from_fn(guard::admit))
            .with_state(Arc::new(workers));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let served = runtime.map_err(failure)?.block_on(async {
            self.0.set_nonblocking(true)?;
            axum::serve(tokio::net::TcpListener::from_std(self.0)?, router).await
        });
        served.map_err(failure)
    }
}

fn failure(cause: io::Error) -> Error {
    Error::new(ErrorKind::File, format!("cannot serve the page: {cause}"))
}

/// If the page hangs up, this future is dropped, and that ends the work.
async fn ask(State(workers): State<Arc<Workers>>, body: Bytes) -> Response {
    let question = match serde_json::from_slice(&body) {
        Ok(question) => question,
        Err(cause) => {
            return (StatusCode::BAD_REQUEST, format!("this is not JSON: {cause}")).into_response();
        }
    };
    match workers.ask(&question).await {
        Ok(answer) => ([(header::CONTENT_TYPE, "application/json")], answer).into_response(),
        Err(why) => (StatusCode::SERVICE_UNAVAILABLE, why).into_response(),
    }
}
