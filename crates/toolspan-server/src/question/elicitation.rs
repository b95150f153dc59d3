//! Asks a client of the handshake era, and waits for its answer.

use rmcp::RoleServer;
use rmcp::model::{InputRequest, InputRequests};
use rmcp::service::{PeerRequestOptions, RequestHandle, ServiceError};
use serde_json::{Value, json};

use super::Context;

pub enum Elicited {
    /// As the `inputResponses` of the stateless era.
    Responses(Value),
    /// The client has gone.
    Nothing,
    /// The client could not show the form.
    Failure,
}

pub async fn ask(mut requests: InputRequests, context: &Context) -> Elicited {
    let Some((key, InputRequest::Elicitation(request))) = requests.pop_first() else {
        return Elicited::Failure;
    };
    let sending = context.peer.send_cancellable_request(request.into(), PeerRequestOptions::no_options());
    let Ok(handle) = sending.await else { return Elicited::Nothing };
    let mut form = OpenForm(Some(handle));
    match form.answer().await {
        Ok(response) => Elicited::Responses(json!({ key: response })),
        Err(ServiceError::McpError(_)) => Elicited::Failure,
        Err(_) => Elicited::Nothing,
    }
}

/// A form that is taken off the client's screen if it is dropped unanswered.
struct OpenForm(Option<RequestHandle<RoleServer>>);

impl OpenForm {
    async fn answer(&mut self) -> Result<Value, ServiceError> {
        let handle = self.0.as_mut().ok_or(ServiceError::TransportClosed)?;
        let received = (&mut handle.rx).await;
        self.0 = None;
        Ok(json!(received.map_err(|_| ServiceError::TransportClosed)??))
    }
}

impl Drop for OpenForm {
    fn drop(&mut self) {
        if let Some(handle) = self.0.take()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(handle.cancel(None));
        }
    }
}
