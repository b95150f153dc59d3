//! Who has sent a request, as far as the server knows.

use std::collections::BTreeMap;
use std::sync::Arc;

use rmcp::ErrorData;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Settings;
use crate::upstream::Upstream;
use crate::user::User;

#[derive(Default)]
pub(crate) struct Caller {
    /// There is one for every request, if the server has an issuer.
    pub user: Option<Arc<User>>,
    pub upstream: Option<Upstream>,
}

impl Caller {
    /// What their sessions and sealed state are bound to. It may hold a credential, and outlasts a user's token.
    pub fn identity(&self) -> Option<String> {
        let credential = self.upstream.as_ref().map(|upstream| &upstream.header);
        match &self.user {
            Some(user) => Some(json!([user.id(), credential]).to_string()),
            None => credential.cloned(),
        }
    }

    /// The context of their calls.
    pub fn context(&self, settings: &Settings) -> BTreeMap<String, Value> {
        let mut context = settings.context.clone();
        if let Some(user) = &self.user {
            context.insert("caller".to_owned(), user.subject().into());
            context.insert("claims".to_owned(), user.claims().clone());
        }
        context
    }
}

/// A call that its user could make with a token of these scopes. rmcp carries it to HTTP as an error, which then
/// becomes a challenge.
#[derive(Serialize, Deserialize)]
pub(crate) struct LacksScopes {
    pub scopes: Vec<String>,
}

impl LacksScopes {
    pub fn of(error: &ErrorData) -> Option<Self> {
        Self::deserialize(error.data.as_ref()?).ok()
    }
}

impl From<LacksScopes> for ErrorData {
    fn from(lack: LacksScopes) -> Self {
        Self::invalid_request("The token lacks a scope that the tool requires", Some(json!(lack)))
    }
}
