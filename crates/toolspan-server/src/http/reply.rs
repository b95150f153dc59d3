//! The two forms of a response: one message as JSON, or several as server-sent events.

use std::convert::Infallible;
use std::time::Duration;

use axum::http::{StatusCode, header};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt};
use rmcp::model::ServerJsonRpcMessage;

use crate::wire::{self, Listing};

/// The longest that a response stays silent, so that no proxy takes it for dead.
pub(super) const KEEP_ALIVE: Duration = Duration::from_secs(15);

pub(super) fn json(status: StatusCode, message: &ServerJsonRpcMessage, listing: &Listing) -> Response {
    let mut body = Vec::new();
    wire::encode(message, listing, &mut body);
    (status, [(header::CONTENT_TYPE, "application/json")], body).into_response()
}

pub(super) fn events(
    messages: impl Stream<Item = ServerJsonRpcMessage> + Send + 'static,
    listing: Listing,
) -> Response {
    let events = messages.map(move |message| {
        let mut data = Vec::new();
        wire::encode(&message, &listing, &mut data);
        Ok::<_, Infallible>(Event::default().event("message").data(String::from_utf8_lossy(&data)))
    });
    let unbuffered = [("x-accel-buffering", "no")];
    (unbuffered, Sse::new(events).keep_alive(KeepAlive::new().interval(KEEP_ALIVE))).into_response()
}
