//! One POSTed request, and all that the server says until it has answered.

use std::future::{Future, ready};
use std::io;
use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::Response;
use futures_util::{StreamExt, stream};
use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, GetExtensions, Implementation, InitializeRequestParams,
    JsonRpcRequest, RequestId, ServerJsonRpcMessage, ServerNotification,
};
use rmcp::service::serve_directly_with_ct;
use rmcp::transport::Transport;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::era::{Era, status_of};
use super::reply::{self, KEEP_ALIVE};
use super::resource::{Challenge, Resource};
use super::session::{Question, Session, random_id};
use crate::caller::LacksScopes;
use crate::handler::Handler;
use crate::question::HungUp;

/// Answers with plain JSON, unless the server has something to say first or takes long.
pub(super) async fn run(
    mut request: JsonRpcRequest<ClientRequest>,
    era: Era,
    handler: Handler,
    session: Option<Arc<Session>>,
    resource: Option<&Resource>,
) -> Response {
    let listing = handler.listing.clone();
    let is_stateless = matches!(era, Era::Stateless);
    let client = match era {
        Era::Stateless => None,
        Era::Handshake(version) => {
            let capabilities = session.as_ref().map(|session| session.capabilities()).unwrap_or_default();
            let client = InitializeRequestParams::new(capabilities, Implementation::new("", ""));
            Some(client.with_protocol_version(version))
        }
    };
    let cancel = session.as_ref().map_or_else(CancellationToken::new, |session| session.ended.child_token());
    // A client with a session cancels by saying so. For any other, hanging up is the only way.
    let hung_up = if session.is_some() { CancellationToken::new() } else { cancel.clone() };
    let hang_up = hung_up.clone().drop_guard();

    let extensions = request.request.extensions_mut();
    extensions.insert(handler.server.requests.token());
    extensions.insert(HungUp(hung_up));
    let (outgoing, mut said) = mpsc::unbounded_channel();
    let exchange = Exchange::new(request, session, &cancel, outgoing);
    tokio::spawn(serve_directly_with_ct(handler, exchange, client, cancel.clone()).waiting());

    let first = timeout(KEEP_ALIVE, said.recv()).await.ok().flatten();
    if let (Some(ServerJsonRpcMessage::Error(error)), Some(resource)) = (&first, resource)
        && let Some(LacksScopes { scopes }) = LacksScopes::of(&error.error)
    {
        return resource.challenge(Challenge::InsufficientScope(scopes));
    }
    match first {
        Some(ServerJsonRpcMessage::Error(ref error)) if is_stateless => {
            let status = status_of(error.error.code).unwrap_or(StatusCode::OK);
            reply::json(status, &ServerJsonRpcMessage::Error(error.clone()), &listing)
        }
        Some(answer) if is_answer(&answer) => reply::json(StatusCode::OK, &answer, &listing),
        first => {
            let rest = stream::poll_fn(move |context| {
                let _held_by_the_stream = &hang_up;
                said.poll_recv(context)
            });
            reply::events(stream::iter(first).chain(rest), listing)
        }
    }
}

fn is_answer(message: &ServerJsonRpcMessage) -> bool {
    matches!(message, ServerJsonRpcMessage::Response(_) | ServerJsonRpcMessage::Error(_))
}

/// What rmcp takes for a connection.
struct Exchange {
    id: RequestId,
    session: Option<Arc<Session>>,
    cancel: CancellationToken,
    incoming: mpsc::UnboundedReceiver<ClientJsonRpcMessage>,
    /// For the answers to its questions.
    inbox: mpsc::UnboundedSender<ClientJsonRpcMessage>,
    outgoing: mpsc::UnboundedSender<ServerJsonRpcMessage>,
    aliases: Vec<Alias>,
}

/// rmcp counts each connection's questions from 0, and a client must tell apart those of all exchanges and replicas.
struct Alias {
    own: RequestId,
    public: RequestId,
}

impl Exchange {
    fn new(
        request: JsonRpcRequest<ClientRequest>,
        session: Option<Arc<Session>>,
        cancel: &CancellationToken,
        outgoing: mpsc::UnboundedSender<ServerJsonRpcMessage>,
    ) -> Self {
        let id = request.id.clone();
        if let Some(session) = &session {
            session.running.lock().insert(id.clone(), cancel.clone());
        }
        let (inbox, incoming) = mpsc::unbounded_channel();
        inbox.send(ClientJsonRpcMessage::Request(request)).ok();
        Self { id, session, cancel: cancel.clone(), incoming, inbox, outgoing, aliases: Vec::new() }
    }

    fn pass_on(&mut self, mut message: ServerJsonRpcMessage) -> io::Result<()> {
        match &mut message {
            ServerJsonRpcMessage::Request(question) => question.id = self.register(question.id.clone())?,
            ServerJsonRpcMessage::Notification(notice) => {
                if let ServerNotification::CancelledNotification(withdrawal) = &mut notice.notification {
                    let withdrawn = &mut withdrawal.params.request_id;
                    let alias = self.aliases.iter().find(|alias| Some(&alias.own) == withdrawn.as_ref());
                    *withdrawn = alias.map(|alias| alias.public.clone());
                }
            }
            ServerJsonRpcMessage::Response(_) | ServerJsonRpcMessage::Error(_) => {
                self.incoming.close();
                if self.cancel.is_cancelled() {
                    return Ok(());
                }
            }
        }
        self.outgoing.send(message).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    /// Gives the id under which the client is asked.
    fn register(&mut self, own: RequestId) -> io::Result<RequestId> {
        let (Some(session), Some(public)) = (&self.session, random_id()) else {
            return Err(io::Error::other("a client with no session cannot answer"));
        };
        let public = RequestId::String(public.into());
        session
            .questions
            .lock()
            .insert(public.clone(), Question { id: own.clone(), asker: self.inbox.clone() });
        self.aliases.push(Alias { own, public: public.clone() });
        Ok(public)
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        let Some(session) = &self.session else { return };
        session.running.lock().remove(&self.id);
        for alias in &self.aliases {
            session.questions.lock().remove(&alias.public);
        }
    }
}

impl Transport<RoleServer> for Exchange {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        ready(self.pass_on(message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
