//! The part of a call's authorization that depends on the user for whom a server makes it.

use std::sync::Arc;

use super::{Authorization, Plan};
use crate::Result;
use crate::auth::scheme::{AuthScheme, Endpoint};
use crate::auth::user_bearer::{User, UserBearer, UserClient};
use crate::auth::{Resolved, Stored};
use crate::options::Language;
use crate::redact::Secrets;

impl Authorization {
    /// The user's tokens for other APIs are masked in this call too.
    pub fn act_as(&mut self, user: Arc<User>, endpoint: &Endpoint<'_>, secrets: &mut Secrets) -> Result<()> {
        self.pool.recall_of_user(&user.id, secrets);
        // A credential that the call has brought comes first.
        if let Some(client) = self.own.user_client.as_ref().filter(|_| self.lacks_user()) {
            self.plans = plans(client, &user, endpoint)?;
            (self.has_credential, self.user) = (true, Some(user));
        }
        Ok(())
    }

    pub fn uses_tokens_of_user(&self) -> bool {
        self.user.is_some()
    }

    /// The user's plans, once the secrets of a catalog's client are known.
    pub(super) fn plans_of_user(
        &self,
        stored: &Stored,
        resolved: &Resolved,
        endpoint: &Endpoint<'_>,
    ) -> Result<Option<Vec<Plan>>> {
        let Some(user) = &self.user else { return Ok(None) };
        let client = UserClient::find(&stored.auth(resolved)?, Language::Rust);
        client.map(|client| plans(&client, user, endpoint)).transpose()
    }
}

fn plans(client: &UserClient, user: &Arc<User>, endpoint: &Endpoint<'_>) -> Result<Vec<Plan>> {
    let scheme = Arc::new(UserBearer::new(client, user.clone(), endpoint)?);
    Ok(vec![Plan { attachments: scheme.plan(endpoint), scheme }])
}
