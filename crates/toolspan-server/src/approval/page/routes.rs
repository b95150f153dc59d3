//! The page's HTTP. Only a POST from the page itself, at its secret address, decides anything.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Form, Path, Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::{Method, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use serde::Deserialize;

use super::tab::{Ending, Entry, Queue};
use super::{Site, html};
use crate::html::STYLE;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
                      form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const HEADERS: [(HeaderName, &str); 7] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_FRAME_OPTIONS, "DENY"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
    // With `no-referrer`, a browser would send the form's origin as `null`.
    (header::REFERRER_POLICY, "same-origin"),
    (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

/// One question of one tab.
#[derive(Deserialize)]
struct Place {
    secret: String,
    number: usize,
}

#[derive(Deserialize)]
struct Answer {
    decision: String,
}

/// What the page shows now.
#[derive(Deserialize)]
struct Shown {
    waiting: usize,
}

pub(super) fn router(site: Arc<Site>) -> Router {
    let asset = |media_type: &'static str, content: &'static str| {
        get(move || async move { ([(header::CONTENT_TYPE, media_type)], content) })
    };
    Router::new()
        .route("/page.css", asset("text/css; charset=utf-8", STYLE))
        .route("/page.js", asset("text/javascript; charset=utf-8", include_str!("page.js")))
        .route("/{secret}/{number}", get(show).post(decide))
        .route("/{secret}/{number}/news", get(news))
        .layer(middleware::from_fn_with_state(site.clone(), guard))
        .with_state(site)
}

async fn guard(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let (host, origin) = (site.address.to_string(), format!("http://{}", site.address));
    let is_own_origin = match request.headers().get(header::ORIGIN) {
        Some(given) => *given == origin,
        None => request.method() == Method::GET,
    };
    let mut response = if request.headers().get(header::HOST).is_none_or(|given| *given != host) {
        StatusCode::MISDIRECTED_REQUEST.into_response()
    } else if is_own_origin {
        next.run(request).await
    } else {
        StatusCode::FORBIDDEN.into_response()
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn show(State(site): State<Arc<Site>>, Path(place): Path<Place>) -> Response {
    let Some(tab) = site.tab(&place.secret) else { return unknown() };
    tab.delete_redirect();
    let view = html::View::of(&tab.queue.borrow(), place.number);
    view.map_or_else(unknown, |view| Html(view.render()).into_response())
}

async fn decide(
    State(site): State<Arc<Site>>,
    Path(place): Path<Place>,
    Form(answer): Form<Answer>,
) -> Response {
    let Place { secret, number } = place;
    let Some(tab) = site.tab(&secret) else { return unknown() };
    let is_decided = tab.queue.send_if_modified(|queue| {
        let Some(Entry::Open(question)) = queue.get(number) else { return false };
        let choice = question.choices.iter().find(|choice| choice.value() == answer.decision);
        choice.is_some_and(|choice| queue.end(number, Ending::Answered(*choice)))
    });
    if is_decided {
        return Redirect::to(&format!("/{secret}/{number}")).into_response();
    }
    let status = if tab.queue.borrow().ending(number).is_some() {
        StatusCode::CONFLICT
    } else {
        StatusCode::BAD_REQUEST
    };
    (status, show(State(site), Path(Place { secret, number })).await).into_response()
}

/// Waits for a change, and then gives the number of questions that wait, or 0 if this one no longer does.
async fn news(State(site): State<Arc<Site>>, Path(place): Path<Place>, Form(shown): Form<Shown>) -> Response {
    let Some(tab) = site.tab(&place.secret) else { return unknown() };
    let _listener = tab.listen();
    let waiting = |queue: &Queue| if queue.ending(place.number).is_some() { 0 } else { queue.open().count() };
    let mut queue = tab.queue.subscribe();
    let changed = queue.wait_for(|queue| waiting(queue) != shown.waiting).await;
    // The page would go on to load the ending, from a server that is gone by then.
    if site.closed.is_cancelled() {
        return StatusCode::SERVICE_UNAVAILABLE.into_response();
    }
    changed.map_or(0, |queue| waiting(&queue)).to_string().into_response()
}

fn unknown() -> Response {
    (StatusCode::NOT_FOUND, Html(html::unknown())).into_response()
}
