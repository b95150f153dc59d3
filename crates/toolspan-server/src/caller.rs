//! Who has sent a request, as far as the server knows.

use std::collections::BTreeMap;
use std::sync::Arc;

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
