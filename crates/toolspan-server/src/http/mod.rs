//! Serves streamable HTTP at `/mcp`.

mod access;
mod era;
mod exchange;
mod listener;
mod monitoring;
mod reply;
mod resource;
mod session;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use access::Access;
use access::Denial;
use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use era::Era;
use futures_util::{StreamExt, stream};
use resource::{Challenge, Resource};
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, GetExtensions, JsonRpcRequest,
    ServerJsonRpcMessage, ToolListChangedNotification,
};
use session::{Session, Sessions};
use tokio::time::timeout;
use toolspan::{Error, ErrorKind, Result};

use crate::caller::Caller;
use crate::handler::Handler;
use crate::issuer::Rejection;
use crate::server::Shared;
use crate::sign_in;
use crate::telemetry::TraceHeaders;
use crate::wire::{self, Listing, Refusal};

const SESSION_ID: &str = "mcp-session-id";
const BODY_BYTES: usize = 4 << 20;
const DISCARD_TIME: Duration = Duration::from_secs(1);

pub(crate) async fn serve(server: Arc<Shared>, access: &Access) -> Result<()> {
    let cannot_listen = |error| {
        Error::new(
            ErrorKind::InvalidOption,
            format!("Cannot listen on port {}: {error}", access.address.port()),
        )
    };
    let listener = listener::bind(access.address).map_err(cannot_listen)?;
    (server.log)(&format!("Listening on http://{}/mcp", listener.local_addr().map_err(cannot_listen)?));

    let resource = access.issuer().map(|issuer| Resource { issuer: issuer.clone(), server: server.clone() });
    let metadata = resource.as_ref().map(Resource::routes).unwrap_or_default();
    let endpoint = Arc::new(Endpoint {
        server: server.clone(),
        access: access.clone(),
        resource,
        sessions: Sessions::default(),
    });
    let monitoring = monitoring::routes(endpoint.clone());
    let mut router =
        Router::new().route("/mcp", any(respond)).route("/mcp/", any(respond)).with_state(endpoint);
    if let Some(cors) = access.cors() {
        router = router.layer(cors);
    }
    listener::serve(
        listener,
        router.merge(metadata).merge(sign_in::routes(&server)).merge(monitoring),
        &server.stopping,
    )
    .await;
    // A session's call goes on after its connection has closed.
    server.requests.wait().await;
    Ok(())
}

struct Endpoint {
    server: Arc<Shared>,
    access: Access,
    resource: Option<Resource>,
    sessions: Sessions,
}

async fn respond(State(endpoint): State<Arc<Endpoint>>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let caller = match endpoint.access.admit(&head.headers).await {
        Ok(caller) => caller,
        Err(denial) => {
            discard(body).await;
            return endpoint.turn_away(denial);
        }
    };
    let id = head.headers.get(SESSION_ID).and_then(|id| id.to_str().ok());
    let session = id.and_then(|id| endpoint.sessions.find(id, caller.identity().as_deref(), Instant::now()));
    match (head.method, session) {
        (Method::POST, session) => endpoint.post(&head.headers, body, caller, session).await,
        (_, Some(session)) if session.ended.is_cancelled() => endpoint.session_has_ended(),
        (Method::GET, Some(session)) => endpoint.tell_of_changes(session),
        (Method::DELETE, Some(session)) => {
            session.ended.cancel();
            StatusCode::NO_CONTENT.into_response()
        }
        _ => (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "POST")]).into_response(),
    }
}

/// A body that is left unread closes the connection unannounced, just as the client sends again with a new token.
async fn discard(body: Body) {
    let mut chunks = body.into_data_stream();
    timeout(DISCARD_TIME, async { while let Some(Ok(_)) = chunks.next().await {} }).await.ok();
}

impl Endpoint {
    fn turn_away(&self, denial: Denial) -> Response {
        let response = match (&self.resource, denial) {
            (Some(resource), Denial::NoToken) => resource.challenge(Challenge::NoToken),
            (Some(resource), Denial::Token(Rejection::Invalid(reason))) => {
                resource.challenge(Challenge::InvalidToken(reason))
            }
            (_, denial) => denial.into_response(),
        };
        self.server.metrics.count_refusal(response.status().as_u16());
        response
    }

    async fn post(
        &self,
        headers: &HeaderMap,
        body: Body,
        caller: Caller,
        session: Option<Arc<Session>>,
    ) -> Response {
        if !is_json(headers) {
            let refusal = Refusal::invalid(None, "Send the message with `Content-Type: application/json`");
            return self.refuse(StatusCode::UNSUPPORTED_MEDIA_TYPE, refusal);
        }
        // It fails otherwise only if the client has gone, and then no one reads the answer.
        let Ok(body) = axum::body::to_bytes(body, BODY_BYTES).await else {
            return self.refuse(StatusCode::PAYLOAD_TOO_LARGE, Refusal::too_large(BODY_BYTES));
        };
        match wire::decode(&body) {
            Ok(ClientJsonRpcMessage::Request(request)) => {
                self.answer(request, headers, caller, session).await
            }
            Ok(ClientJsonRpcMessage::Notification(notice)) => {
                if let ClientNotification::CancelledNotification(cancelled) = notice.notification
                    && let (Some(session), Some(request)) = (session, cancelled.params.request_id)
                {
                    session.cancel(&request);
                }
                StatusCode::ACCEPTED.into_response()
            }
            Ok(answer) => {
                if session.is_some_and(|session| session.deliver(answer)) {
                    return StatusCode::ACCEPTED.into_response();
                }
                let reason = "No such question is open: it has ended, or another replica asked it";
                self.refuse(StatusCode::BAD_REQUEST, Refusal::invalid(None, reason))
            }
            Err(refusal) => self.refuse(StatusCode::BAD_REQUEST, refusal),
        }
    }

    async fn answer(
        &self,
        mut request: JsonRpcRequest<ClientRequest>,
        headers: &HeaderMap,
        caller: Caller,
        session: Option<Arc<Session>>,
    ) -> Response {
        let era = match Era::of(&request.request, headers) {
            Ok(era) => era,
            Err(error) => {
                let status = era::status_of(error.code).unwrap_or(StatusCode::BAD_REQUEST);
                return self.refuse(status, Refusal::new(Some(request.id), error));
            }
        };
        let (session, new_id) = match (&era, &request.request) {
            (Era::Stateless, _) => (None, None),
            (_, ClientRequest::InitializeRequest(hello)) => {
                (None, session::new_id(&hello.params.capabilities))
            }
            _ => (session, None),
        };
        if session.as_ref().is_some_and(|session| session.ended.is_cancelled()) {
            return self.session_has_ended();
        }
        if self.server.settings.telemetry.is_some() {
            request.request.extensions_mut().insert(TraceHeaders::of(headers));
        }
        let grants = session.as_ref().map(|session| session.grants.clone());
        let handler =
            Handler { server: self.server.clone(), caller, session: grants, listing: Listing::default() };
        let mut response = exchange::run(request, era, handler, session, self.resource.as_ref()).await;
        if let Some(id) = new_id.and_then(|id| HeaderValue::try_from(id).ok()) {
            response.headers_mut().insert(SESSION_ID, id);
        }
        response
    }

    fn tell_of_changes(&self, session: Arc<Session>) -> Response {
        let replaced = session.replace_stream().cancelled_owned();
        let server = self.server.clone();
        // The stream holds the session, which so counts as in use.
        let changes = stream::unfold((server.changes(), session), move |(mut changes, session)| {
            let server = server.clone();
            async move {
                let notice =
                    ServerJsonRpcMessage::notification(ToolListChangedNotification::default().into());
                server.next_change(&mut changes).await.then_some((notice, (changes, session)))
            }
        });
        reply::events(changes.take_until(replaced), Listing::default())
    }

    fn session_has_ended(&self) -> Response {
        self.refuse(
            StatusCode::NOT_FOUND,
            Refusal::invalid(None, "The session has ended: send `initialize` again"),
        )
    }

    fn refuse(&self, status: StatusCode, refusal: Refusal) -> Response {
        reply::json(status, &refusal.into_message(), &Listing::default())
    }
}

/// A web page can send a form or plain text anywhere, but must ask before it sends JSON.
fn is_json(headers: &HeaderMap) -> bool {
    let content_type = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let media_type = content_type.and_then(|value| value.split(';').next());
    media_type.is_some_and(|media_type| media_type.trim().eq_ignore_ascii_case("application/json"))
}
