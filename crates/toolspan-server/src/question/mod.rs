//! What it takes to ask the person at a client anything, be it for approval or to sign in.

mod elicitation;
mod waiting;

use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::elicitation::{Elicited, ask};
pub use self::waiting::{HungUp, Interruption, Waiting};

pub type Context = RequestContext<RoleServer>;

/// In that era a question is the call's result, and the client calls again with the answer.
pub fn is_stateless(context: &Context) -> bool {
    context.protocol_version().is_some_and(|version| !version.has_initialize())
}

/// A message in the protocol's own shape, as the SDK's type.
pub fn typed<T: DeserializeOwned>(message: Value) -> Result<T, ErrorData> {
    serde_json::from_value(message).map_err(internal)
}

pub fn internal(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}
