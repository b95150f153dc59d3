//! Token URLs to which an OAuth credential will not be sent.

use super::{Obstacle, Remedy, grouped};
use crate::check::FindingCode;
use crate::model::{Scheme, Security};
use crate::options::Grant;
use crate::tool::{Api, TokenUrlFault as Fault};
use crate::{Tool, address};

pub(super) fn find<'a>(api: &Api, tools: &[&'a Tool]) -> Vec<Obstacle<'a>> {
    let refused = grouped(tools.iter().filter_map(|tool| Some((fault_of(tool)?, *tool))));
    let mut obstacles = Vec::new();
    for (fault, tools) in refused {
        let (message, condition, remedy) = match fault {
            Fault::Elsewhere(url) => (
                format!(
                    "The token URL {} is not on the API's origin, so no OAuth credential is sent there",
                    address::display(&url)
                ),
                "If you trust that server",
                Remedy::AllowedOrigins([&api.options.allowed_origins[..], &[address::origin(&url)]].concat()),
            ),
            Fault::Missing => (
                "The credential is for OAuth, but the spec names no token URL that can be used".to_owned(),
                "From the API's documentation",
                Remedy::TokenUrl,
            ),
        };
        obstacles.push(Obstacle { code: FindingCode::RefusedTokenUrl, tools, message, condition, remedy });
    }
    obstacles
}

fn fault_of(tool: &Tool) -> Option<Fault> {
    let security = &tool.signature().inputs.security;
    if tool.credentials().is_empty() {
        return tool
            .token_url_fault(&grant_without_browser(security)?)
            .filter(|fault| *fault != Fault::Missing);
    }
    tool.token_url_fault(&tool.credentials().grant_lacking_token_url(Some(security))?)
}

/// With no credential to go by: the grant that a program would use. For any other, people mostly bring a token.
fn grant_without_browser(security: &Security) -> Option<Grant> {
    let mut grants = security.schemes().flat_map(Scheme::flows).map(|flow| &flow.grant);
    grants.find(|grant| !grant.needs_sign_in()).cloned()
}
