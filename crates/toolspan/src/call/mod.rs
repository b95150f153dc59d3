//! The life of one call.
//!
//! ```text
//! arguments ─▶ check ─▶ approve ─▶ token ─▶ send ─▶ result
//!                │         │         ▲       │ ▲
//!                ▼         ▼         └─ 401 ─┤ └─ retry, redirect, next page
//!             refused   pending, denied      └───────────┘
//! ```

mod approval;
mod idempotency;
mod pages;
mod pinned;
mod rehearsal;
mod result;

use std::sync::Arc;

pub(crate) use pages::page_argument;
pub(crate) use rehearsal::rehearse;
pub use result::{CallResult, Data, Outcome};

use crate::auth::Authorizer;
use crate::machine::{Failure, Host, Machine, Response};
use crate::options::CallOptions;
use crate::request::Prepared;
use crate::tool::{Signature, Tool, ToolList};
use crate::transport::{Arrival, Attachment, Draft, Exchange};
use crate::{Error, ErrorKind, Result, limits};

/// Starts a call of `tool`, which is one of `tools` or stands behind one of them. A bare call has no pins, approval
/// or paging.
pub(crate) fn start(
    tools: &ToolList,
    tool: Arc<Tool>,
    arguments: &str,
    options: &CallOptions,
    is_bare: bool,
) -> Machine<CallResult> {
    let max_chars = tool.api.max_result_chars();
    let prepared = Prepared::new(tools, &tool, signature(&tool, is_bare), arguments, options);
    let approved = options.approved;
    Machine::new(|host| async move {
        let result = match prepared {
            Ok(prepared) => Call { host, tool, prepared, is_bare }.run(approved).await,
            Err(error) => refusal(error)?,
        };
        Ok(result.within(max_chars))
    })
}

fn signature(tool: &Tool, is_bare: bool) -> &Signature {
    if is_bare { tool.bare_signature() } else { tool.signature() }
}

/// What a model could cause is a result for it to read. Any other error is the program's to fix.
pub(crate) fn refusal(error: Error) -> Result<CallResult> {
    let outcome = match error.kind() {
        ErrorKind::UnknownTool | ErrorKind::InvalidArguments | ErrorKind::LimitExceeded => {
            Outcome::InvalidArguments
        }
        ErrorKind::NoServer | ErrorKind::ForbiddenUrl => Outcome::TransportError,
        _ => return Err(error),
    };
    Ok(CallResult::said(outcome, error.to_string()))
}

struct Call {
    host: Host,
    tool: Arc<Tool>,
    prepared: Prepared,
    is_bare: bool,
}

impl Call {
    fn signature(&self) -> &Signature {
        signature(&self.tool, self.is_bare)
    }

    async fn run(mut self, approved: Option<bool>) -> CallResult {
        if let Some(stopped) = self.approve(approved).await {
            return stopped;
        }
        if let Some(stored) = &self.tool.api.stored {
            let (resolved, signature) =
                (stored.resolve(&self.host).await, signature(&self.tool, self.is_bare));
            // As an exception, it would lose the results of the writes that a turn has already run.
            if let Err(error) = self.prepared.unlock(&self.tool, signature, &resolved) {
                return CallResult::said(Outcome::TransportError, error.to_string());
            }
        }
        let mut result = match self.fetch(self.prepared.draft.clone(), self.tool.route().public_only).await {
            Ok(arrival) => self.conclude(arrival).await,
            Err(refusal) => self.token_failure(&refusal),
        };
        result.request = Some(self.prepared.masked());
        result
    }

    /// Sends `draft` with the call's credentials. The error is the token endpoint's response.
    async fn fetch(&mut self, mut draft: Draft, public_only: bool) -> Result<Arrival, Response> {
        let effect = self.tool.effect();
        let has_key = effect.writes && self.add_idempotency_key(&mut draft).await;
        let is_idempotent = effect.idempotent || has_key;
        let Self { host, tool, prepared, is_bare } = self;
        let home = &prepared.draft.url;
        let mut refused = None;
        loop {
            let mut attachments = prepared.attachments.clone();
            let mut token = None;
            if let (Some(oauth), Ok(server)) = (&prepared.oauth, &tool.route().server) {
                let authorizer = Authorizer {
                    host,
                    transport: &tool.api.transport,
                    tokens: &tool.api.tokens,
                    schemes: &tool.api.spec.schemes,
                    oauth,
                    security: &signature(tool, *is_bare).inputs.security,
                    server,
                    is_server_public_only: tool.route().public_only,
                };
                token = Some(authorizer.token(refused.as_deref(), &mut prepared.secrets).await?);
                attachments.extend(token.iter().map(|token| Attachment::authorization("Bearer", token)));
            }
            let (transport, secrets, limit) =
                (&tool.api.transport, &prepared.secrets, limits::RESPONSE_BYTES);
            let mut arrival = Exchange {
                host,
                transport,
                home,
                attachments: &attachments,
                secrets,
                is_idempotent,
                public_only,
                limit,
            }
            .fetch(draft.clone())
            .await;
            if arrival.response.body.len() > limit {
                let reason = format!(
                    "the answer is larger than the limit of {}; ask for less",
                    limits::mebibytes(limit)
                );
                arrival.response.failure = Some((Failure::Refused, reason));
            }
            // After a redirect, the 401 may be about a later request than the one that wrote.
            let may_repeat = arrival.is_home && (is_idempotent || !arrival.may_have_run_before);
            if arrival.response.status != Some(401) || !may_repeat || token.is_none() || refused.is_some() {
                return Ok(arrival);
            }
            refused = token;
        }
    }
}
