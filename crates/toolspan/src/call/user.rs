//! A call that a server makes for one of its users. Whether they must sign in is settled before approval is asked for.

use std::sync::Arc;

use super::{Call, CallResult, Outcome, signature};
use crate::Error;
use crate::auth::User;
use crate::request::{Prepared, endpoint};
use crate::transport::Signer;

impl Call {
    /// The result of a call that stops here, with nothing sent to the API.
    pub(super) async fn act_as(&mut self, user: Arc<User>, approved: Option<bool>) -> Option<CallResult> {
        let failure = |error: Error| CallResult::said(Outcome::TransportError, error.to_string());
        let (tool, signature) = (&self.tool, signature(&self.tool, self.is_bare));
        let Prepared { draft, authorization, secrets, .. } = &mut self.prepared;
        if let Err(error) = authorization.act_as(user, &endpoint(tool, signature, draft), secrets) {
            return Some(failure(error));
        }
        // A call that does not wait finds out as it is signed whether there is a token.
        if approved.is_some() || !tool.requires_approval() || !authorization.uses_tokens_of_user() {
            return None;
        }
        let resolved = authorization.resolve(&self.host).await;
        if let Err(error) = self.prepared.fill_in(tool, signature, &resolved) {
            return Some(failure(error));
        }
        let Prepared { draft, authorization, secrets, .. } = &mut self.prepared;
        let signed =
            authorization.signer(&self.host, endpoint(tool, signature, draft), secrets).sign(draft).await;
        signed.err().map(|unsigned| self.not_sent(&unsigned))
    }
}
