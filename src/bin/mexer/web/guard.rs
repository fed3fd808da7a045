//! Keeps other sites away from the server, and the page away from other sites.

use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

const POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub(super) async fn admit(request: Request, next: Next) -> Response {
    let mut response = match refusal(request.headers()) {
        Some(why) => (StatusCode::FORBIDDEN, why).into_response(),
        None => next.run(request).await,
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn refusal(headers: &HeaderMap) -> Option<&'static str> {
    // Another site can point its own name at 127.0.0.1, but cannot hide that name.
    let hosts: Vec<_> = headers.get_all(header::HOST).iter().map(HeaderValue::to_str).collect();
    let host = match hosts[..] {
        [Ok(host)] if is_loopback(host) => host,
        _ => return Some("this server answers only to 127.0.0.1 and localhost"),
    };
    let own = format!("http://{host}");
    let is_foreign = headers.get_all(header::ORIGIN).iter().any(|origin| *origin != own);
    is_foreign.then_some("this server answers only its own page")
}

/// Any port will do, since a tunnel may change it.
fn is_loopback(host: &str) -> bool {
    let (name, port) = host.rsplit_once(':').unwrap_or((host, "80"));
    (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && port.parse::<u16>().is_ok()
}
